// A fabric as a CSV with a row for each cable; see docs/formats.md.

#include "formats/fabric/fabric_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include <weft/text.hpp>
#include "formats/fabric/cable_ends.hpp"
#include "formats/fabric/link_list.hpp"
#include "formats/text/csv.hpp"

namespace weft {
namespace {

constexpr std::size_t most_listed_cables = 1'000'000;

class CableListReader {
 public:
  explicit CableListReader(LineReader& reader) : reader_(reader), header_(reader.next() ? reader.line() : "") {}

  Cabling read() {
    const std::array columns{columns_of("", 0), columns_of("far_", 2)};
    const std::optional<std::size_t> speed_column = header_.find("speed");
    while (reader_.next()) {
      const std::string_view line = reader_.line();
      if (line.find_first_not_of(",;\t\" ") == std::string_view::npos || line.starts_with("# ")) continue;
      if (cables_.size() == most_listed_cables)
        reader_.fail(fmt::format("more than the limit of {} cables", grouped(most_listed_cables)));
      row_.split(line, header_.separator(), header_.size());
      const std::optional<LinkSpeed> speed = parse_link_speed(row_[speed_column]);
      if (!speed && !row_[speed_column].empty())
        reader_.fail(fmt::format("the speed must be like 4xHDR, not {}", excerpt(row_[speed_column])));
      cables_.push_back({{read_end(columns[0]), read_end(columns[1])}, speed.value_or(LinkSpeed{}), reader_.number()});
    }
    find_nodes();
    settle_ports();
    return assemble();
  }

 private:
  struct Columns {
    std::optional<std::size_t> name, port, label, type, guid, port_guid, lid, lmc, ports;
  };

  struct End {
    std::string name;
    std::string label;
    std::optional<NodeKind> kind;
    Guid guid;
    Port port_count;
    Plug plug;  // port 0 while only its label is known
  };

  struct Row {
    std::array<End, 2> ends;
    LinkSpeed speed;
    std::size_t line;
  };

  Columns columns_of(const std::string& side, std::size_t first) const {
    const auto find = [&](const char* name) { return header_.find(side + name); };
    const bool by_name =
        header_.find("name") && header_.find("port") && header_.find("far_name") && header_.find("far_port");
    return {by_name ? find("name") : first,
            by_name ? find("port") : first + 1,
            find("label"),
            find("type"),
            find("guid"),
            find("port_guid"),
            find("lid"),
            find("lmc"),
            find("ports")};
  }

  // 0 for an empty field.
  std::uint64_t number(std::optional<std::size_t> column, std::uint64_t highest) const {
    const std::optional<std::uint64_t> value = row_[column].empty() ? 0 : parse_number(row_[column]);
    if (!value || *value > highest) {
      reader_.fail(fmt::format("in the column {}, {} is not a number within the limit",
                               excerpt(header_.name(column.value_or(0))), excerpt(row_[column])));
    }
    return *value;
  }

  // Without the apostrophe that keeps a spreadsheet from running it.
  std::string text(std::optional<std::size_t> column) const {
    const std::string field = row_.text(column);
    const bool is_guarded = field.starts_with('\'') && trim(field.substr(1)).find_first_of("=+-@") == 0;
    return field.substr(is_guarded ? 1 : 0);
  }

  End read_end(const Columns& columns) const {
    End end{text(columns.name),
            text(columns.label),
            {},
            number(columns.guid, UINT64_MAX),
            static_cast<Port>(number(columns.ports, highest_port)),
            {}};
    if ((end.name.empty() && end.guid == 0) || row_[columns.port].empty())
      reader_.fail("expected a name and a port for each end of the cable");
    if (parse_number(row_[columns.port])) {
      end.plug.port = static_cast<Port>(number(columns.port, highest_port));
      if (end.plug.port == 0) reader_.fail("ports count from 1");
    } else {
      end.label = text(columns.port);
    }
    end.plug.address = {number(columns.port_guid, UINT64_MAX), static_cast<Lid>(number(columns.lid, highest_lid)),
                        static_cast<std::uint8_t>(number(columns.lmc, highest_lmc))};
    const std::vector<std::string> kinds{"switch", "adapter", "router"};
    if (const std::string_view type = row_[columns.type]; !type.empty()) {
      if (std::ranges::count(kinds, type) == 0) reader_.fail(unknown_choice("type", type, kinds));
      end.kind = static_cast<NodeKind>(std::ranges::find(kinds, type) - kinds.begin());
    }
    return end;
  }

