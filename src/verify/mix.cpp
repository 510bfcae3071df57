// Switches get new tables one block at a time, in no order that a subnet manager can choose. In a mix of two routings
// each switch holds either's entry, multicast tree and lanes, and each packet has either's SL.

#include "verify/mix.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include <weft/threads.hpp>
#include "verify/senders.hpp"
#include "verify/table_hops.hpp"

namespace weft {
namespace {

class Mix {
 public:
  Mix(const Fabric& fabric, const Routing& before, const Routing& after, Uses uses)
      : fabric_(fabric),
        before_(before),
        after_(after),
        uses_(uses),
        sl_span_(std::max(before.sls.highest(), after.sls.highest()) + 1U) {
    const Senders old_groups = group_senders(fabric, before);
    const Senders new_groups = group_senders(fabric, after);
    std::map<std::pair<EndpointId, EndpointId>, std::size_t> places;
    for (EndpointId id : fabric.endpoints.ids()) {
      const auto [place, is_new] = places.try_emplace({old_groups.leader[id], new_groups.leader[id]}, senders_.size());
      if (is_new) senders_.push_back({id, no_id<EndpointId>, 0, fabric.endpoints[id].at});
      if (++senders_[place->second].size == 2) senders_[place->second].second = id;
    }
  }

  void add_to(Dependencies& graph, bool skips_unchanged_lids) const {
    const bool may_skip =
        skips_unchanged_lids && before_.sls == after_.sls && same_lanes(fabric_, before_.lanes, after_.lanes);
    parallel_slices(before_.tables.targets().size(), [&](std::size_t begin, std::size_t end) {
      std::vector<std::uint16_t> scratch;
      for (TargetId target : id_range<TargetId>(begin, end)) {
        if (!may_skip || is_stale(target) || !before_.tables.has_tree_of(after_.tables, target))
          add(target, graph, scratch);
      }
    });
    if (uses_.multicast)
      each_mixed_multicast_dependency(fabric_, before_, after_,
                                      [&](TracedHop held, TracedHop wanted) { graph.add_alone(held, wanted); });
  }

 private:
  bool is_stale(TargetId target) const { return raw(target) >= fabric_.owner.size(); }

  // As a bit mask, which is 0 if the uses leave that traffic out.
  unsigned sls_under(const PathSls& sls, EndpointId source, TargetId target, EndpointId owner) const {
    unsigned mask = 1U << sls.sl(source, target);
    if (!fabric_.is_host(source) || (!is_stale(target) && !fabric_.is_host(owner))) return uses_.switches ? mask : 0;
    if (uses_.sl0) mask |= 1U;
    for (TargetId own : uses_.replies ? fabric_.endpoints[source].targets : IdRange<TargetId>{})
      mask |= 1U << sls.sl(owner, own);
    return mask;
  }

  unsigned sls_sent(const SenderGroup& group, TargetId target) const {
    if (is_stale(target)) {
      const auto former_owner = id_at<EndpointId>(fabric_.endpoints.size() + raw(target) - fabric_.owner.size());
      return sls_under(before_.sls, group.first, target, former_owner);
    }
    const EndpointId owner = fabric_.owner[target];
    const EndpointId source = group.other_than(owner);
    if (source == no_id<EndpointId>) return 0;
    return sls_under(before_.sls, source, target, owner) | sls_under(after_.sls, source, target, owner);
  }

  void add(TargetId target, Dependencies& graph, std::vector<std::uint16_t>& scratch) const {
    const std::span<const Port> old = before_.tables.tree(target);
    // Packets to a LID that is gone follow the old entries until a switch has cleared its own.
    TableHops<2> hops(fabric_, {old, is_stale(target) ? old : after_.tables.tree(target)},
                      {&before_.lanes, &after_.lanes}, sl_span_, scratch);
    DependencySearch search(fabric_, hops);
    for (const SenderGroup& group : senders_) {
      for (unsigned sls = sls_sent(group, target); sls != 0; sls &= sls - 1) {
        const auto sl = static_cast<Sl>(std::countr_zero(sls));
        if (hops.leaves(group.first, sl))
          search.send(group.first, {sl}, [&](TracedHop held, TracedHop wanted) { graph.add(held, wanted); });
      }
    }
  }

  const Fabric& fabric_;
  const Routing& before_;
  const Routing& after_;
  Uses uses_;
  unsigned sl_span_;
  std::vector<SenderGroup> senders_;  // that send alike under both routings
};

}  // namespace

Dependencies with_mix(Dependencies of_after, const Fabric& fabric, const Routing& before, const Routing& after,
                      Uses uses) {
  Mix(fabric, before, after, uses).add_to(of_after, true);
  return of_after;
}

Dependencies mixed_dependencies(const Fabric& fabric, const Routing& before, const Routing& after, Uses uses,
                                unsigned vl_span) {
  unsigned vls = 0;
  if (auto of_after = uses.switches ? dependencies_of_all_routes(fabric, after, vl_span, vls, true) : std::nullopt)
    return with_mix(std::move(*of_after), fabric, before, after, uses);
  Dependencies graph(fabric, vl_span);
  Mix(fabric, before, after, uses).add_to(graph, false);
  return graph;
}

}  // namespace weft
