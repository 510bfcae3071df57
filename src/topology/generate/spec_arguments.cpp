#include "topology/generate/topologies.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <weft/text.hpp>

namespace weft {

SpecArguments::SpecArguments(std::string_view spec) : spec_(spec) {
  for (std::string_view item : split(spec.substr(spec.find(':') + 1), ',')) {
    const std::size_t equals = item.find('=');
    const bool keyed = equals != std::string_view::npos;
    if (!keyed && !given_.empty()) fail(fmt::format("expected key=value, found {}", excerpt(item)));
    const std::string_view key = keyed ? trim(item.substr(0, equals)) : "";
    for (const auto& earlier : given_) {
      if (earlier.first == key) fail(fmt::format("{} is given twice", excerpt(key)));
    }
    given_.emplace_back(key, keyed ? trim(item.substr(equals + 1)) : item);
  }
}

std::optional<std::string_view> SpecArguments::text(std::string_view key) {
  asked_.emplace_back(key);
  for (const auto& [name, value] : given_) {
    if (name == key) return value;
  }
  return std::nullopt;
}

std::uint32_t SpecArguments::number(std::string_view key, std::uint32_t lowest, std::uint32_t highest,
                                    std::optional<std::uint32_t> fallback) {
  const auto given = text(key);
  if (!given && !fallback) fail(fmt::format("{}= is missing", key));
  if (!given) return *fallback;
  const auto value = parse_integer<std::uint32_t>(*given);
  if (!value || *value < lowest || *value > highest) {
    fail(fmt::format("{} must be a whole number from {} to {}, not {}", key, lowest, highest, excerpt(*given)));
  }
  return *value;
}

std::size_t SpecArguments::choice(std::string_view key, const std::vector<std::string>& choices) {
  const std::string_view given = text(key).value_or(choices.front());
  const auto found = std::find(choices.begin(), choices.end(), given);
  if (found == choices.end()) fail(unknown_choice(key, given, choices));
  return static_cast<std::size_t>(found - choices.begin());
}

std::vector<std::uint32_t> SpecArguments::sizes() {
  sizes_asked_ = true;
  if (given_.empty() || !given_.front().first.empty()) fail("the sizes come first, as in 8x8");
  std::vector<std::uint32_t> sizes;
  for (std::string_view item : split(given_.front().second, 'x')) {
    const auto size = parse_integer<std::uint16_t>(item);
    if (!size || *size < 2) fail(fmt::format("each size must be from 2 to 65535, not {}", excerpt(item)));
    sizes.push_back(*size);
  }
  if (sizes.empty() || sizes.size() > 4) fail("there must be 1 to 4 dimensions");
  return sizes;
}

void SpecArguments::reject_others() const {
  for (const auto& [key, value] : given_) {
    if (key.empty() && !sizes_asked_) fail(fmt::format("expected key=value, found {}", excerpt(value)));
    if (!key.empty() && std::find(asked_.begin(), asked_.end(), key) == asked_.end()) {
      fail(unknown_choice("key", key, asked_));
    }
  }
}

void SpecArguments::fail(std::string_view cause) const {
  throw InputError(fmt::format("spec {}: {}", excerpt(spec_), cause));
}

}  // namespace weft
