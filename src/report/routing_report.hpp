#pragma once

#include <string>

#include "jobs/assessment.hpp"
#include "report/text_layout.hpp"

namespace weft {

Facts routing_facts(const Assessment& assessment);
std::string routing_text(const Assessment& assessment);
std::string routing_json(const Assessment& assessment);

}  // namespace weft
