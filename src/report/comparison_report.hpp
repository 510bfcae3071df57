#pragma once

#include <string>

#include "pipelines/compare.hpp"
#include "report/text/text_layout.hpp"

namespace weft {

Table comparison_table(const Comparison& comparison);
std::string comparison_text(const Comparison& comparison);
std::string comparison_json(const Comparison& comparison);

}  // namespace weft
