#include <fmt/core.h>

#include <weft/engine.hpp>
#include <weft/error.hpp>

#include <weft/text.hpp>
#include "topology/recognise/readings.hpp"

namespace weft {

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
