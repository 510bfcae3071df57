// auto and weave: one search for every fabric.
//
// Each method offers a candidate, and the one with the lowest peak wins, less a little for each lane. weave's own are
// balanced shortest paths that are then made safe on some number of lanes (see make_safe.hpp), and the same from a
// dragonfly's routes or from dimension order. auto adds the other engines that are safe on any SL. A candidate is made
// if a guess at its peak says that it could win. The guess is the more hopeful the more the budget allows.

#include "engines/algorithms/algorithms.hpp"

#include <fmt/core.h>

#include <weft/analysis.hpp>
#include <weft/text.hpp>

#include "engines/contention/contention.hpp"
#include "topology/recognise/readings.hpp"

namespace weft {
namespace {

// Lanes split each port's buffer, so they have to gain something.
float price_of(unsigned lanes) { return lanes == 1 ? 1 : 1 + 0.01F * static_cast<float>(lanes); }
// Dimension order keeps shifts and permutations apart, which the peak does not show.
constexpr float worth_of_grid_order = 1.25F;
// A fixed rule repairs with fewer changes than weave, and weave with fewer than up*/down*.
constexpr float worth_of_a_rule = 1.015F;
// What shortest paths come to on a torus once they are safe, over the bound.
constexpr float usual_on_a_torus = 1.12F;
constexpr float least_on_one_lane_of_a_torus = 1.4F;
// What up*/down* comes to over weave on one lane, at best. Only on a grid is it often the better.
constexpr float usual_of_updown = 1.15F;
constexpr float usual_of_updown_on_a_grid = 0.9F;

// Lane 0 is for first hops. The channels into each switch are dealt over the other lanes, local before global ones on a
// dragonfly, and otherwise in the order that served one lane.
LanePlan deal_lanes(const Fabric& fabric, const TurnOrder& single, const std::optional<Shape>& dragonfly,
                    unsigned lanes) {
  if (dragonfly && lanes == 2) return lanes_after_global_links(fabric, *dragonfly);
  const auto is_global = [&](ChannelId id) { return dragonfly && dragonfly->is_global(fabric.channels[id]); };
  const unsigned global_lanes = dragonfly ? (lanes - 1) / 2 : 0;
  return plan_lanes(fabric, [&](ChannelId id) {
    unsigned alike = 0;
    unsigned lower = 0;
    for (ChannelId back : fabric.leaving(fabric.channels[id].to)) {
      const ChannelId other = fabric.channels[back].reverse;
      if (is_global(other) != is_global(id)) continue;
      ++alike;
      lower += single.rank(other, 0) < single.rank(id, 0) ? 1U : 0U;
    }
    return is_global(id) ? lanes - global_lanes + lower * global_lanes / alike
                         : 1 + lower * (lanes - 1 - global_lanes) / alike;
  });
}

// All that a group's hosts send elsewhere has to leave by its cables.
float bound_of_groups(const Fabric& fabric, const Shape& dragonfly) {
  std::vector<float> hosts(dragonfly.group_count);
  std::vector<float> cables(dragonfly.group_count);
  for (SwitchId at : fabric.switches.ids())
    hosts[dragonfly.group[at]] += static_cast<float>(fabric.switches[at].hosts.size());
  for (const Channel& channel : fabric.channels)
    cables[dragonfly.group[channel.from]] += dragonfly.is_global(channel) ? 1.0F : 0.0F;
  float bound = 0;
  for (std::size_t group = 0; group < hosts.size() && fabric.piece_count == 1; ++group)
    bound = std::max(
        bound, hosts[group] * (static_cast<float>(fabric.host_count) - hosts[group]) / std::max(1.0F, cables[group]));
  return bound;
}

class Search {
 public:
  Search(const Fabric& fabric, EngineOptions options, bool tries_other_engines)
      : fabric_(fabric),
        options_(std::move(options)),
        shape_(options_.shape      ? *options_.shape
               : options_.readings ? options_.readings->best(fabric)
                                   : recognise(fabric)),
        budget_(fabric, options_.effort),
        hope_(static_cast<float>(budget_.between(0.25, -0.03))),
        lanes_(std::min(options_.vls, most_planned_lanes)),
        tries_other_engines_(tries_other_engines) {}

