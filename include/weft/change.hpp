#pragma once

// From the routing that a fabric holds to the next: after a failure, for a drain, or from one saved routing to another.

#include <functional>

#include <weft/pipelines.hpp>
#include <weft/update.hpp>

namespace weft {

// The last goal, and the fabric that it was made for.
struct Held {
  const Fabric& fabric;
  const Routing& routing;
  const Proven<Stage>* stage = nullptr;  // what the switches hold, if they may still be on their way to it
  bool is_off_plan = false;              // no plan leads on from that stage
};

// All that a site asks of its next routing.
struct Site {
  RouteRequest request{};
  Keep keep = Keep::entries;
  bool adds_groups = false;           // adaptive ones. No plan leads to those
  bool needs_plan = true;             // the goal is the same without, and comes sooner
  std::vector<ChannelId> inactive{};  // as for `plan_update`
  bool cannot_wait = false;           // if the way after a loss is hard to find, its first stage will do for now
};

struct Next {
  CheckedRouting goal;
  // Nothing unless the goal is fit to install and the held tables are known. Nothing too if a stage is held and the
  // goal stays as it is, since the plan under way then still holds.
  std::optional<Update> plan{};
  bool is_cut_short = false;  // the plan has only a first stage
};

// The one way in which `route`, `whatif`, `sim --fail` and the plugin get a routing. Of several repairs it takes one
// that is quick to reach. Throws Refusal if the engine does not fit.
Next next(const std::optional<Held>& held, const Fabric& fabric, Site site = {});

// The site that has this routing repaired as it is: with its drains and groups, and under its engine if `auto` would
// replace that.
Site site_to_keep(const Fabric& fabric, const Routing& routing, RouteRequest request = {});

// Cables and switches that fail together.
using Failure = std::vector<SwitchPort>;

// Throws Refusal if no switch is left.
Fabric fabric_without(const Fabric& fabric, const Failure& failure);

struct WhatIfRequest {
  std::vector<std::string> failing{};  // together, each as `NAME[:PORT]`
  bool each_link = false;              // also if nothing else is asked for
  bool each_switch = false;
  RouteRequest route{};
  // Unless these are set, the source's routing keeps its own.
  bool has_engine = false;
  bool has_vls = false;
};

struct Consequence {
  Failure failure;
  std::uint64_t hosts_cut_off = 0;  // gone, or no longer in the piece with the most hosts
  Change change{};
  double bandwidth_lost = 0;  // a share of the hosts' total permutation bandwidth
  std::uint64_t max_load = 0;
  bool passes = false;
  bool transition_safe = false;
  std::string refusal{};
  double harm = 0;                    // the share of its permutation bandwidth that the average remaining host loses
  std::vector<EndpointId> cut_off{};  // in the ids of the whole fabric
  Knowledge knowledge{};              // what `passes` rests on
  std::optional<PlanCost> cost{};     // of the way to the repair
  std::uint64_t dropped_pairs = 0;    // on that way
};

struct WhatIf {
  Assessment whole;
  Verdict source_verdict;  // these two are those of `whole`, unless Weft had to replace the routing that it was given
  Loads source_loads;
  Site site;
  std::vector<Consequence> worst_first{};
};

// Re-routes after each failure in turn. A source without tables is routed first. So is one whose routing Weft cannot
// repair, so that like is compared with like.
WhatIf try_failures(SavedRouting source, const WhatIfRequest& request, const Progress& progress = nullptr);
// The fabric and its routing after the worst of them. Throws Refusal if none was tried.
Assessment after_the_worst(const WhatIf& whatif);

// All that `update` reports.
struct Cutover {
  Assessment before;
  Assessment after;
  Change change;  // from the old routing to the new
  Update update{};
  std::vector<Change> changes{};  // into each stage
  PlanCost cost{};
  Knowledge knowledge{};  // what the plan rests on. If any of it is unknown, there is no plan

  Standing standing() const;
};

// Throws InputError if the two fabrics share no switch.
Cutover plan_cutover(SavedRouting before, SavedRouting after);

}  // namespace weft
