
#include <fmt/format.h>

#include <numeric>

#include "diagnose/patterns.hpp"
#include "fabric/distances.hpp"
#include "fabric/names.hpp"
#include "formats/fabric/link_list.hpp"

namespace weft {
namespace {

using Jack = std::pair<NodeId, Port>;

class Comparer {
 public:
  Comparer(const Fabric& before, const Fabric& now)
      : is_spec_(!before.spec.empty()),
        states_speeds_(!is_spec_ || before.spec.find("speed=") != std::string::npos),
        old_(cabling_of(before)),
        new_(cabling_of(now)),
        twin_(old_.nodes.size(), no_id<NodeId>),
        has_twin_(new_.nodes.size()),
        is_explained_(new_.cables.size()) {
    for (std::size_t i = 0; i < new_.cables.size(); ++i) {
      for (const Plug& plug : new_.cables[i].ends) cable_in_[{plug.node, plug.port}] = i;
    }
    if (!is_spec_) pair_by([](const Node& node) { return is_invented(node.guid) ? "" : guid_text(node.guid); });
    pair_by([](const Node& node) { return in_lower_case(node.name); });
    pair_by([](const Node& node) { return in_lower_case(short_name(own_name(node))); });
    while (pair_by_neighbours()) continue;
    for (NodeId id : old_.nodes.ids()) {
      if (twin_[id] == no_id<NodeId>) continue;
      Node& twin = new_.nodes[twin_[id]];
      std::tie(twin.rack, twin.height) = std::pair(old_.nodes[id].rack, old_.nodes[id].height);
    }
  }

  Faults compare() {
    compare_nodes();
    std::vector<Cable> changed = old_.cables;
    std::erase_if(changed, [&](const Cable& cable) { return is_in_place(cable); });
    kept_share_ =
        1 - static_cast<double>(changed.size()) / static_cast<double>(std::max<std::size_t>(1, old_.cables.size()));
    std::erase_if(changed, [&](const Cable& cable) { return has_moved_one_end(cable); });
    std::erase_if(changed, [&](const Cable& cable) { return has_moved_both_ends(cable); });
    for (const Cable& cable : changed)
      faults_.push_back({FaultKind::missing, old_spot(cable.ends[0]), old_spot(cable.ends[1])});
    for (std::size_t i = 0; i < new_.cables.size(); ++i) {
      const auto& [one, other] = new_.cables[i].ends;
      if (!is_explained_[i]) faults_.push_back({FaultKind::added, new_spot(one), new_spot(other)});
    }
    return std::move(faults_);
  }

  double kept_share() const { return kept_share_; }

 private:
  void pair(NodeId old_node, NodeId new_node) {
    twin_[old_node] = new_node;
    has_twin_[new_node] = true;
  }
  bool can_pair(NodeId old_node, NodeId new_node) const {
    return twin_[old_node] == no_id<NodeId> && !has_twin_[new_node] &&
           old_.nodes[old_node].is_switch() == new_.nodes[new_node].is_switch();
  }

  // Where one node on each side has the key.
  void pair_by(std::string (*key_of)(const Node&)) {
    std::map<std::string, std::array<std::vector<NodeId>, 2>> holders;
    for (NodeId id : old_.nodes.ids()) holders[key_of(old_.nodes[id])][0].push_back(id);
    for (NodeId id : new_.nodes.ids()) holders[key_of(new_.nodes[id])][1].push_back(id);
    for (const auto& [key, sides] : holders) {
      if (!key.empty() && sides[0].size() == 1 && sides[1].size() == 1 && can_pair(sides[0][0], sides[1][0]))
        pair(sides[0][0], sides[1][0]);
    }
  }

  // A node that stands where another stood has replaced it.
  bool pair_by_neighbours() {
    std::map<NodeId, Votes<NodeId>> votes;
    for (const Cable& cable : old_.cables) {
      for (std::size_t side : {0U, 1U}) {
        const Jack jack = jack_of(cable.ends.at(side));
        const NodeId absent = cable.ends.at(1 - side).node;
        if (cable_in_.contains(jack) && can_pair(absent, far_from(jack).node)) ++votes[absent][far_from(jack).node];
      }
    }
    for (const auto& [absent, own] : votes) {
      if (can_pair(absent, winner(own).first)) pair(absent, winner(own).first);
    }
    return !votes.empty();
  }