  Chosen run() && {
    if (is_tree() && options_.demand.servers.size() > 1) {
      method_ = "each server's routes join one trunk";
      ranked_ = arranged_on_tree(fabric_, shape_, options_, [&] {
        EngineOptions for_all_pairs = options_;
        for_all_pairs.demand = {};
        Search plain(fabric_, for_all_pairs, tries_other_engines_);
        plain.try_all();
        return std::move(plain.ranked_).value();
      });
    } else {
      try_all();
      if (ranked_) ranked_ = arranged(fabric_, options_, std::move(*ranked_));
    }
    if (ranked_ && options_.demand.is_known()) adapt_to_known(fabric_, options_, *ranked_);
    const std::string faults =
        shape_.faults() == 0 ? "" : fmt::format(" with {} missing or misplaced", counted(shape_.faults(), "cable"));
    return {ranked_ ? finish_routing(fabric_, engine_, std::move(*ranked_)) : std::move(by_rule_),
            fmt::format("the shape is {}{}; {}", to_string(shape_.kind), faults, method_)};
  }

 private:
  bool is_tree() const {
    return shape_.kind == ShapeKind::tree && shape_.level_count > 1 && fabric_.hop_weights.empty();
  }

  bool could_win(float guess, unsigned lanes) const {
    constexpr float worth_a_try = 1.005F;
    return worth_a_try * std::max(bound_, (1 - hope_) * guess) * price_of(lanes) < score_;
  }

  // Returns its peak.
  float offer(RankedDraft ranked, const char* engine, const char* method, float worth = 1) {
    const float peak = ranked.draft.traffic.peak_strain();
    const float score = peak * price_of(ranked.order.plan.lanes) / worth;
    if (score < score_)
      std::tie(score_, ranked_, engine_, method_) = std::tuple(score, std::move(ranked), engine, method);
    return peak;
  }

  void try_all() {
    if (options_.demand.flows.empty()) bound_ = static_cast<float>(shortest_paths(fabric_).load_bound);
    if (fabric_.hop_weights.empty() && shape_.kind == ShapeKind::dragonfly && lanes_ > 1) try_dragonfly();
    if (fabric_.hop_weights.empty() && shape_.is_grid()) try_grid();
    // On a damaged torus shortest paths do about as well as dimension order.
    const float usual =
        shape_.kind != ShapeKind::torus
            ? bound_
            : std::max(usual_on_a_torus * bound_, shape_.faults() > 0 && lanes_ > 1 ? 0.96F * score_ : 0);
    const float on_one_lane = could_win(usual, 1) ? try_shortest_paths() : score_;
    if (is_tree() && could_win(1.02F * bound_, 1)) try_trunks();
    const bool has_long_rings = shape_.is_grid() && ecube_budget(shape_).second > 1;
    const float guess = std::max(on_one_lane * (shape_.is_grid() ? usual_of_updown_on_a_grid : usual_of_updown),
                                 has_long_rings ? least_on_one_lane_of_a_torus * bound_ : 0);
    if (!tries_other_engines_ || !could_win(guess, 1) || !fabric_.hop_weights.empty()) return;
    offer(best_flexible(fabric_, options_), "flexible", "up*/down* with its bans moved has the lowest max_load",
          1 / worth_of_a_rule);
    if (could_win(guess, 1))
      offer(best_updown(fabric_, options_, TreeSearch::breadth_first), "updown", "up*/down* has the lowest max_load",
            1 / worth_of_a_rule);
  }

  // Returns whether there was one.
  bool try_rule(Routing (*route)(const Fabric&, const EngineOptions&)) {
    if (!tries_other_engines_ || shape_.faults() > 0 || options_.demand.is_known()) return false;
    by_rule_ = route(fabric_, options_);
    score_ = traffic_of(fabric_, by_rule_.tables).peak_strain() * price_of(by_rule_.lanes.vl_span()) / worth_of_a_rule;
    method_ = "nothing beats its fixed rule";
    return true;
  }

