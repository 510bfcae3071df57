#pragma once

#include "sweep/study.hpp"
#include "sweep/summary.hpp"

namespace weft {

std::string study_text(const Study& study, const std::vector<Panel>& panels);
std::string study_json(const Study& study, const std::vector<Panel>& panels, const Json& rows);
std::string study_html(const Study& study, const std::vector<Panel>& panels);
// The throughput curves of every panel.
std::string study_svg(const std::vector<Panel>& panels);

}  // namespace weft
