#pragma once

#include "pipelines/cutover.hpp"
#include "report/text/text_layout.hpp"

namespace weft {

// "in 3 stages; no mix of consecutive ones can loop; no pair is dropped".
std::string update_summary(const UpdateVerdict& verdict, const Knowledge& knowledge);

std::string update_headline(const Cutover& cutover);
Facts update_facts(const Cutover& cutover);
std::string update_text(const Cutover& cutover);
std::string update_json(const Cutover& cutover);

}  // namespace weft
