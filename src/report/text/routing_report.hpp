#pragma once

#include <string>

#include <weft/pipelines.hpp>
#include <weft/report.hpp>

#include "report/text/text_layout.hpp"

namespace weft {

Facts routing_facts(const Assessment& assessment);
std::vector<std::string> shared_link_lines(const Assessment& assessment);
std::vector<std::string> lost_flow_lines(const Assessment& assessment);
std::string cutover_text(const Assessment& before, const Assessment& after);
Facts cutover_facts(const Assessment& before, const Assessment& after);

}  // namespace weft
