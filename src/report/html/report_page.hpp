#pragma once

#include "report/text/text_layout.hpp"

namespace weft {

// Green only if there is nothing to do or to doubt.
enum class Mood : std::uint8_t { good, warn, bad };

// The page's script makes the figures and tables from `json`, which is what the command prints with --json.
struct ReportPage {
  std::string headline;
  Mood mood;
  std::string json;
  Facts facts{};
  std::vector<std::string> warnings{};
  std::string charts{};  // as HTML, like the next
  std::string picture{};
};

std::string to_html(const ReportPage& page);

}  // namespace weft
