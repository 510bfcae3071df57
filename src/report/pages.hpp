#pragma once

#include "jobs/assessment.hpp"
#include "jobs/compare.hpp"
#include "jobs/simulation.hpp"
#include "jobs/whatif.hpp"

namespace weft {

// One offline page for each command: the verdict first, then the fabric drawn by its shape.
std::string fabric_page(const Fabric& fabric, const Shape& shape);
std::string routing_page(const Assessment& assessment, const Shape& shape);
std::string comparison_page(const Comparison& comparison, const Shape& shape);
std::string whatif_page(const WhatIf& whatif, const Shape& shape);
std::string simulation_page(const Experiment& experiment, const Simulation& simulation);

}  // namespace weft
