#pragma once

#include "pipelines/cutover.hpp"

namespace weft {

// "in 3 stages; no mix of consecutive ones can loop; no pair is dropped".
std::string update_summary(const UpdateVerdict& verdict);

std::string update_text(const Cutover& cutover);
std::string update_json(const Cutover& cutover);

}  // namespace weft