  // A plan may know a port only by its label.
  Jack jack_of(const Plug& old_plug) const {
    const NodeId node = twin_[old_plug.node];
    const std::string_view label = old_.nodes[old_plug.node].label(old_plug.port);
    if (node == no_id<NodeId> || label.empty()) return {node, old_plug.port};
    const std::vector<std::string>& labels = new_.nodes[node].port_labels;
    const auto found = std::ranges::find(labels, label);
    return {node, found == labels.end() ? old_plug.port : static_cast<Port>(found - labels.begin())};
  }
  const Plug& far_from(Jack jack) const {
    const auto& [one, other] = new_.cables[cable_in_.at(jack)].ends;
    return Jack(one.node, one.port) == jack ? other : one;
  }

  Spot new_spot(const Plug& plug) const { return spot_of(new_.nodes[plug.node], plug.port); }
  Spot old_spot(const Plug& plug) const {
    const auto [node, port] = jack_of(plug);
    Spot spot = node == no_id<NodeId> ? spot_of(old_.nodes[plug.node], plug.port) : new_spot({node, port});
    if (spot.label.empty()) spot.label = old_.nodes[plug.node].label(plug.port);
    if (node != no_id<NodeId> && port > new_.nodes[node].port_count && !spot.label.empty()) spot.port = 0;
    if (is_invented(spot.guid)) spot.guid = 0;
    return spot;
  }

  void compare_nodes() {
    for (NodeId id : old_.nodes.ids()) {
      const Node& node = old_.nodes[id];
      if (twin_[id] == no_id<NodeId>) {
        if (node.is_switch()) faults_.push_back({FaultKind::missing_switch, old_spot({id})});
        continue;
      }
      const Node& twin = new_.nodes[twin_[id]];
      if (twin.guid == node.guid || is_spec_ || is_invented(twin.guid)) continue;
      const bool is_as_planned =
          !has_own_name(twin) || in_lower_case(short_name(own_name(node))) == in_lower_case(short_name(own_name(twin)));
      if (is_invented(node.guid) && is_as_planned) continue;
      faults_.push_back(
          {FaultKind::replaced,
           spot_of(twin),
           {},
           {},
           "stands in the place of " + describe(Spot{node.name, is_invented(node.guid) ? 0 : node.guid})});
    }
    for (NodeId id : new_.nodes.ids()) {
      if (!has_twin_[id] && new_.nodes[id].is_switch())
        faults_.push_back({FaultKind::new_switch, spot_of(new_.nodes[id])});
    }
  }

  void explain(Jack jack, const Cable& old_cable) {
    is_explained_[cable_in_[jack]] = true;
    const LinkSpeed speed = new_.cables[cable_in_[jack]].speed;
    if (!states_speeds_ || !speed.known() || gigabits_per_second(speed) >= gigabits_per_second(old_cable.speed)) return;
    faults_.push_back({FaultKind::slow,
                       new_spot({jack.first, jack.second}),
                       new_spot(far_from(jack)),
                       {},
                       fmt::format("runs at {}, not {}", to_string(speed), to_string(old_cable.speed))});
  }

  bool is_in_place(const Cable& cable) {
    const Jack jack = jack_of(cable.ends[0]);
    if (!cable_in_.contains(jack) || Jack(far_from(jack).node, far_from(jack).port) != jack_of(cable.ends[1]))
      return false;
    explain(jack, cable);
    return true;
  }

  bool has_moved_one_end(const Cable& cable) {
    for (std::size_t side : {0U, 1U}) {
      const Jack jack = jack_of(cable.ends.at(side));
      if (!cable_in_.contains(jack) || is_explained_[cable_in_[jack]]) continue;
      faults_.push_back({FaultKind::moved, old_spot(cable.ends.at(side)), new_spot(far_from(jack)),
                         old_spot(cable.ends.at(1 - side))});
      explain(jack, cable);
      return true;
    }
    return false;
  }

