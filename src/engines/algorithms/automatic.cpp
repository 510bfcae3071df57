// The choice that `auto` makes. Every routing that it returns is reply-safe.

#include "engines/algorithms/algorithms.hpp"

#include <fmt/core.h>

#include <weft/analysis.hpp>

#include <weft/text.hpp>

namespace weft {
namespace {

// A fixed rule repairs with fewer changes, so weave has to beat it clearly. Trying takes too long on larger fabrics.
Chosen better_of_two(const Fabric& fabric, const EngineOptions& options, Chosen by_rule) {
  if (!is_small(fabric)) return by_rule;
  const auto peak_of = [&](const Routing& routing) { return traffic_of(fabric, routing.tables).peak_strain(); };
  const float to_beat = sparing_share * peak_of(by_rule.routing);
  if (to_beat <= static_cast<float>(shortest_paths(fabric).load_bound)) return by_rule;
  Routing balanced = route_weave_sparingly(fabric, options, sparing_share);
  if (peak_of(balanced) >= to_beat) return by_rule;
  return {std::move(balanced),
          fmt::format("{}, on which it cuts {}'s max_load by over 10%", by_rule.reason, by_rule.routing.engine)};
}

}  // namespace

Chosen route_automatically(const Fabric& fabric, EngineOptions options) {
  if (!options.shape) options.shape = recognise(fabric);
  const Shape& shape = *options.shape;
  const std::string_view kind = to_string(shape.kind);
  std::string situation = fmt::format("the shape is {}", kind);
  if (shape.kind == ShapeKind::dragonfly || shape.is_grid()) {
    const auto [vls, sls] = shape.is_grid() ? ecube_budget(shape) : std::pair(2U, 1U);
    if (shape.faults() > 0) {
      situation = fmt::format("a {} with {} missing or misplaced", kind, counted(shape.faults(), "cable"));
    } else if (!fabric.hop_weights.empty()) {
      situation = fmt::format("a {} with hop weights", kind);
    } else if (options.demand.is_known()) {
      situation = fmt::format("known traffic on a {} needs a choice of routes", kind);
    } else if (sls > 1) {
      situation = "a torus, on which ecube would need applications to choose SLs";
    } else if (vls <= options.vls) {
      return better_of_two(
          fabric, options,
          {(shape.is_grid() ? route_ecube : route_dla)(fabric, options), fmt::format("an intact {}", kind)});
    } else {
      situation = fmt::format("dla would need {} on this {}", counted(vls, "VL"), kind);
    }
  }
  Routing routing = route_weave_sparingly(fabric, options, sparing_share);
  const bool single = routing.lanes.is_single_lane();
  const char* lanes = options.vls == 1   ? "only one lane is allowed"
                      : single           ? "more lanes would not cut max_load by 10%"
                      : is_small(fabric) ? "these lanes cut max_load by over 10%"
                                         : "by an estimate, these lanes cut max_load by over 10%";
  return {std::move(routing), fmt::format("{}; {}", situation, lanes)};
}

}  // namespace weft
