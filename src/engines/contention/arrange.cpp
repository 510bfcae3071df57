// From a routing that is balanced for all pairs to one that suits the jobs as well.
//
// A tree is also routed by trunks, and the routing under which a sample of collectives runs faster is kept. On any
// shape the search of separate.hpp then improves it, for that sample or for the traffic that is known to run.

#include "engines/contention/contention.hpp"

#include <cmath>
#include <set>

#include <weft/analysis.hpp>

#include "engines/balance/counted_demand.hpp"

namespace weft {
namespace {

// On a tree, collectives may cost the busiest channel this much under all-pairs traffic. Elsewhere they cost nothing.
constexpr float tolerated_rise = 1.09F;
constexpr float entries_for_a_flow = 3;
// Where the servers' order does not follow the cabling, a collective is like random pairs, and there is little to gain.
constexpr float rise_without_order = 1.02F;
// Trunks stop a little short of the limit.
constexpr float room_for_the_search = 0.99F;
// Random pairs keep this much of their bandwidth. Where names do not follow the cabling, collectives would take far
// more.
constexpr double kept_bandwidth = 0.975;

// Told of all-to-all jobs, it may cost this much.
constexpr float rise_for_all_to_all = 1.3F;

// A thin sample teaches the search its own accidents, at the cost of the trunks' order. So it has several flows for
// each entry that leads from a server's switch to a server. Other shapes have no order to lose.
constexpr double flows_per_entry = 8;
constexpr double usual_flows = 100'000;
constexpr unsigned sampled_rounds = 2;
constexpr unsigned exact_rounds = 30;

// Whether neighbours in the scheduler's order tend to share a switch. If not, a collective is like random pairs.
bool follows_the_cabling(const Fabric& fabric, const Servers& servers) {
  std::set<SwitchId> leaves;
  std::size_t together = 0;
  for (std::size_t i = 0; i < servers.size(); ++i) {
    const SwitchId leaf = fabric.endpoints[servers[i].front()].at;
    leaves.insert(leaf);
    // Some sites put odd and even servers on two switches.
    for (std::size_t back = 1; back <= std::min<std::size_t>(i, 4); ++back) {
      if (fabric.endpoints[servers[i - back].front()].at != leaf) continue;
      ++together;
      break;
    }
  }
  return 4 * together >= servers.size() - leaves.size();
}

// What a routing for collectives has to keep to.
struct Limits {
  float strain;
  double bandwidth = 0;

