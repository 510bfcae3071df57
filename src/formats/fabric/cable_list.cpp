// A fabric from a row for each cable; see docs/formats.md.

#include "formats/fabric/fabric_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "formats/fabric/cable_ends.hpp"
#include "formats/fabric/cable_rows.hpp"
#include "formats/fabric/link_list.hpp"

namespace weft {
namespace {

class CableListBuilder {
 public:
  CableListBuilder(const LineReader& reader, const std::vector<CableRow>& rows) : reader_(reader) {
    for (const CableRow& row : rows) {
      for (const ListedEnd& end : row.ends) {
        if (end.node.guid != 0) guids_[key_of(end)].insert(end.node.guid);
        if (end.node.guid != 0) taken_guids_.insert({end.node.guid, end.address.port_guid});
      }
    }
    for (const CableRow& row : rows) {
      for (const ListedEnd& end : row.ends) note_node(end, row.line);
    }
    std::set<std::array<Jack, 2>> listed;
    for (const CableRow& row : rows) {
      const Cable cable{{plug_of(row.ends[0], row.line), plug_of(row.ends[1], row.line)}, row.speed};
      std::array<Jack, 2> jacks{{{cable.ends[0].node, cable.ends[0].port}, {cable.ends[1].node, cable.ends[1].port}}};
      std::ranges::sort(jacks);
      // A cable may be listed from both of its ends.
      if (!listed.insert(jacks).second) continue;
      cables_.emplace_back(cable, row.line);
      for (const Plug& plug : cable.ends) ++nodes_[plug.node].cables;
    }
  }

  bool guesses_kinds() const { return !std::ranges::all_of(nodes_, &Listed::states_kind); }

  Cabling build() {
    settle_kinds_and_addresses();
    CableEnds ends(reader_);
    IdVector<NodeId, std::string> keys;
    std::set<std::string> names;
    for (Listed& listed : nodes_) {
      Node& node = listed.node;
      if (node.is_switch() && node.port0.port_guid == 0) node.port0.port_guid = node.guid;
      ends.blame(listed.line);
      ends.add_node(keys[keys.add(names.insert(node.name).second ? node.name : guid_text(node.guid))], node);
    }
    for (const auto& [cable, line] : cables_) {
      ends.blame(line);
      for (std::size_t side : {0U, 1U}) {
        const Plug& far = cable.ends.at(1 - side);
        ends.add_end({0, cable.ends.at(side), keys[far.node], far.port, 0, cable.speed, true});
      }
    }
    ends.blame(0);
    return ends.finish();
  }

 private:
  using Jack = std::pair<NodeId, Port>;

  struct Listed {
    Node node;
    std::size_t line;
    bool states_kind = false;
    std::size_t cables = 0;
  };

  static std::string key_of(const ListedEnd& end) { return in_lower_case(trim(end.node.name)); }

  // A row that someone has added may name a node whose GUID only other rows give.
  Guid guid_of(const ListedEnd& end, std::size_t line) {
    if (end.node.guid != 0) return end.node.guid;
    std::set<Guid>& known = guids_[key_of(end)];
    if (known.size() > 1)
      reader_.fail_at(line, fmt::format("several nodes are called {}: give the GUID", excerpt(end.node.name)));
    if (known.empty()) known.insert(invent_guid());
    // Servers may be numbered anew in each rack. Two of one name then have the same port in two racks.
    const std::string& first = racks_.try_emplace({key_of(end), end.port, end.label}, end.node.rack).first->second;
    if (first == end.node.rack || first.empty() || end.node.rack.empty()) return *known.begin();
    std::set<Guid>& other = guids_[key_of(end) + '\n' + end.node.rack];
    if (other.empty()) other.insert(invent_guid());
    return *other.begin();
  }

  Guid invent_guid() {
    while (taken_guids_.contains(next_guid_)) ++next_guid_;
    return next_guid_++;
  }

  void note_node(const ListedEnd& end, std::size_t line) {
    const auto [id, is_new] = ids_.emplace(guid_of(end, line), id_at<NodeId>(nodes_.size()));
    if (is_new) nodes_.add({end.node, line});
    Listed& listed = nodes_[id->second];
    Node& node = listed.node;
    node.guid = id->first;
    node.port_count = std::max({node.port_count, end.node.port_count, end.port});
    if (end.port != 0) node.set_label(end.port, end.label);
    if (end.states_kind) std::tie(node.kind, listed.states_kind) = std::pair(end.node.kind, true);
    if (node.rack.empty()) node.rack = end.node.rack;
    if (node.height.empty()) node.height = end.node.height;
  }

  // A port that is known only by its label gets a number past all others.
  Plug plug_of(const ListedEnd& end, std::size_t line) {
    const NodeId id = ids_.at(guid_of(end, line));
    Node& node = nodes_[id].node;
    if (end.port != 0 || end.label.empty()) {
      node.port_count = std::max<Port>(node.port_count, 1);
      return {id, std::max<Port>(end.port, 1), end.address};
    }
    const auto known = std::ranges::find(node.port_labels, numbers_in(end.label), numbers_in);
    if (known != node.port_labels.end()) return {id, static_cast<Port>(known - node.port_labels.begin()), end.address};
    if (node.port_count == highest_port)
      reader_.fail_at(line, fmt::format("{} has more than the limit of {} ports", excerpt(node.name), highest_port));
    node.set_label(++node.port_count, end.label);
    return {id, node.port_count, end.address};
  }

  // Where nothing says what a node is, one that can pass packets on is a switch.
  void settle_kinds_and_addresses() {
    for (Listed& listed : nodes_) {
      if (!listed.states_kind && listed.cables > 1) listed.node.kind = NodeKind::switch_node;
    }
    for (auto& [cable, line] : cables_) {
      for (Plug& plug : cable.ends) {
        Listed& listed = nodes_[plug.node];
        if (listed.node.is_switch() && listed.node.port0.lid == 0) listed.node.port0 = plug.address;
        if (listed.node.is_switch()) plug.address = {};
        if (!listed.node.is_switch() && plug.address.port_guid == 0)
          plug.address.port_guid = listed.cables == 1 ? listed.node.guid : invent_guid();
      }
    }
  }

  const LineReader& reader_;
  IdVector<NodeId, Listed> nodes_;
  std::vector<std::pair<Cable, std::size_t>> cables_;  // each with its line
  std::map<std::string, std::set<Guid>> guids_;
  std::map<std::tuple<std::string, Port, std::string>, std::string> racks_;
  std::map<Guid, NodeId> ids_;
  std::set<Guid> taken_guids_;
  Guid next_guid_ = invented_guids + 1;
};

}  // namespace

Cabling read_cable_list(LineReader& reader, const Fabric* delivered) {
  std::vector<CableRow> rows = read_cable_rows(reader);
  std::vector<std::string> warnings;
  if (delivered != nullptr) fit_plan(reader, *delivered, rows, warnings);
  CableListBuilder builder(reader, rows);
  if (delivered == nullptr && builder.guesses_kinds())
    warnings.push_back(reader.name() +
                       " does not say what each node is, so one with several cables is taken for a "
                       "switch; the columns type and far_type state it");
  Cabling cabling = builder.build();
  cabling.warnings.insert(cabling.warnings.end(), warnings.begin(), warnings.end());
  return cabling;
}

}  // namespace weft
