#pragma once

#include "pipelines/preflight.hpp"

namespace weft {

bool is_ready(const std::vector<Finding>& findings);
std::string preflight_text(const std::vector<Finding>& findings);
std::string preflight_json(const std::vector<Finding>& findings);

}  // namespace weft
