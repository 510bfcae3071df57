#pragma once

#include "pipelines/simulation.hpp"
#include "report/json/json_parts.hpp"

namespace weft {

// The parts of a simulation's JSON that a sweep stores for each of its points.
Json parameters_json(const Site& site);
Json ceiling_json(std::optional<sim::Ceiling> ceiling);
Json saturation_json(const Simulation& simulation);
Json figures_json(const Experiment& experiment, const sim::Point& point);

}  // namespace weft
