#pragma once

#include "jobs/simulation.hpp"
#include "report/text_layout.hpp"

namespace weft {

std::string_view to_string(sim::State state);
// What a reader must know about the routing: an oracle, unproven, reconstructed, or impossible on standard hardware.
std::vector<std::string> routing_labels(const Experiment& experiment);

Facts simulation_facts(const Experiment& experiment, const Simulation& simulation);
Table simulation_table(const Experiment& experiment, const Simulation& simulation);
std::string simulation_text(const Experiment& experiment, const Simulation& simulation);

// `every_link` adds the use of each channel and VL; otherwise only the busiest are listed.
std::string simulation_json(const Experiment& experiment, const Simulation& simulation, bool every_link);
std::string simulation_csv(const Experiment& experiment, const Simulation& simulation);

}  // namespace weft
