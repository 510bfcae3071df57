#include "check/check.hpp"

#include <algorithm>
#include <bit>
#include <mutex>

#include "check/bounds.hpp"
#include "check/credit_loops.hpp"
#include "check/deliveries.hpp"
#include "support/parallel.hpp"

namespace weft {

Verdict check(const Fabric& fabric, const Routing& routing) {
  const Senders senders = group_senders(fabric, routing);
  const ShortestPaths shortest = shortest_paths(fabric);
  LoopFinder loops(fabric, routing, senders);
  Deliveries all(fabric, routing, senders);
  std::mutex merging;
  parallel_slices(fabric.endpoints.size(), [&](std::size_t begin, std::size_t end) {
    Deliveries some(fabric, routing, senders);
    RouteTree tree(fabric);
    LoopFinder::Scratch scratch;
    for (EndpointId destination : id_range<EndpointId>(begin, end)) {
      for (TargetId target : fabric.endpoints[destination].targets) {
        tree.read(routing.tables, target);
        some.add(tree);
        loops.add(tree, scratch);
      }
    }
    const std::lock_guard lock(merging);
    all.merge(some);
  });

  Verdict verdict;
  verdict.reach = all.reachability();
  verdict.loads = all.loads(shortest);
  verdict.loops = loops.find();
  verdict.vls = static_cast<unsigned>(std::max(1, std::popcount(loops.vls_in_use())));
  verdict.sls = static_cast<unsigned>(std::max(1, std::popcount(loops.sls_in_use())));
  return verdict;
}

bool safe_on_one_lane(const Fabric& fabric, const ForwardingTables& tables) {
  return check(fabric, Routing{"", tables}).deadlock_free_all_lids();
}

}  // namespace weft
