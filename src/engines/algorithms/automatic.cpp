#include "engines/algorithms/automatic.hpp"

#include <fmt/core.h>

#include "engines/algorithms/dragonfly_engines.hpp"
#include "engines/algorithms/ecube.hpp"
#include "engines/algorithms/weave.hpp"
#include "support/text.hpp"

namespace weft {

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
    } else if (vls <= options.vls && sls <= options.sls) {
      return {(shape.is_grid() ? route_ecube : route_dla)(fabric, options), fmt::format("an intact {}", kind)};
    } else {
      situation = fmt::format("{} would need {} and {} on this {}", shape.is_grid() ? "ecube" : "dla",
                              counted(vls, "VL"), counted(sls, "SL"), kind);
    }
  }
  Routing routing = route_weave_sparingly(fabric, options, sparing_share);
  const bool single = routing.lanes.is_single_lane();
  const char* lanes = options.vls == 1 ? "only one lane is allowed"
                      : single         ? "more lanes would not cut max_load by 10%"
                                       : "these lanes cut max_load by over 10%";
  return {std::move(routing), fmt::format("{}; {}", situation, lanes)};
}

}  // namespace weft
