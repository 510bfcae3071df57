// A .net_dump has a table for each switch, with a row for each port. Versions differ in their columns, so the fields
// are told by their form. A neighbour's port is given by its label, and an adapter has no table of its own.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include <weft/text.hpp>
#include "fabric/names.hpp"
#include "formats/fabric/cable_ends.hpp"
#include "formats/ibdiagnet/ibdiagnet.hpp"
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

class NetDumpReader {
 public:
  explicit NetDumpReader(LineReader& reader) : reader_(reader) {}

  Cabling read() {
    while (reader_.next()) {
      const std::string_view line = reader_.line();
      if (line.empty() || line.starts_with('#')) continue;
      if (line.starts_with('"')) {
        read_switch(line);
      } else if (nodes_.empty() || !read_row(line)) {
        reader_.skip();
      }
    }
    for (Row& row : rows_) row.far_port = far_port_of(row);
    return assemble();
  }

 private:
  struct Row {
    std::size_t line = 0;
    NodeId node{};
    Port port = 0;
    LinkSpeed speed{};
    Guid far_guid = 0;
    std::string far_label{};
    Lid far_lid = 0;
    std::string far_name{};
    Port far_port = 0;
  };

  NodeId add(Node node, std::size_t line) {
    if (nodes_.size() == highest_lid)
      reader_.fail_at(line, fmt::format("more nodes than the limit of {} LIDs in a subnet", grouped(highest_lid)));
    ids_.emplace(node.guid, id_at<NodeId>(nodes_.size()));
    lines_.add(line);
    return nodes_.add(std::move(node));
  }

  // `"leaf-2", Mellanox, 0x0002c90000100002, LID 8`.
  void read_switch(std::string_view line) {
    const std::size_t close = line.rfind('"');
    Scanner rest(line.substr(close));
    const auto guid = rest.skip_past(" 0x") ? rest.integer<Guid>(16) : std::nullopt;
    if (close == 0 || !guid || !rest.skip_past("LID"))
      reader_.fail("expected a switch's description, GUID and LID: is the file truncated?");
    add({NodeKind::switch_node,
         *guid,
         std::string(line.substr(1, close - 1)),
         0,
         {*guid, rest.integer<Lid>().value_or(0)}},
        reader_.number());
  }

  bool read_row(std::string_view line) {
    const std::vector<std::string_view> fields = split(line, ':');
    if (fields.size() < 3) return false;
    const auto number = parse_integer<unsigned>(fields[parse_integer<unsigned>(fields[1]) ? 1 : 0]);
    if (!number) return false;
    if (*number == 0) return true;
    if (*number > highest_port) reader_.fail(fmt::format("a port number is past the limit of {}", highest_port));
    Row row{reader_.number(), id_at<NodeId>(nodes_.size() - 1), static_cast<Port>(*number)};
    Node& node = nodes_.back();
    if (row.port <= node.port_count) reader_.fail("the ports of a switch must rise: is a switch's first line missing?");
    node.port_count = row.port;
    node.set_label(row.port, fields[0]);
    const auto guid = std::ranges::find_if(fields, [](std::string_view field) { return field.starts_with("0x"); });
    row.far_guid = guid == fields.end() ? 0 : parse_number(*guid).value_or(0);
    if (row.far_guid == 0 && std::ranges::count(fields, "ACT") == 0) return true;
    const std::string_view name =
        fields.end() - guid < 4 ? "" : line.substr(static_cast<std::size_t>(guid[3].data() - line.data()));
    if (row.far_guid == 0 || name.empty() || (name.starts_with('"') && (name.size() == 1 || !name.ends_with('"'))))
      reader_.fail("expected the neighbour's GUID, port, LID and description: is the file truncated?");
    row.far_name = name.starts_with('"') ? name.substr(1, name.size() - 2) : name;
    row.far_label = guid[1];
    row.far_lid = parse_integer<Lid>(guid[2]).value_or(0);
    for (auto field = fields.begin(); field != guid; ++field) {
      const std::optional<LinkSpeed> width = parse_link_speed(std::string(*field) + "???");
      if (width)
        row.speed = {width->width,
                     field[1] == "FDR10" ? Signalling::fdr10 : signalling_at(parse_real(field[1]).value_or(0))};
    }
    rows_.push_back(std::move(row));
    return true;
  }

