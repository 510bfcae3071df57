#include "verify/mix.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "support/parallel.hpp"
#include "verify/multicast.hpp"
#include "verify/sound_routes.hpp"
#include "verify/table_hops.hpp"
#include "verify/transition.hpp"

namespace weft {

Mix::Mix(const Fabric& fabric, const Routing& before, const Routing& after, Uses uses)
    : fabric_(fabric),
      before_(before),
      after_(after),
      uses_(uses),
      sl_span_(std::max(before.sls.highest(), after.sls.highest()) + 1U),
      only_tables_differ_(before.sls == after.sls && same_lanes_throughout(fabric, before.lanes, after.lanes)),
      senders_(fabric.switches.size()) {
  const Senders old_groups = group_senders(fabric, before);
  const Senders new_groups = group_senders(fabric, after);
  std::map<std::pair<EndpointId, EndpointId>, std::size_t> places;
  for (EndpointId id : fabric.endpoints.ids()) {
    const Endpoint& end = fabric.endpoints[id];
    std::vector<SenderGroup>& groups = senders_[end.at];
    const auto [place, is_new] = places.try_emplace({old_groups.leader[id], new_groups.leader[id]}, groups.size());
    if (is_new) groups.push_back({id, no_id<EndpointId>, 0, end.at, end.switch_port});
    if (++groups[place->second].size == 2) groups[place->second].second = id;
  }
}

unsigned Mix::sls_under(const PathSls& sls, EndpointId source, TargetId target, EndpointId owner, bool to_host) const {
  unsigned mask = 1U << sls.sl(source, target);
  if (!to_host || !fabric_.is_host(source)) return uses_.switches ? mask : 0;
  if (uses_.sl0) mask |= 1U;
  for (TargetId own : uses_.replies ? fabric_.endpoints[source].targets : IdRange<TargetId>{})
    mask |= 1U << sls.sl(owner, own);
  return mask;
}

unsigned Mix::sls_sent(const SenderGroup& group, TargetId target) const {
  if (raw(target) >= fabric_.owner.size()) {
    const auto former_owner = id_at<EndpointId>(fabric_.endpoints.size() + raw(target) - fabric_.owner.size());
    return sls_under(before_.sls, group.first, target, former_owner, true);
  }
  const EndpointId owner = fabric_.owner[target];
  const EndpointId source = group.other_than(owner);
  if (source == no_id<EndpointId>) return 0;
  return sls_under(before_.sls, source, target, owner, fabric_.is_host(owner)) |
         sls_under(after_.sls, source, target, owner, fabric_.is_host(owner));
}

void Mix::add(TargetId target, Dependencies& graph, Taken& taken) const {
  const std::span<const Port> old = before_.tables.tree(target);
  // Packets to a LID that is gone follow the old entries until a switch has cleared its own.
  const bool is_stale = raw(target) >= fabric_.owner.size();
  TableHops<2> hops(fabric_, {old, is_stale ? old : after_.tables.tree(target)}, {&before_.lanes, &after_.lanes},
                    sl_span_, taken);
  DependencySearch search(fabric_, hops);
  for (const std::vector<SenderGroup>& groups : senders_) {
    for (const SenderGroup& group : groups) {
      for (unsigned sls = sls_sent(group, target); sls != 0; sls &= sls - 1) {
        const auto sl = static_cast<Sl>(std::countr_zero(sls));
        if (hops.leaves(group.first, sl))
          search.send(group.first, {sl}, [&](TracedHop held, TracedHop wanted) { graph.add(held, wanted); });
      }
    }
  }
}

void Mix::add_all(Dependencies& graph, bool has_after) const {
  parallel_slices(before_.tables.targets().size(), [&](std::size_t begin, std::size_t end) {
    Taken taken;
    for (TargetId target : id_range<TargetId>(begin, end)) {
      const bool is_known = has_after && only_tables_differ_ && raw(target) < fabric_.owner.size() &&
                            before_.tables.has_tree_of(after_.tables, target);
      if (!is_known) add(target, graph, taken);
    }
  });
  if (!uses_.multicast) return;
  each_mixed_multicast_dependency(fabric_, before_, after_,
                                  [&](TracedHop held, TracedHop wanted) { graph.add_alone(held, wanted); });
}

Dependencies mixed_dependencies(const Fabric& fabric, const Routing& before, const Routing& after, Uses uses,
                                unsigned vl_span) {
  unsigned vls = 0;
  std::optional<Dependencies> graph =
      uses.switches ? dependencies_of_all_routes(fabric, after, vl_span, vls, true) : std::nullopt;
  const bool has_after = graph.has_value();
  if (!graph) graph.emplace(fabric, vl_span);
  Mix(fabric, before, after, uses).add_all(*graph, has_after);
  return std::move(*graph);
}

bool same_lanes_throughout(const Fabric& fabric, const LaneMaps& one, const LaneMaps& other) {
  for (EndpointId id : fabric.endpoints.ids()) {
    if (one.at_source(id) != other.at_source(id)) return false;
  }
  return same_lanes(fabric, one, other);
}

}  // namespace weft
