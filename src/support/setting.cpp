#include "support/setting.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace weft {

std::uint64_t whole_number(std::string_view key, std::string_view text, std::uint64_t lowest, std::uint64_t highest) {
  const auto value = parse_integer<std::uint64_t>(text);
  if (value && lowest <= *value && *value <= highest) return *value;
  throw InputError(fmt::format("{} must be a whole number from {} to {}, not {}", key, lowest, highest, excerpt(text)));
}

double real_number(std::string_view key, std::string_view text, double lowest, double highest) {
  const auto value = parse_real(text);
  if (value && lowest <= *value && *value <= highest) return *value;
  throw InputError(fmt::format("{} must be a number from {} to {}, not {}", key, lowest, highest, excerpt(text)));
}

bool yes_or_no(std::string_view key, std::string_view text) {
  return one_of(key, text, {"no", "yes", "false", "true", "0", "1"}) % 2 == 1;
}

std::size_t one_of(std::string_view key, std::string_view text, const std::vector<std::string>& choices) {
  const auto found = std::find(choices.begin(), choices.end(), text);
  if (found == choices.end()) throw InputError(unknown_choice(key, text, choices));
  return static_cast<std::size_t>(found - choices.begin());
}

}  // namespace weft
