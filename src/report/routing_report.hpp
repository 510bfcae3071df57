#pragma once

#include <string>

#include "jobs/assessment.hpp"

namespace weft {

std::string routing_text(const Assessment& assessment);
std::string routing_json(const Assessment& assessment);

}  // namespace weft
