// From a routing that is balanced for all pairs to one that suits the jobs as well.
//
// A tree is also routed by trunks, and the routing under which a sample of collectives runs faster is kept. On any
// shape the search of separate.hpp then improves it, for that sample or for the traffic that is known to run.

#include "engines/contention/contention.hpp"

#include <cmath>
#include <set>

#include <weft/analysis.hpp>

#include "topology/recognise/readings.hpp"

namespace weft {
namespace {

// On a tree, collectives may cost the busiest channel this much under all-pairs traffic. Elsewhere they cost nothing.
constexpr float tolerated_rise = 1.09F;
// Trunks stop a little short of that, which leaves the search room to move.
constexpr float rise_by_trunks = 1.08F;
// Random pairs keep this much of their bandwidth. Where names do not follow the cabling, collectives would take far
// more.
constexpr double kept_bandwidth = 0.975;

// A thin sample teaches the search its own accidents, at the cost of the trunks' order. So it has several flows for
// each entry that leads from a server's switch to a server, and a tree too large for that goes without.
constexpr std::size_t flows_per_entry = 8;
constexpr std::size_t most_entries_of_a_tree = 150'000;
constexpr std::size_t entries_searched_in_a_second = 50'000;
constexpr std::size_t fewest_flows = 100'000;  // all that other shapes get, which have no order to lose
constexpr unsigned sampled_rounds = 2;
constexpr unsigned exact_rounds = 30;

std::optional<Shape> tree_of(const Fabric& fabric, const EngineOptions& options) {
  if (!fabric.hop_weights.empty()) return std::nullopt;
  Shape shape = options.shape ? *options.shape : options.readings ? options.readings->best(fabric) : recognise(fabric);
  return shape.kind == ShapeKind::tree && shape.level_count > 1 ? std::optional(std::move(shape)) : std::nullopt;
}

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

std::size_t entries_between(const Fabric& fabric, const Servers& servers) {
  std::size_t entries = 0;
  for (const Switch& each : fabric.switches) entries += each.hosts.empty() ? 0 : servers.size();
  return entries;
}

bool is_put_off(const EngineOptions& options) { return options.is_in_a_hurry && options.is_in_a_hurry(); }

std::vector<Phase> sample_for(const Fabric& fabric, const EngineOptions& options, bool is_tree) {
  const Servers& servers = options.demand.servers;
  const std::size_t entries = is_tree ? entries_between(fabric, servers) : 0;
  if (servers.size() < 2 || entries > most_entries_of_a_tree || is_large(fabric)) return {};
  Random random(options.seed, UINT32_MAX);
  // Elsewhere shifts and butterflies gain a per cent or two, for many times the work.
  if (!is_tree && !is_small(fabric)) return phases_of(Collective::ring, servers, 0, random);
  return sampled_phases(servers, std::max(fewest_flows, flows_per_entry * entries), random);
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

RankedDraft searched(const Fabric& fabric, const std::vector<Phase>& sample, const Limits& limits, RankedDraft start) {
  if (sample.empty()) return start;
  RankedDraft ranked = start;
  separate(fabric, sample, {limits.strain, sample.size() == 1 ? 1 : sampled_rounds}, ranked);
  return std::move(Limits{INFINITY, limits.bandwidth}.hold(fabric, ranked.draft) ? ranked : start);
}

RankedDraft by_trunks(const Fabric& fabric, const Shape& tree, const Servers& servers, std::uint64_t seed) {
  return rank_and_mend_tree(fabric, tree, routed_by_trunks(fabric, tree, servers), seed);
}

bool fit(const Fabric& fabric, RankedDraft& trunks, const Limits& limits) {
  lower_peak_to(fabric, trunks.order, limits.strain * rise_by_trunks / tolerated_rise, trunks.draft);
  return limits.hold(fabric, trunks.draft);
}

Limits near_the_bound(const Fabric& fabric) {
  return {tolerated_rise * static_cast<float>(shortest_paths(fabric).load_bound)};
}

// Trunks are also the quickest way to even loads, so they are taken even where the servers' order is of no use.
RankedDraft on_large_tree(const Fabric& fabric, const Shape& tree, const EngineOptions& options,
                          const std::function<RankedDraft(const Demand&)>& balanced) {
  Servers servers = options.demand.servers;
  if (!follows_the_cabling(fabric, servers)) std::ranges::sort(servers);
  RankedDraft trunks = by_trunks(fabric, tree, servers, options.seed);
  if (fit(fabric, trunks, near_the_bound(fabric)) || is_put_off(options)) return trunks;
  RankedDraft plain = balanced({});
  return std::move(fit(fabric, trunks, limits_beside(fabric, plain.draft, tolerated_rise)) ? trunks : plain);
}

RankedDraft on_tree(const Fabric& fabric, const Shape& tree, const EngineOptions& options,
                    const std::function<RankedDraft(const Demand&)>& balanced) {
  if (is_large(fabric)) return on_large_tree(fabric, tree, options, balanced);
  RankedDraft trunks = by_trunks(fabric, tree, options.demand.servers, options.seed);
  Random random(options.seed, UINT32_MAX);
  if (separate(fabric, sampled_phases(options.demand.servers, fewest_flows, random), {0, 0}, trunks) == 1 &&
      fit(fabric, trunks, near_the_bound(fabric)))
    return trunks;
  const std::size_t entries = entries_between(fabric, options.demand.servers);
  if (entries > entries_searched_in_a_second && entries <= most_entries_of_a_tree && is_put_off(options)) {
    fit(fabric, trunks, near_the_bound(fabric));
    return trunks;
  }
  RankedDraft plain = balanced({});
  const Limits limits = limits_beside(fabric, plain.draft, tolerated_rise);
  const std::vector<Phase> sample = sample_for(fabric, options, true);
  const auto time_of = [&](RankedDraft& ranked) {
    return sample.empty() ? 1 : separate(fabric, sample, {0, 0}, ranked);
  };
  const bool trunks_win = fit(fabric, trunks, limits) && time_of(trunks) <= time_of(plain);
  return searched(fabric, sample, limits, std::move(trunks_win ? trunks : plain));
}

RankedDraft on_any_shape(const Fabric& fabric, const EngineOptions& options, RankedDraft plain) {
  if (plain.draft.traffic.demand() != nullptr) {
    plain.draft.traffic = traffic_of(fabric, plain.draft.tables);
    plain.draft.traffic.charge_for_hops();
    return plain;
  }
  const std::vector<Phase> sample = sample_for(fabric, options, false);
  if (sample.empty()) return plain;
  const Limits limits = limits_beside(fabric, plain.draft, 1);
  return searched(fabric, sample, limits, std::move(plain));
}

}  // namespace

void adapt_to_known(const Fabric& fabric, const EngineOptions& options, RankedDraft& ranked) {
  require_valid(fabric, options.demand);
  Random random(options.seed, UINT32_MAX);
  // The limit does not follow the peak upwards, or it would rise with every change of jobs.
  const float limit = std::max(ranked.draft.traffic.peak_strain(),
                               tolerated_rise * static_cast<float>(shortest_paths(fabric).load_bound));
  separate(fabric, known_phases(options.demand, random), {limit, exact_rounds, true, options.seed}, ranked);
}

RankedDraft arranged_for_jobs(const Fabric& fabric, const EngineOptions& options,
                              const std::function<RankedDraft(const Demand&)>& balanced) {
  const Demand& demand = options.demand;
  require_valid(fabric, demand);
  const bool has_order = demand.servers.size() > 1 &&
                         (is_small(fabric) || is_large(fabric) || follows_the_cabling(fabric, demand.servers));
  const std::optional<Shape> tree = has_order ? tree_of(fabric, options) : std::nullopt;
  RankedDraft ranked =
      tree ? on_tree(fabric, *tree, options, balanced) : on_any_shape(fabric, options, balanced(demand));
  if (demand.is_known()) adapt_to_known(fabric, options, ranked);
  return ranked;
}

}  // namespace weft
