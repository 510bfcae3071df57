#pragma once

#include <weft/report.hpp>

#include "sim/sweep/study.hpp"
#include "sim/sweep/summary.hpp"

namespace weft {

Document study_document(const Study& study, const std::vector<Panel>& panels, const Json& rows);
// The throughput curves of every panel.
std::string study_svg(const std::vector<Panel>& panels);

}  // namespace weft
