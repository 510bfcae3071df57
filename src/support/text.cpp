#include <weft/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

namespace weft {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string in_lower_case(std::string_view text) {
  std::string lower;
  for (char letter : text) lower += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string letters_of(std::string_view text) {
  std::string letters = in_lower_case(text);
  std::erase_if(letters, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return letters;
}

std::string_view without_fraction(std::string_view text) {
  const std::size_t point = text.find_first_not_of("0123456789");
  const bool is_whole = point != 0 && point + 1 < text.size() && point != std::string_view::npos &&
                        text[point] == '.' && text.find_first_not_of('0', point + 1) == std::string_view::npos;
  return is_whole ? text.substr(0, point) : text;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.size(), text.find(separator, start));
    pieces.push_back(trim(text.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

std::string join(const std::vector<std::string>& items, std::string_view separator) {
  std::string joined;
  for (const std::string& item : items) joined.append(&item == items.data() ? "" : separator).append(item);
  return joined;
}

void add_once(std::vector<std::string>& texts, const std::string& text) {
  if (std::ranges::count(texts, text) == 0) texts.push_back(text);
}

std::string printable(std::string_view text) {
  std::string result;
  for (char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool c1_control = byte >= 0x80 && byte < 0xa0 && result.ends_with('\xc2');
    if (c1_control) result.pop_back();
    result += byte < 0x20 || byte == 0x7f || c1_control ? ' ' : letter;
  }
  return result;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  return fmt::format("'{}{}'", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

std::string grouped(std::uint64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string counted(std::uint64_t number, std::string_view singular, std::string_view plural) {
  if (number != 1 && !plural.empty()) return fmt::format("{} {}", grouped(number), plural);
  return fmt::format("{} {}{}", grouped(number), singular, number == 1 ? "" : "s");
}

std::string unknown_choice(std::string_view what, std::string_view given, const std::vector<std::string>& choices) {
  const std::string& nearest = *std::min_element(choices.begin(), choices.end(), [&](const auto& a, const auto& b) {
    return edit_distance(given, a) < edit_distance(given, b);
  });
  const bool close = edit_distance(given, nearest) <= std::max<std::size_t>(1, nearest.size() / 2);
  return fmt::format("unknown {} {}{} Choose from: {}", what, excerpt(given),
                     close ? fmt::format("; did you mean '{}'?", nearest) : ".", join(choices));
}

std::optional<double> parse_real(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string digest(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
  return fmt::format("{:016x}", hash);
}

std::optional<std::uint64_t> parse_number(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  return parse_integer<std::uint64_t>(is_hex ? text.substr(2) : without_fraction(text), is_hex ? 16 : 10);
}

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
