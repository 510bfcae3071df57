#pragma once

#include <string>

#include "jobs/assessment.hpp"
#include "report/text_layout.hpp"

namespace weft {

Facts routing_facts(const Assessment& assessment);
std::vector<std::string> shared_link_lines(const Assessment& assessment);
std::vector<std::string> lost_flow_lines(const Assessment& assessment);
std::string cutover_text(const Assessment& before, const Assessment& after);
std::string routing_text(const Assessment& assessment);
std::string routing_json(const Assessment& assessment);

}  // namespace weft