  bool has_moved_both_ends(const Cable& cable) {
    const NodeId node = twin_[cable.ends[0].node];
    for (auto each = cable_in_.lower_bound({node, 0}); each != cable_in_.end() && each->first.first == node; ++each) {
      if (is_explained_[each->second] || far_from(each->first).node != twin_[cable.ends[1].node]) continue;
      faults_.push_back({FaultKind::moved, new_spot({node, each->first.second}), new_spot(far_from(each->first)),
                         old_spot(cable.ends[1]), "and its near end belongs in " + describe(old_spot(cable.ends[0]))});
      explain(each->first, cable);
      return true;
    }
    return false;
  }

  bool is_spec_;
  bool states_speeds_;
  Cabling old_;
  Cabling new_;
  IdVector<NodeId, NodeId> twin_;  // of each old node
  IdVector<NodeId, bool> has_twin_;
  std::map<Jack, std::size_t> cable_in_;
  std::vector<bool> is_explained_;
  double kept_share_ = 0;
  Faults faults_;
};

// Of each switch: its hosts, its cables, and its hops to all others. Fabrics that differ in these are not cabled alike.
std::vector<std::array<std::uint64_t, 3>> signatures(const Fabric& fabric) {
  std::vector<std::array<std::uint64_t, 3>> found;
  for (SwitchId at : fabric.switches.ids())
    found.push_back({fabric.switches[at].hosts.size(), fabric.leaving(at).size(), 0});
  for (IdRange<SwitchId> batch : search_batches(fabric)) {
    const std::vector<Hops> table = distance_table(fabric, batch);
    for (std::size_t i = 0; i < table.size(); ++i) found[i / batch.size()][2] += table[i];
  }
  std::ranges::sort(found);
  return found;
}

Faults structural_differences(const Fabric& plan, const Fabric& now) {
  Faults faults = cabling_faults(now, recognise(now), roles_of(now));
  const auto differs = [&](std::string detail) {
    faults.push_back({.kind = FaultKind::differs, .detail = std::move(detail)});
  };
  const auto compare = [&](std::size_t planned, std::size_t found, const char* what) {
    if (planned != found)
      differs(fmt::format("{}: the plan has {}, and the fabric {}", what, grouped(planned), grouped(found)));
  };
  compare(plan.switches.size(), now.switches.size(), "switches");
  compare(plan.host_count, now.host_count, "hosts");
  compare(plan.channels.size() / 2, now.channels.size() / 2, "cables between switches");
  const auto rails = [](const Fabric& fabric) {
    const Servers servers = roles_of(fabric).compute;
    return servers.empty() ? 0 : servers.front().size();
  };
  if (rails(plan) > 1) compare(rails(plan), rails(now), "rails");
  if (faults.empty() && signatures(plan) != signatures(now))
    differs("the counts agree, but the cables or hosts are arranged otherwise");
  const std::vector<Cable> planned = cabling_of(plan).cables;
  if (plan.spec.find("speed=") == std::string::npos || planned.empty()) return faults;
  std::erase_if(faults, [](const Fault& fault) { return fault.kind == FaultKind::slow; });
  for (const Cable& cable : cabling_of(now).cables) {
    if (!cable.speed.known() || gigabits_per_second(cable.speed) >= gigabits_per_second(planned.front().speed))
      continue;
    const auto& [one, other] = cable.ends;
    faults.push_back({FaultKind::slow,
                      spot_of(now.nodes[one.node], one.port),
                      spot_of(now.nodes[other.node], other.port),
                      {},
                      fmt::format("runs at {}, not {}", to_string(cable.speed), to_string(planned.front().speed))});
  }
  return faults;
}

}  // namespace

Faults differences(const Fabric& before, const Fabric& now) {
  Comparer comparer(before, now);
  Faults faults = comparer.compare();
  // A delivery with the spec's own names and ports can be compared cable by cable, which tells more.
  constexpr double mostly = 0.8;
  if (!before.spec.empty() && comparer.kept_share() < mostly) faults = structural_differences(before, now);
  std::ranges::stable_sort(faults, {}, &Fault::kind);
  tell_switches_apart(now, faults);
  return faults;
}

}  // namespace weft
