#pragma once

#include <weft/report.hpp>

#include "pipelines/simulation.hpp"
#include "report/text/text_layout.hpp"

namespace weft {

std::string_view to_string(sim::State state);
// What a reader must know about the routing: an oracle, unproven, reconstructed, or impossible on standard hardware.
std::vector<std::string> routing_labels(const Experiment& experiment);

Facts simulation_facts(const Experiment& experiment, const Simulation& simulation, bool with_limits = true);
Table simulation_table(const Experiment& experiment, const Simulation& simulation);

}  // namespace weft
