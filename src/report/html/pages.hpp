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

}  // namespace weft
