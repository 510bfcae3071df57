// Deterministic dragonfly routing: local, global, local, with three ways to keep the first and last hop apart.
//
// d3r is our reconstruction of D3R (Maglione-Mathey et al., IEEE TPDS 29(1)) from its abstract. The groups are ordered.
// A route to a later group has SL 0, one to an earlier group SL 1, and VL = SL. Within a lane all global hops move the
// same way along the order, so no cycle closes. d3r3 gives traffic inside a group a third SL and lane. The two
// directions of a pair get different SLs, so neither is reply-safe.
//
// dla, after the same authors' follow-up (arXiv 2502.01214), moves to VL 1 after the global hop, whatever the SL.
//
// Where damage leaves a pair without such a route, each engine keeps its SLs but takes dla's lanes, and the detours
// are made safe as in make_safe.hpp.

#include "engines/algorithms/algorithms.hpp"

#include <algorithm>

namespace weft {
namespace {

Shape require_dragonfly(const Fabric& fabric, const EngineOptions& options, std::string_view engine) {
  std::optional<Shape> shape = dragonfly_of(fabric, options);
  if (!shape) refuse_shape(fabric, engine, "dragonfly");
  return std::move(*shape);
}

Routing with_detours(const Fabric& fabric, const Shape& shape, const EngineOptions& options,
                     const std::string& engine) {
  Routing routing = finish_routing(fabric, engine, dragonfly_with_detours(fabric, shape, options));
  routing.remark = "some pairs have lost their local-global-local route, so " + engine +
                   " takes detours, and changes lane after each global link";
  return routing;
}

// Rooted in the last group.
Backbone backbone_of(const Fabric& fabric, const Shape& shape) {
  return star_tree(fabric, shape,
                   SwitchId{static_cast<std::uint32_t>(std::max_element(shape.group.begin(), shape.group.end()) -
                                                       shape.group.begin())});
}

Routing route_by_group_order(const Fabric& fabric, const EngineOptions& options, const std::string& engine,
                             unsigned lanes) {
  const Shape shape = require_dragonfly(fabric, options, engine);
  require_budget(options, engine, lanes, lanes, options.vls >= 2 ? "dla" : "weave");
  const bool direct = has_direct_routes(fabric, shape);
  Routing routing = direct ? Routing{engine, route_within(fabric, dragonfly_choices(fabric, shape), options.demand)}
                           : with_detours(fabric, shape, options, engine);
  routing.sls = sls_by_switch(fabric, shape.group, [&](std::uint32_t from, std::uint32_t to) {
    return to < from ? 1U : to == from && lanes == 3 ? 2U : 0U;
  });
  if (!direct) return routing;
  routing.backbone = backbone_of(fabric, shape);
  const SlToVl plain = SlToVl::from([&](unsigned sl) { return sl < lanes ? sl : 0; });
  routing.lanes = map_lanes(fabric, [&](ChannelId in, ChannelId) {
    // Multicast has SL 0 even where the backbone leads to an earlier group. No granted unicast route arrives there on
    // SL 0, so that SL is free to move to the lane of its direction.
    SlToVl table = plain;
    if (in != no_id<ChannelId> && shape.is_global(fabric.channels[in]) &&
        routing.backbone[fabric.channels[in].to] == fabric.channels[in].reverse)
      table.set(0, 1);
    return table;
  });
  return routing;
}

}  // namespace

RankedDraft dragonfly_with_detours(const Fabric& fabric, const Shape& shape, const EngineOptions& options) {
  const Budget budget(fabric, options.effort);
  return make_safe(fabric, lanes_after_global_links(fabric, shape),
                   balanced_within(fabric, dragonfly_choices(fabric, shape), budget, options.demand,
                                   budget.passes(steps::estimating, 3, 8)),
                   dragonfly_escape_trees(fabric, shape, options.seed), options.seed)
      .made();
}

Routing route_d3r(const Fabric& fabric, const EngineOptions& options) {
  return route_by_group_order(fabric, options, "d3r", 2);
}

Routing route_d3r3(const Fabric& fabric, const EngineOptions& options) {
  return route_by_group_order(fabric, options, "d3r3", 3);
}

Routing route_dla(const Fabric& fabric, const EngineOptions& options) {
  const Shape shape = require_dragonfly(fabric, options, "dla");
  const LanePlan plan = lanes_after_global_links(fabric, shape);
  require_budget(options, "dla", plan.lanes, 1);
  if (!has_direct_routes(fabric, shape)) return with_detours(fabric, shape, options, "dla");
  return {"dla",
          route_within(fabric, dragonfly_choices(fabric, shape), options.demand),
          {},
          map_lanes(fabric, plan),
          backbone_of(fabric, shape)};
}

bool dragonfly_rule_holds(const Fabric& fabric, const Routing& /*old*/, const EngineOptions& options) {
  const std::optional<Shape> dragonfly = dragonfly_of(fabric, options);
  return dragonfly && has_direct_routes(fabric, *dragonfly);
}

std::optional<IdVector<ChannelId, Vl>> dragonfly_detour_lanes(const Fabric& fabric, const EngineOptions& options) {
  const std::optional<Shape> dragonfly = dragonfly_of(fabric, options);
  if (!dragonfly) return std::nullopt;
  return lanes_after_global_links(fabric, *dragonfly).after;
}

}  // namespace weft
