#include <bit>
#include <mutex>
#include <set>

#include <weft/threads.hpp>
#include "verify/credit_loops.hpp"
#include "verify/cycles.hpp"
#include "verify/deliveries.hpp"
#include "verify/mix.hpp"
#include "verify/standing.hpp"

namespace weft {
namespace {

unsigned count_of(unsigned mask) { return static_cast<unsigned>(std::max(1, std::popcount(mask))); }

void note_vls(Verdict& verdict, unsigned mask) {
  verdict.vls = count_of(mask);
  verdict.highest_vl = static_cast<Vl>(std::bit_width(mask | 1U) - 1);
}

void add_multicast(const Fabric& fabric, const Routing& routing, const std::vector<MulticastGroup>& groups,
                   Dependencies& graph) {
  for (const MulticastGroup& group : groups)
    each_multicast_dependency(fabric, routing.lanes, group,
                              [&](TracedHop held, TracedHop wanted) { graph.add_alone(held, wanted); });
}

CreditLoop with_multicast_witnesses(const Fabric& fabric, const Routing& routing,
                                    const std::vector<MulticastGroup>& groups, const LoopFinder& unicast,
                                    const std::vector<TracedHop>& cycle) {
  CreditLoop loop;
  for (std::size_t i = 0; i < cycle.size(); ++i) {
    const std::pair step(cycle[i], cycle[(i + 1) % cycle.size()]);
    std::optional<LoopStep> witness = unicast.any_witness(step.first, step.second);
    for (auto group = groups.begin(); !witness && group != groups.end(); ++group) {
      each_multicast_dependency(fabric, routing.lanes, *group, [&](TracedHop held, TracedHop wanted) {
        if (std::pair(held, wanted) == step) witness = {held.channel, held.vl, {}, {}, group->sl, group->mlid};
      });
    }
    loop.push_back(witness.value());
  }
  return loop;
}

// Nothing unless every verdict holds.
std::optional<Verdict> prove_quickly(const Fabric& fabric, const Routing& routing, const Routing* before,
                                     unsigned vl_span) {
  unsigned vls = 0;
  std::optional<Dependencies> graph = dependencies_of_all_routes(fabric, routing, vl_span, vls);
  if (!graph) return std::nullopt;
  Verdict verdict;
  if (const auto groups = multicast_groups(fabric, routing)) {
    add_multicast(fabric, routing, *groups, *graph);
    verdict.multicast = MulticastVerdict::safe;
  }
  bool looping = false;
  parallel_for(before == nullptr ? 1 : 2, [&](std::size_t task) {
    if (task == 0) {
      looping = !find_cycle(*graph).empty();
    } else {
      verdict.transition_loop = find_cycle(with_mix(*graph, fabric, *before, routing, every_use));
    }
  });
  if (looping) return std::nullopt;
  verdict.reach = pairs_of(fabric);
  note_vls(verdict, vls);
  return verdict;
}

Verdict examine(const Fabric& fabric, const Routing& routing, const CheckOptions& options) {
  const unsigned vl_span =
      std::max(routing.lanes.vl_span(), options.before == nullptr ? 1 : options.before->lanes.vl_span());
  // Only following the routes tells which of several SLs are in use.
  if (options.takes_shortcuts && routing.groups.empty() && routing.sls.highest() == 0) {
    if (std::optional<Verdict> verdict = prove_quickly(fabric, routing, options.before, vl_span))
      return std::move(*verdict);
  }
  const Senders senders = group_senders(fabric, routing);
  LoopFinder loops(fabric, routing, senders, vl_span);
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
    const std::scoped_lock lock(merging);
    all.merge(some);
  });

  Verdict verdict;
  verdict.reach = all.reachability();
  verdict.loops = loops.find();
  note_vls(verdict, loops.vls_in_use());
  verdict.sls = count_of(loops.sls_in_use());
  const auto groups = multicast_groups(fabric, routing);
  if (!groups && options.before == nullptr) return verdict;
  Uses uses = loops.safe_uses(verdict.loops);
  if (groups) {
    Dependencies graph = loops.dependencies(uses);
    add_multicast(fabric, routing, *groups, graph);
    verdict.loops.multicast = with_multicast_witnesses(fabric, routing, *groups, loops, find_cycle(graph));
    verdict.multicast = verdict.loops.multicast.empty() ? MulticastVerdict::safe : MulticastVerdict::loop;
  }
  if (options.before != nullptr) {
    uses.switches = uses.multicast = true;
    verdict.transition_loop = find_cycle(with_mix(loops.dependencies(uses), fabric, *options.before, routing, uses));
  }
  return verdict;
}