  void try_dragonfly() {
    if (bound_ > 0) bound_ = std::max(bound_, bound_of_groups(fabric_, shape_));
    if (!try_rule(route_dla))
      offer(dragonfly_with_detours(fabric_, shape_, options_), "weave", "local, global, local, with detours");
  }

  void try_trunks() {
    Servers hosts;
    for (EndpointId host : fabric_.hosts()) hosts.push_back({host});
    if (hosts.empty() || bound_ == 0) return;
    RankedDraft trunks =
        rank_and_mend_tree(fabric_, shape_, routed_by_trunks(fabric_, shape_, hosts, budget_), options_.seed);
    lower_peak(fabric_, trunks.order, trunks.draft);
    offer(std::move(trunks), "weave", "each host's routes start from one trunk");
  }

  void try_grid() {
    if (ecube_budget(shape_).second == 1 && try_rule(route_ecube)) return;
    const auto lanes = std::min(lanes_, std::max(4U, static_cast<unsigned>(shape_.dimensions.size()) + 1));
    offer(in_grid_order(fabric_, shape_, lanes, promising_roots(fabric_, Random(options_.seed)).front(), options_),
          "weave", "dimension order, with lanes that ignore the SL",
          lanes > 1 && options_.demand.servers.size() > 1 && shape_.faults() == 0 ? worth_of_grid_order : 1);
  }

  // From the most lanes down, for as long as fewer could do. Returns a guess at the peak on one lane.
  float try_shortest_paths() {
    const char* method = "balanced shortest paths, made safe";
    Draft unhindered = balanced_within(fabric_, shortest_choices(fabric_), budget_, options_.demand,
                                       lanes_ == 1 ? 8 : budget_.passes(steps::estimating, 3, 8));
    // Lowering the peak afterwards gains about this much.
    float guess = 0.95F * unhindered.traffic.peak_strain();
    if (!could_win(guess, 1)) return guess;
    const EscapeTrees escapes = general_escape_trees(fabric_, options_.seed);
    bool forbids_little = lanes_ == 1;
    const TurnOrder single = lanes_ == 1 ? TurnOrder{} : first_order_of(fabric_, unhindered, escapes, forbids_little);
    const auto attempt = [&](const LanePlan& plan, const EscapeTrees& trees) {
      Attempt made = make_safe(fabric_, plan, unhindered, trees, options_.seed, score_ / (1 - hope_));
      return made.draft ? offer(std::move(made).made(), "weave", method) : INFINITY;
    };
    const float first = forbids_little ? attempt(one_lane(fabric_), escapes) : INFINITY;
    if (forbids_little) guess = std::max(guess, 0.97F * first);
    if (lanes_ == 1 || (forbids_little && !could_win(guess, 2))) return first;
    const std::optional<Shape> dragonfly = shape_.kind == ShapeKind::dragonfly ? std::optional(shape_) : std::nullopt;
    for (unsigned lanes = lanes_; lanes > 1; lanes = std::min(lanes - 1, 4U)) {
      if (!could_win(guess, lanes)) break;
      guess = attempt(deal_lanes(fabric_, single, dragonfly, lanes),
                      dragonfly ? dragonfly_escape_trees(fabric_, *dragonfly, options_.seed) : escapes);
    }
    return forbids_little ? first : could_win(guess, 1) ? attempt(one_lane(fabric_), escapes) : guess;
  }

  const Fabric& fabric_;
  EngineOptions options_;
  Shape shape_;
  Budget budget_;
  float hope_;  // by what share a candidate may come out better than its guess
  unsigned lanes_;
  bool tries_other_engines_;
  float bound_ = 0;

  // The best so far. A rule's has no ranks.
  float score_ = INFINITY;
  std::optional<RankedDraft> ranked_;
  Routing by_rule_;
  std::string engine_ = "weave";
  std::string method_;
};

}  // namespace

Chosen route_automatically(const Fabric& fabric, const EngineOptions& options) {
  return Search(fabric, options, true).run();
}

Routing route_weave(const Fabric& fabric, const EngineOptions& options) {
  return Search(fabric, options, false).run().routing;
}

}  // namespace weft