  bool hold(const Fabric& fabric, const Draft& draft) const {
    return draft.traffic.peak_strain() <= strain &&
           (bandwidth == 0 || permutation_bandwidth(fabric, draft.tables) >= bandwidth);
  }
};

Limits limits_beside(const Fabric& fabric, const Draft& plain, float rise) {
  return {rise * plain.traffic.peak_strain(), kept_bandwidth * permutation_bandwidth(fabric, plain.tables)};
}

// Samples of scattered jobs were tried too. They only wore away the trunks' order, which serves those jobs best.
RankedDraft searched(const Fabric& fabric, const EngineOptions& options, double flows, const Limits& limits,
                     RankedDraft start) {
  Random random(options.seed, UINT32_MAX);
  if (flows > 0) {
    RankedDraft ranked = start;
    separate(fabric, sampled_phases(options.demand.servers, static_cast<std::size_t>(flows), random),
             {limits.strain, sampled_rounds}, ranked);
    if (Limits{INFINITY, limits.bandwidth}.hold(fabric, ranked.draft)) return ranked;
  }
  // One ring moves too few entries to cost any bandwidth.
  separate(fabric, phases_of(Collective::ring, options.demand.servers, 0, random), {limits.strain, sampled_rounds},
           start);
  return start;
}

// Ring flows come first, so the entries that they take stay as they are.
void fit_all_to_all(const Fabric& fabric, const Demand& demand, const std::vector<Phase>& phases, RankedDraft& ranked) {
  const Demand whole{0, all_to_all_flows(fabric, demand.jobs)};
  if (whole.flows.empty()) return;
  ForwardingTables pinned(fabric);
  std::vector<ChannelId> route;
  for (const Phase& phase : phases) {
    for (const Flow& flow : phase.flows) {
      route.clear();
      append_route(fabric, ranked.draft.tables, flow.source, flow.destination, route);
      for (ChannelId id : route)
        pinned.set(fabric.channels[id].from, fabric.endpoints[flow.destination].targets.first, 0);
    }
  }
  ChannelLoads all_pairs = std::exchange(ranked.draft.traffic, traffic_of(fabric, ranked.draft.tables, whole));
  const float limit =
      std::max(all_pairs.peak_strain(), rise_for_all_to_all * static_cast<float>(shortest_paths(fabric).load_bound));
  // Each flow is rounded up.
  constexpr float full = 1.002F;
  fit_demand(fabric, ranked.order, full * ranked.draft.traffic.demand()->routes_per_weight(),
             {all_pairs, limit, [&](SwitchId at, TargetId target) { return pinned.port(at, target) == 0; }},
             ranked.draft);
  ranked.draft.traffic = std::move(all_pairs);
}

}  // namespace

void adapt_to_known(const Fabric& fabric, const EngineOptions& options, RankedDraft& ranked) {
  require_valid(fabric, options.demand);
  Random random(options.seed, UINT32_MAX);
  // The limit does not follow the peak upwards, or it would rise with every change of jobs.
  // On a small fabric the rise has to leave room for the few entries that a flow needs.
  const auto bound = static_cast<float>(shortest_paths(fabric).load_bound);
  const auto fullest =
      std::ranges::max_element(fabric.switches, {}, [](const Switch& each) { return each.hosts.size(); });
  const float limit = std::max({ranked.draft.traffic.peak_strain(), tolerated_rise * bound,
                                bound + entries_for_a_flow * static_cast<float>(fullest->hosts.size())});
  const std::vector<Phase> phases = known_phases(options.demand, random);
  separate(fabric, phases, {limit, exact_rounds, true, options.seed}, ranked);
  fit_all_to_all(fabric, options.demand, phases, ranked);
}

// Trunks are also the quickest way to even loads, so they are taken even where the servers' order is of no use.
RankedDraft arranged_on_tree(const Fabric& fabric, const Shape& tree, const EngineOptions& options,
                             const std::function<RankedDraft()>& balanced) {
  require_valid(fabric, options.demand);
  const Budget budget(fabric, options.effort);
  Servers servers = options.demand.servers;
  const bool has_order = follows_the_cabling(fabric, servers);
  if (!has_order) std::ranges::sort(servers);
  const float rise = has_order ? tolerated_rise : rise_without_order;
  RankedDraft trunks = rank_and_mend_tree(fabric, tree, routed_by_trunks(fabric, tree, servers, budget), options.seed);
  const auto fit = [&](const Limits& limits) {
    lower_peak_to(fabric, trunks.order, limits.strain * room_for_the_search, trunks.draft);
    return limits.hold(fabric, trunks.draft);
  };
  const auto time_of = [&](RankedDraft& ranked) {
    Random random(options.seed, UINT32_MAX);
    return separate(fabric, sampled_phases(servers, static_cast<std::size_t>(usual_flows), random), {0, 0}, ranked);
  };
  const auto leaves = static_cast<double>(
      std::ranges::count_if(fabric.switches, [](const Switch& each) { return !each.hosts.empty(); }));
  double flows = std::max(usual_flows, flows_per_entry * leaves * static_cast<double>(servers.size()));
  const Limits near_the_bound{rise * static_cast<float>(shortest_paths(fabric).load_bound)};
  if (!has_order || !budget.affords(steps::sampled_flows, flows * static_cast<double>(servers.front().size())) ||
      time_of(trunks) == 1)
    flows = 0;
  const bool is_even = fit(near_the_bound);
  if (flows == 0 && is_even) return searched(fabric, options, 0, near_the_bound, std::move(trunks));
  // What follows can take seconds.
  if ((flows > 4 * usual_flows || budget.passes(steps::restarting, 0, 1) == 0) && options.is_in_a_hurry &&
      options.is_in_a_hurry())
    return trunks;
  RankedDraft plain = balanced();
  const Limits limits = limits_beside(fabric, plain.draft, rise);
  const bool trunks_win = fit(limits) && (flows == 0 || time_of(trunks) <= time_of(plain));
  return searched(fabric, options, flows, limits, std::move(trunks_win ? trunks : plain));
}

RankedDraft arranged(const Fabric& fabric, const EngineOptions& options, RankedDraft plain) {
  require_valid(fabric, options.demand);
  if (plain.draft.traffic.demand() != nullptr) {
    plain.draft.traffic = traffic_of(fabric, plain.draft.tables);
    plain.draft.traffic.charge_for_hops();
    return plain;
  }
  if (options.demand.servers.size() < 2) return plain;
  const double flows = plain.draft.budget.between(usual_flows, 0);
  const Limits limits = flows > 0 ? limits_beside(fabric, plain.draft, 1) : Limits{plain.draft.traffic.peak_strain()};
  return searched(fabric, options, flows, limits, std::move(plain));
}

}  // namespace weft