// An application may also name an SL of its own, as sites tell NCCL to where only some SLs are adaptive.
bool fails_on_other_sls(const Fabric& fabric, const Routing& routing) {
  const auto is_partial = [](std::uint16_t sls) { return sls != 0 && sls != UINT16_MAX; };
  if (routing.groups.empty() || std::ranges::none_of(routing.groups.sls, is_partial)) return false;
  Routing widened = routing;
  for (std::uint16_t& sls : widened.groups.sls) sls = sls == 0 ? 0 : UINT16_MAX;
  const Verdict verdict = examine(fabric, widened, {});
  return !verdict.loops.granted.empty() || verdict.reach.lost_pairs > 0;
}

}  // namespace

Verdict check(const Fabric& fabric, const Routing& routing, const CheckOptions& options) {
  const Routing* before = options.before;
  require_fit(fabric, routing, false);
  if (before != nullptr) require_fit(fabric, *before, true);
  const std::optional<Routing> narrowed = without_missing_vls(fabric, routing);
  Verdict verdict = examine(fabric, narrowed ? *narrowed : routing, options);
  const CreditLoops& loops = verdict.loops;
  const bool has_no_loop = loops.granted.empty() && loops.multicast.empty();
  verdict.knowledge = doubts_that_matter(routing.provenance.knowledge,
                                         {routing.lanes.is_single_lane() && has_no_loop, verdict.highest_vl > 0});
  if (verdict.knowledge.overall() == Certainty::unknown) {
    verdict.multicast = MulticastVerdict::unchecked;
    return verdict;
  }
  if (has_no_loop) {
    assume_only({loops.all_lids.empty(), loops.mixed.empty(), loops.mixed.empty()}, verdict.knowledge);
    if (fails_on_other_sls(fabric, narrowed ? *narrowed : routing))
      verdict.knowledge.assume(Part::applications, "no application chooses an SL that the switches route adaptively");
  }
  // Such a subnet still needs its switches routed, but nothing can be said about its hosts.
  if (fabric.host_count == 0) verdict.knowledge.lack(Part::tables, "the fabric has no hosts");
  if (before != nullptr) {
    const bool on_one_lane = before->lanes.is_single_lane() && routing.lanes.is_single_lane();
    verdict.transition_knowledge =
        doubts_that_matter(before->provenance.knowledge,
                           {on_one_lane && verdict.transition_loop.empty(), !before->lanes.is_single_lane()});
  }
  // A mix is worked out from the entries alone.
  verdict.finished = Finished(before != nullptr && verdict.transition_knowledge.overall() != Certainty::unknown &&
                              before->groups.empty() && routing.groups.empty());
  return verdict;
}

Proven<Routing> prove(Fabric fabric, Routing routing) {
  const Verdict verdict = check(fabric, routing);
  if (!(routing.provenance.is_imported ? verdict.passes() : verdict.fit_to_install())) throw Unproven();
  return {std::make_shared<const Fabric>(std::move(fabric)), std::move(routing)};
}

bool safe_on_one_lane(const Fabric& fabric, const ForwardingTables& tables) {
  const Routing plain{"", tables};
  require_fit(fabric, plain, false);
  // Every switch sends, so each of these dependencies is a real one.
  unsigned vls = 0;
  if (const std::optional<Dependencies> graph = dependencies_of_all_routes(fabric, plain, 1, vls))
    return find_cycle(*graph).empty();
  return check(fabric, plain).deadlock_free_all_lids();
}

// A multicast tree never turns back to the switch that it came from.
bool safe_with_any_multicast_tree(const Fabric& fabric, const ForwardingTables& tables) {
  std::set<std::pair<SwitchId, SwitchId>> links;
  for (const Channel& channel : fabric.channels) {
    if (channel.from < channel.to) links.emplace(channel.from, channel.to);
  }
  if (links.size() != fabric.switches.size() - fabric.piece_count) return false;
  // A route that arrives never turns back either, so no dependency does, and none can come round.
  return check(fabric, Routing{"", tables}).fit_to_install();
}

}  // namespace weft