  template <class Visit>
  void each_end(Visit visit) {
    for (Row& row : cables_) {
      for (End& end : row.ends) visit(end, row.line);
    }
  }

  // A row that someone has added may name a node whose GUID only other rows give.
  void find_nodes() {
    std::map<std::string, std::set<Guid>> guids;
    each_end([&](const End& end, std::size_t) {
      if (end.guid != 0) guids[end.name].insert(end.guid);
      if (end.guid != 0) taken_guids_.insert({end.guid, end.plug.address.port_guid});
    });
    std::map<Guid, NodeId> ids;
    each_end([&](End& end, std::size_t line) {
      std::set<Guid>& known = guids[end.name];
      if (end.guid == 0 && known.size() > 1)
        reader_.fail_at(line, fmt::format("several nodes are called {}: give the GUID", excerpt(end.name)));
      if (known.empty()) known.insert(invent_guid());
      const Guid guid = end.guid != 0 ? end.guid : *known.begin();
      const auto [id, is_new] = ids.emplace(guid, id_at<NodeId>(nodes_.size()));
      if (is_new) nodes_.add({{NodeKind::adapter, guid, end.name}, line});
      Listed& listed = nodes_[end.plug.node = id->second];
      ++listed.cables;
      listed.node.port_count = std::max({listed.node.port_count, end.port_count, end.plug.port});
      if (end.kind) listed.kind = end.kind;
    });
  }

  Guid invent_guid() {
    while (taken_guids_.contains(next_guid_)) ++next_guid_;
    return next_guid_++;
  }

  void settle_ports() {
    each_end([&](End& end, std::size_t) {
      if (end.plug.port != 0) nodes_[end.plug.node].node.set_label(end.plug.port, end.label);
    });
    each_end([&](End& end, std::size_t line) {
      Node& node = nodes_[end.plug.node].node;
      if (end.plug.port != 0) return;
      const auto known = std::ranges::find(node.port_labels, end.label);
      if (known == node.port_labels.end() && node.port_count == highest_port)
        reader_.fail_at(line, fmt::format("{} has more than the limit of {} ports", excerpt(node.name), highest_port));
      end.plug.port =
          known == node.port_labels.end() ? ++node.port_count : static_cast<Port>(known - node.port_labels.begin());
      node.set_label(end.plug.port, end.label);
    });
    for (Listed& listed : nodes_)
      listed.node.kind = listed.kind.value_or(listed.node.port_count > 2 ? NodeKind::switch_node : NodeKind::adapter);
    each_end([&](End& end, std::size_t) {
      Listed& listed = nodes_[end.plug.node];
      Address& address = end.plug.address;
      if (listed.node.is_switch() && listed.node.port0.lid == 0) listed.node.port0 = address;
      if (listed.node.is_switch()) address = {};
      if (!listed.node.is_switch() && address.port_guid == 0)
        address.port_guid = listed.cables == 1 ? listed.node.guid : invent_guid();
    });
  }

  Cabling assemble() {
    CableEnds ends(reader_);
    IdVector<NodeId, std::string> keys;
    std::set<std::string> names;
    for (Listed& listed : nodes_) {
      Node& node = listed.node;
      if (node.is_switch() && node.port0.port_guid == 0) node.port0.port_guid = node.guid;
      ends.blame(listed.line);
      ends.add_node(keys[keys.add(names.insert(node.name).second ? node.name : guid_text(node.guid))], node);
    }
    for (const Row& row : cables_) {
      ends.blame(row.line);
      for (std::size_t side : {0U, 1U}) {
        const Plug& far = row.ends.at(1 - side).plug;
        ends.add_end({0, row.ends.at(side).plug, keys[far.node], far.port, 0, row.speed, true});
      }
    }
    ends.blame(0);
    return ends.finish();
  }

  struct Listed {
    Node node;
    std::size_t line;
    std::optional<NodeKind> kind{};
    std::size_t cables = 0;
  };

  LineReader& reader_;
  CsvHeader header_;
  CsvRow row_;
  std::vector<Row> cables_;
  IdVector<NodeId, Listed> nodes_;
  std::set<Guid> taken_guids_;
  Guid next_guid_ = invented_guids + 1;
};

}  // namespace

Cabling read_cable_list(LineReader& reader) { return CableListReader(reader).read(); }

}  // namespace weft
