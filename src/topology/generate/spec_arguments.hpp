#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

// The part of a spec after the colon: `8x8x8,p=2`. Errors quote the whole spec.
class SpecArguments {
 public:
  explicit SpecArguments(std::string_view spec);

  // Required unless it has a fallback.
  std::uint32_t number(std::string_view key, std::uint32_t lowest, std::uint32_t highest,
                       std::optional<std::uint32_t> fallback = std::nullopt);
  std::optional<std::string_view> text(std::string_view key);
  // The position of the value among `choices`; the first is the default.
  std::size_t choice(std::string_view key, const std::vector<std::string>& choices);
  // The leading `8x8x8`.
  std::vector<std::uint32_t> sizes();

  // Call once every key has been asked for: any other key is a mistake.
  void reject_others() const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::string_view spec_;
  std::vector<std::pair<std::string_view, std::string_view>> given_;  // the sizes have an empty key
  std::vector<std::string> asked_;
  bool sizes_asked_ = false;
};

}  // namespace weft
