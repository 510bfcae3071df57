#pragma once

// Text from users and for them: numbers, names and settings.

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <weft/error.hpp>

namespace weft {

std::string_view trim(std::string_view text);
std::string in_lower_case(std::string_view text);
// Only the letters and digits, in lower case, so that "Start Port" and "#start_port" are one heading.
std::string letters_of(std::string_view text);
// Spreadsheets and data frames write whole numbers as 4.0. Any other text stays as it is.
std::string_view without_fraction(std::string_view text);

// The trimmed pieces between separators. An empty text has no pieces.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(const std::vector<std::string>& items, std::string_view separator = ", ");

// Appends the text unless it is there already.
void add_once(std::vector<std::string>& texts, const std::string& text);

// Control characters become spaces, so that no name can move a terminal's cursor or start a line in a file.
std::string printable(std::string_view text);

// A short, printable, quoted copy of some input, for a message.
std::string excerpt(std::string_view text);

// 1234567 as "1,234,567".
std::string grouped(std::uint64_t number);

// "1 switch", "1,200 switches". The plural is the singular with an s unless given.
std::string counted(std::uint64_t number, std::string_view singular, std::string_view plural = {});

// The letters to add, drop or change to make one the other.
std::size_t edit_distance(std::string_view a, std::string_view b);

// "unknown engine 'weve'; did you mean 'weave'? Choose from: ...".
std::string unknown_choice(std::string_view what, std::string_view given, const std::vector<std::string>& choices);

// The whole text as a number, or nothing if it is not one or does not fit.
template <class Integer>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
  Integer value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// The same in decimal, also as 4.0, or in hexadecimal after 0x.
std::optional<std::uint64_t> parse_number(std::string_view text);

// The whole text as a finite number.
std::optional<double> parse_real(std::string_view text);

// The `name` of each entry of a registry.
template <class Entries>
std::vector<std::string> names_of(const Entries& entries) {
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const auto& entry : entries) names.emplace_back(entry.name);
  return names;
}

// 16 hexadecimal digits that tell texts apart (FNV-1a). Stored in files, so it must not change.
std::string digest(std::string_view bytes);

// These throw InputError, naming `key`, unless the text is a value within the bounds.
std::uint64_t whole_number(std::string_view key, std::string_view text, std::uint64_t lowest, std::uint64_t highest);
double real_number(std::string_view key, std::string_view text, double lowest, double highest);
bool yes_or_no(std::string_view key, std::string_view text);
// The position of the text among the choices.
std::size_t one_of(std::string_view key, std::string_view text, const std::vector<std::string>& choices);

// One table of these serves flags, `key=value` options, files and help alike.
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

// One `key = value`, and where it was given, for messages.
struct Assignment {
  std::string key;
  std::string value;
  std::string place;
};
Assignment parse_assignment(std::string_view text, const std::string& place);

}  // namespace weft