  // Of a neighbour that has no table. An adapter's port is a number or follows its PCI address, while a switch's may
  // be a cage, such as 1/17/2 or sw17p2. A switch may also keep the description that it was shipped with.
  static bool is_told_to_be_a_switch(const Row& row) {
    const std::string& label = row.far_label;
    const bool is_cage = label.starts_with("sw") || (label.find('/') != std::string::npos &&
                                                     label.find_first_not_of("0123456789/") == std::string::npos);
    constexpr std::array shipped{"MF0;", "SwitchX", "SwitchIB", "Switch-IB", "Quantum", "Infiniscale"};
    const auto is_shipped = [&](const char* start) { return row.far_name.starts_with(start); };
    return row.far_name.find("Aggregation Node") == std::string::npos &&
           (is_cage || std::ranges::any_of(shipped, is_shipped));
  }

  // An adapter's label ends with the number of its port.
  Port far_port_of(const Row& row) {
    if (!ids_.contains(row.far_guid)) add({NodeKind::adapter, row.far_guid, row.far_name}, row.line);
    Node& far = nodes_[ids_[row.far_guid]];
    if (far.is_switch()) {
      const auto found = std::ranges::find(far.port_labels, row.far_label);
      if (!row.far_label.empty() && found != far.port_labels.end())
        return static_cast<Port>(found - far.port_labels.begin());
      if (const auto number = parse_integer<Port>(row.far_label)) return *number;
      reader_.fail_at(row.line, fmt::format("{} has no port {}: is the file truncated?", excerpt(far.name),
                                            excerpt(row.far_label)));
    }
    const Port port = std::clamp<Port>(
        parse_integer<Port>(std::string_view(row.far_label).substr(row.far_label.rfind('/') + 1)).value_or(1), 1,
        highest_port);
    std::vector<Lid>& lids = adapter_lids_[row.far_guid];
    // The planes of an adapter's port share a LID, as a switch's ports do.
    const bool shares_lid = row.far_lid != 0 && std::ranges::count(lids, row.far_lid) > 0;
    if (port > 4 || is_told_to_be_a_switch(row) || (shares_lid && !is_pci_label(row.far_label)))
      reader_.fail_at(row.line, fmt::format("the switch {} has no table: is the file truncated?", excerpt(far.name)));
    if (!shares_lid) lids.push_back(row.far_lid);
    far.port_count = std::max(far.port_count, port);
    far.set_label(port, row.far_label);
    return port;
  }

  Cabling assemble() {
    CableEnds ends(reader_);
    for (NodeId id : nodes_.ids()) {
      ends.blame(lines_[id]);
      ends.add_node(guid_text(nodes_[id].guid), nodes_[id]);
    }
    for (const Row& row : rows_) {
      ends.blame(row.line);
      ends.add_end({0, {row.node, row.port}, guid_text(row.far_guid), row.far_port, 0, row.speed});
      if (nodes_[ids_[row.far_guid]].is_switch()) continue;
      // The file has one GUID for an adapter, and several ports cannot share it.
      const Guid port_guid = row.far_guid + (adapter_lids_[row.far_guid].size() > 1 ? row.far_port : 0);
      ends.add_end({0,
                    {ids_[row.far_guid], row.far_port, {port_guid, row.far_lid}},
                    guid_text(nodes_[row.node].guid),
                    row.port,
                    0,
                    row.speed,
                    true});
    }
    ends.blame(0);
    return ends.finish();
  }

  LineReader& reader_;
  IdVector<NodeId, Node> nodes_;
  IdVector<NodeId, std::size_t> lines_;
  std::unordered_map<Guid, NodeId> ids_;
  std::unordered_map<Guid, std::vector<Lid>> adapter_lids_;
  std::vector<Row> rows_;
};

}  // namespace

Cabling read_net_dump(LineReader& reader) { return NetDumpReader(reader).read(); }

}  // namespace weft
