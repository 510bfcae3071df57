#pragma once

#include <string>

#include "pipelines/compare.hpp"
#include "report/text/text_layout.hpp"

namespace weft {

// The lowest max_load among those proven safe on no assumption; null if there is none.
const Contender* best_contender(const Comparison& comparison);

Table comparison_table(const Comparison& comparison);
std::string comparison_text(const Comparison& comparison);
std::string comparison_json(const Comparison& comparison);

}  // namespace weft
