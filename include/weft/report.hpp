#pragma once

// Results as the commands show them: as text, as JSON, and as one web page that needs no network.

#include <string>

#include <weft/pipelines.hpp>
#include <weft/sim.hpp>

namespace weft {

std::string fabric_text(const Fabric& fabric, const Shape& shape);
std::string fabric_json(const Fabric& fabric, const Shape& shape);
std::string fabric_page(const Fabric& fabric, const Shape& shape);

std::string routing_text(const Assessment& assessment);
std::string routing_json(const Assessment& assessment);
std::string routing_page(const Assessment& assessment, const Shape& shape);

std::string simulation_text(const Experiment& experiment, const Simulation& simulation);
// `with_limits` adds the shape, the ceiling, and the load that was not steady, as the command does.
std::string simulation_text(const Experiment& experiment, const Simulation& simulation, bool with_limits);
// `every_link` adds the use of each channel and VL; otherwise only the busiest are listed.
std::string simulation_json(const Experiment& experiment, const Simulation& simulation, bool every_link);
std::string simulation_csv(const Experiment& experiment, const Simulation& simulation);
std::string simulation_page(const Experiment& experiment, const Simulation& simulation);

}  // namespace weft
