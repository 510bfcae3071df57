#include "verify/transition.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "support/parallel.hpp"
#include "verify/multicast.hpp"
#include "verify/table_hops.hpp"

namespace weft {
namespace {

// Endpoints that send alike under both routings.
std::vector<SenderGroup> common_senders(const Fabric& fabric, const Routing& before, const Routing& after) {
  const Senders old_groups = group_senders(fabric, before);
  const Senders new_groups = group_senders(fabric, after);
  std::vector<SenderGroup> groups;
  std::map<std::pair<EndpointId, EndpointId>, std::size_t> places;
  for (EndpointId id : fabric.endpoints.ids()) {
    const auto [place, is_new] = places.try_emplace({old_groups.leader[id], new_groups.leader[id]}, groups.size());
    if (is_new) groups.push_back({id, no_id<EndpointId>, 0, fabric.endpoints[id].at, fabric.endpoints[id].switch_port});
    if (++groups[place->second].size == 2) groups[place->second].second = id;
  }
  return groups;
}

class Mixer {
 public:
  Mixer(const Fabric& fabric, const Routing& before, const Routing& after, Uses uses, Dependencies& graph)
      : fabric_(fabric),
        before_(before),
        after_(after),
        uses_(uses),
        graph_(graph),
        sl_span_(std::max(before.sls.highest(), after.sls.highest()) + 1U),
        senders_(common_senders(fabric, before, after)) {}

  void add(TargetId target, std::vector<std::uint16_t>& scratch) const {
    TableHops<2> hops(fabric_, {before_.tables.tree(target), after_.tables.tree(target)},
                      {&before_.lanes, &after_.lanes}, sl_span_, scratch);
    DependencySearch search(fabric_, hops);
    const EndpointId destination = fabric_.owner[target];
    for (const SenderGroup& group : senders_) {
      const EndpointId source = group.other_than(destination);
      if (source == no_id<EndpointId>) continue;
      unsigned sls = 0;
      for (const Routing* granting : {&before_, &after_})
        sls |= sls_sent(granting->sls, source, target, destination, fabric_.is_host(destination));
      send(hops, search, source, sls);
    }
  }

  // Packets to a LID that is gone follow the old entries until a switch has cleared its own.
  void add_stale(TargetId target, std::vector<std::uint16_t>& scratch) const {
    const std::span<const Port> old = before_.tables.tree(target);
    TableHops<2> hops(fabric_, {old, old}, {&before_.lanes, &after_.lanes}, sl_span_, scratch);
    DependencySearch search(fabric_, hops);
    const auto former_owner = id_at<EndpointId>(fabric_.endpoints.size() + raw(target) - fabric_.owner.size());
    for (const SenderGroup& group : senders_)
      send(hops, search, group.first, sls_sent(before_.sls, group.first, target, former_owner, true));
  }

 private:
  // As a bit mask.
  unsigned sls_sent(const PathSls& sls, EndpointId source, TargetId target, EndpointId owner, bool to_host) const {
    unsigned mask = 1U << sls.sl(source, target);
    if (!to_host || !fabric_.is_host(source)) return mask;
    if (uses_.sl0) mask |= 1U;
    for (TargetId own : uses_.replies ? fabric_.endpoints[source].targets : IdRange<TargetId>{})
      mask |= 1U << sls.sl(owner, own);
    return mask;
  }

  void send(const TableHops<2>& hops, DependencySearch<TableHops<2>>& search, EndpointId source, unsigned sls) const {
    for (; sls != 0; sls &= sls - 1) {
      const auto sl = static_cast<Sl>(std::countr_zero(sls));
      if (hops.leaves(source, sl))
        search.send(source, {sl}, [&](TracedHop held, TracedHop wanted) { graph_.add(held, wanted); });
    }
  }

  const Fabric& fabric_;
  const Routing& before_;
  const Routing& after_;
  Uses uses_;
  Dependencies& graph_;
  unsigned sl_span_;
  std::vector<SenderGroup> senders_;
};

bool same_source_lanes(const Fabric& fabric, const LaneMaps& one, const LaneMaps& other) {
  for (EndpointId id : fabric.endpoints.ids()) {
    if (one.at_source(id) != other.at_source(id)) return false;
  }
  return true;
}

}  // namespace

bool same_lanes(const Fabric& fabric, const LaneMaps& one, const LaneMaps& other) {
  bool same = true;
  for (SwitchId at : one.is_single_lane() && other.is_single_lane() ? IdRange<SwitchId>{} : fabric.switches.ids()) {
    each_turn(fabric, at, [&](Port in, const Channel& out) {
      same = same && one.at_turn(at, in, out.from_port) == other.at_turn(at, in, out.from_port);
    });
  }
  return same;
}

void add_transition(const Fabric& fabric, const Routing& before, const Routing& after, Dependencies& graph, Uses uses) {
  const bool only_tables_differ = before.sls == after.sls && same_lanes(fabric, before.lanes, after.lanes) &&
                                  same_source_lanes(fabric, before.lanes, after.lanes);
  const Mixer mixer(fabric, before, after, uses, graph);
  parallel_slices(before.tables.targets().size(), [&](std::size_t begin, std::size_t end) {
    std::vector<std::uint16_t> scratch;
    for (TargetId target : id_range<TargetId>(begin, end)) {
      const std::span<const Port> old = before.tables.tree(target);
      if (raw(target) >= fabric.owner.size()) {
        mixer.add_stale(target, scratch);
      } else if (!only_tables_differ || !std::equal(old.begin(), old.end(), after.tables.tree(target).begin())) {
        mixer.add(target, scratch);
      }
    }
  });
  each_mixed_multicast_dependency(fabric, before, after,
                                  [&](TracedHop held, TracedHop wanted) { graph.add_alone(held, wanted); });
}

}  // namespace weft
