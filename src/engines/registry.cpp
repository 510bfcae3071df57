// The engines by name, and what each may ask of its options.

#include <fmt/core.h>
#include <array>
#include <weft/engine.hpp>
#include <weft/text.hpp>

#include "engines/algorithms/algorithms.hpp"
#include "topology/recognise/readings.hpp"

namespace weft {

std::span<const Engine> engines() {
  constexpr EngineTraits one_lane{.sets_lanes = false, .sets_sls = false};
  static constexpr std::array registry{
      Engine{"weave", "any fabric, whole or damaged, on 1 to 8 VLs and 1 SL", route_weave, {.sets_sls = false}},
      Engine{"dla", "dragonflies, on 2 VLs and 1 SL", route_dla, dla_traits},
      Engine{"d3r", "dragonflies, on 2 VLs and 2 SLs; not reply-safe", route_d3r, d3r_traits},
      Engine{"d3r3", "dragonflies, on 3 VLs and 3 SLs; not reply-safe", route_d3r3, d3r_traits},
      Engine{"ecube", "tori and meshes in dimension order, on 2 VLs and up to 16 SLs", route_ecube, ecube_traits},
      Engine{"updown", "any fabric by up*/down*, on 1 VL", route_updown, one_lane},
      Engine{"flexible", "any fabric by up*/down* with its bans moved, on 1 VL", route_flexible, one_lane},
      Engine{"minhop",
             "shortest paths; a baseline that may deadlock",
             route_minhop,
             {.may_loop = true, .sets_lanes = false, .sets_sls = false}},
  };
  return registry;
}

EngineTraits traits_of(std::string_view engine) {
  for (const Engine& each : engines()) {
    if (each.name == engine) return each.traits;
  }
  return {};
}

std::optional<Shape> dragonfly_of(const Fabric& fabric, const EngineOptions& options) {
  if (options.shape && options.shape->kind == ShapeKind::dragonfly) return options.shape;
  return options.readings ? options.readings->dragonfly(fabric) : recognise_dragonfly(fabric);
}

std::optional<Shape> grid_of(const Fabric& fabric, const EngineOptions& options) {
  if (options.shape && options.shape->is_grid()) return options.shape;
  return options.readings ? options.readings->grid(fabric) : recognise_grid(fabric);
}

void refuse_shape(const Fabric& fabric, std::string_view engine, std::string_view wanted) {
  throw Refusal(fmt::format("{} needs a {}, and the shape of this fabric is {}. The engine weave routes any fabric",
                            engine, wanted, to_string(recognise(fabric).kind)));
}

void require_budget(const EngineOptions& options, std::string_view engine, unsigned vls, unsigned sls,
                    std::string_view instead) {
  if (vls <= options.vls && sls <= options.sls) return;
  throw Refusal(fmt::format("{} needs {} and {} here, and may use only {} and {}. The engine {} fits that budget",
                            engine, counted(vls, "VL"), counted(sls, "SL"), counted(options.vls, "VL"),
                            counted(options.sls, "SL"), instead));
}

}  // namespace weft
