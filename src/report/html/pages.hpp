#pragma once

#include <weft/pipelines.hpp>
#include <weft/report.hpp>

#include "pipelines/compare.hpp"
#include "pipelines/simulation.hpp"
#include "pipelines/whatif.hpp"

namespace weft {

// One offline page for each command: the verdict first, then the fabric drawn by its shape.
std::string comparison_page(const Comparison& comparison, const Shape& shape);
std::string whatif_page(const WhatIf& whatif, const Shape& shape);

struct Cutover;
struct Diagnosis;
std::string fabric_page(const Fabric& fabric, const Shape& shape, const Roles& roles);
std::string diagnosis_page(const Diagnosis& diagnosis);
std::string cutover_page(const Assessment& before, const Assessment& after, const Diagnosis& cabling);
std::string update_page(const Cutover& cutover);

}  // namespace weft
