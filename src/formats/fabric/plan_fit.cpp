// A plan names things as people do, and only the dump says what they are.

#include "formats/fabric/cable_rows.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "fabric/names.hpp"

namespace weft {
namespace {

using Jack = std::pair<NodeId, Port>;

enum class CableClass : std::uint8_t { between_switches, to_host, inside_a_director, to_sharp_unit };

CableClass class_of(const Node& one, const Node& other) {
  if (!one.is_switch() || !other.is_switch())
    return is_aggregation_node(one) || is_aggregation_node(other) ? CableClass::to_sharp_unit : CableClass::to_host;
  const bool is_one_box = (one.system_guid != 0 && one.system_guid == other.system_guid) ||
                          (one.name.starts_with("MF0;") && own_name(one) == own_name(other));
  return is_one_box && one.guid != other.guid ? CableClass::inside_a_director : CableClass::between_switches;
}

class PlanFitter {
 public:
  PlanFitter(const LineReader& reader, const Fabric& fabric)
      : reader_(reader), fabric_(fabric), cables_(cabling_of(fabric).cables) {
    for (const Cable& cable : cables_) {
      for (std::size_t side : {0U, 1U})
        far_from_[{cable.ends.at(side).node, cable.ends.at(side).port}] = cable.ends.at(1 - side);
    }
    for (const Switch& each : fabric.switches) index(each.node);
    for (EndpointId host : ports_in_name_order(fabric, "")) index(fabric.endpoints[host].node);
  }

  void fit(std::vector<CableRow>& rows, std::vector<std::string>& warnings) {
    for (const CableRow& row : std::exchange(rows, {})) {
      std::array<std::vector<Jack>, 2> jacks{jacks_of(row.ends[0], row.line), jacks_of(row.ends[1], row.line)};
      for (std::size_t side : {0U, 1U}) {
        if (jacks.at(side).empty() && row.ends.at(side).node.guid == 0)
          jacks.at(side) = nameless_adapters_at(jacks.at(1 - side));
      }
      // A cable of several planes is a link in each.
      const std::size_t links = std::max<std::size_t>(1, std::min(jacks[0].size(), jacks[1].size()));
      for (std::size_t link = 0; link < links; ++link) {
        CableRow& own = rows.emplace_back(row);
        if (links > 1) own.speed = {};
        for (std::size_t side : {0U, 1U}) {
          if (!jacks.at(side).empty()) place_at(jacks.at(side)[link], own.ends.at(side));
        }
      }
    }
    add_unplanned(rows, warnings);
  }

 private:
  static std::string key_of(std::string_view name) {
    std::string key = in_lower_case(trim(name));
    const auto [last, end] = std::ranges::unique(key, [](char a, char b) { return a == ' ' && b == ' '; });
    key.erase(last, end);
    return key;
  }

  // By its description, and by what a plan leaves of that: the box's name, with or without its chip or adapter.
  void index(NodeId id) {
    const Node& node = fabric_.nodes[id];
    const auto add = [&](std::map<std::string, std::vector<NodeId>>& nodes, const std::string& name) {
      std::vector<NodeId>& known = nodes[key_of(name)];
      if (known.empty() || known.back() != id) known.push_back(id);
    };
    add(by_description_, node.name);
    if (!has_own_name(node)) return;
    const std::size_t part = node.name.find(node.name.starts_with("MF0;") ? '/' : ' ');
    for (const std::string_view box : {own_name(node), short_name(own_name(node))}) {
      add(by_box_, std::string(box));
      if (part != std::string::npos) add(by_box_, std::string(box) + node.name.substr(part));
    }
  }

  std::vector<Jack> cabled_jacks(NodeId node) const {
    std::vector<Jack> jacks;
    for (auto each = far_from_.lower_bound({node, 0}); each != far_from_.end() && each->first.first == node; ++each)
      jacks.push_back(each->first);
    return jacks;
  }

  // 0 if the node has no such label, as when its port is down.
  Port port_labelled(const Node& node, const std::string& label, std::size_t line) const {
    const std::vector<unsigned> wanted = numbers_in(label);
    if (node.port_labels.empty())
      reader_.fail_at(line, fmt::format("the port {} is a label, and the dump has none for {}: give port numbers, or "
                                        "ibdiagnet's folder",
                                        excerpt(label), excerpt(node.name)));
    const auto found = std::ranges::find_if(node.port_labels, [&](const std::string& own) {
      const std::vector<unsigned> numbers = numbers_in(own);
      return numbers.size() >= wanted.size() && wanted.size() + 1 >= numbers.size() &&
             std::equal(wanted.rbegin(), wanted.rend(), numbers.rbegin());
    });
    return found == node.port_labels.end() ? Port{0} : static_cast<Port>(found - node.port_labels.begin());
  }

