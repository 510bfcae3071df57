#pragma once

#include "report/json_parts.hpp"
#include "sim/experiments/experiment.hpp"

namespace weft {

// The parts of a simulation's JSON that a sweep stores for each of its points.
Json parameters_json(const Testbed& testbed);
Json ceiling_json(std::optional<sim::Ceiling> ceiling);
Json saturation_json(const Simulation& simulation);
Json figures_json(const Experiment& experiment, const sim::Point& point);

Json simulation_json(const Experiment& experiment, const Simulation& simulation, bool every_link);

std::string_view to_string(sim::State state);
// What a reader must know about the routing: an oracle, unproven, reconstructed, or impossible on standard hardware.
std::vector<std::string> routing_labels(const Experiment& experiment);

}  // namespace weft
