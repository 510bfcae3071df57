#pragma once

// Named values that users give as text. One table serves flags, `key=value` options, files and help alike.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <weft/error.hpp>

#include "support/text.hpp"

namespace weft {

// These throw InputError, naming `key`, unless the text is a value within the bounds.
std::uint64_t whole_number(std::string_view key, std::string_view text, std::uint64_t lowest, std::uint64_t highest);
double real_number(std::string_view key, std::string_view text, double lowest, double highest);
bool yes_or_no(std::string_view key, std::string_view text);
// The position of the text among the choices.
std::size_t one_of(std::string_view key, std::string_view text, const std::vector<std::string>& choices);

template <class Target>
struct Setting {
  std::string_view name;
  std::string_view value_name;  // empty for a yes or no
  std::string_view help;
  void (*apply)(Target&, std::string_view key, std::string_view text);
};

// The entry of a registry with this name. Throws InputError, with the choices, if there is none.
template <class Entries>
const auto& find_named(const Entries& entries, std::string_view what, std::string_view name) {
  for (const auto& entry : entries) {
    if (entry.name == name) return entry;
  }
  throw InputError(unknown_choice(what, name, names_of(entries)));
}

}  // namespace weft