  // Empty if the fabric has no such node. Several stand for the planes of one port.
  std::vector<Jack> jacks_of(const ListedEnd& end, std::size_t line) const {
    const std::string key = key_of(end.node.name);
    const auto& nodes = by_description_.contains(key) ? by_description_ : by_box_;
    if (end.node.guid != 0 || !nodes.contains(key)) return {};
    const std::vector<NodeId>& named = nodes.at(key);
    const Node& first = fabric_.nodes[named.front()];
    if (!first.is_switch() && !has_own_name(first) && named.size() > 1) return {};
    if (!first.is_switch() && end.label.empty()) {
      // A server's ports count through its adapters.
      const bool is_rail = named.size() > 1 && end.port > 0;
      if (is_rail) return end.port <= named.size() ? cabled_jacks(named[end.port - 1U]) : std::vector<Jack>{};
      return end.port == 0 || fabric_.plane_count > 1 ? cabled_jacks(named.front())
                                                      : std::vector{Jack(named.front(), end.port)};
    }
    if (named.size() > fabric_.plane_count)
      reader_.fail_at(line, fmt::format("{} nodes of the fabric are called {}: give their GUIDs in the plan, or names "
                                        "with --node-name-map",
                                        named.size(), excerpt(end.node.name)));
    std::vector<Jack> jacks;
    jacks.reserve(named.size());
    for (NodeId id : named)
      jacks.emplace_back(id, end.port != 0 ? end.port : port_labelled(fabric_.nodes[id], end.label, line));
    return jacks;
  }

  // An adapter that has not been given its server's name may well be the planned one.
  std::vector<Jack> nameless_adapters_at(const std::vector<Jack>& others) const {
    std::vector<Jack> jacks;
    for (const Jack& other : others) {
      const auto far = far_from_.find(other);
      if (far == far_from_.end()) continue;
      const Node& node = fabric_.nodes[far->second.node];
      if (!node.is_switch() && !has_own_name(node)) jacks.emplace_back(far->second.node, far->second.port);
    }
    return jacks;
  }

  void place_at(const Jack& jack, ListedEnd& end) const {
    Node node = fabric_.nodes[jack.first];
    std::tie(node.rack, node.height) = std::pair(end.node.rack, end.node.height);
    end = {std::move(node), true, jack.second, jack.second == 0 ? end.label : ""};
    if (const auto far = far_from_.find(jack); far != far_from_.end())
      end.address = far_from_.at({far->second.node, far->second.port}).address;
  }

  void add_unplanned(std::vector<CableRow>& rows, std::vector<std::string>& warnings) const {
    std::set<CableClass> planned;
    std::set<std::pair<Guid, Port>> taken;
    for (const CableRow& row : rows) {
      const auto& [one, other] = row.ends;
      planned.insert(class_of(one.node, other.node));
      taken.insert({{one.node.guid, one.port}, {other.node.guid, other.port}});
    }
    // A cable of which the fabric has neither end may be of any kind.
    const auto is_unknown = [](const ListedEnd& end) { return !end.states_kind; };
    const bool may_join_switches = rows.empty() || std::ranges::any_of(rows, [&](const CableRow& row) {
                                     return std::ranges::all_of(row.ends, is_unknown);
                                   });
    if (may_join_switches) planned.insert({CableClass::between_switches, CableClass::to_host});
    for (const Cable& cable : cables_) {
      const CableClass own = class_of(fabric_.nodes[cable.ends[0].node], fabric_.nodes[cable.ends[1].node]);
      const auto is_taken = [&](const Plug& end) { return taken.contains({fabric_.nodes[end.node].guid, end.port}); };
      if (planned.contains(own) || std::ranges::any_of(cable.ends, is_taken)) continue;
      CableRow& row = rows.emplace_back();
      for (std::size_t side : {0U, 1U})
        place_at({cable.ends.at(side).node, cable.ends.at(side).port}, row.ends.at(side));
      if (own <= CableClass::to_host)
        add_once(warnings, fmt::format("{} lists no cable {}, so those are not compared", reader_.name(),
                                       own == CableClass::to_host ? "to a host" : "between switches"));
    }
  }

  const LineReader& reader_;
  const Fabric& fabric_;
  std::vector<Cable> cables_;
  std::map<Jack, Plug> far_from_;
  std::map<std::string, std::vector<NodeId>> by_description_;
  std::map<std::string, std::vector<NodeId>> by_box_;
};

}  // namespace

void fit_plan(const LineReader& reader, const Fabric& fabric, std::vector<CableRow>& rows,
              std::vector<std::string>& warnings) {
  PlanFitter(reader, fabric).fit(rows, warnings);
}

}  // namespace weft
