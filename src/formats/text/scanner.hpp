#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace weft {

// Takes tokens off the front of a line. Blanks before a token never matter, and a failed take consumes no token.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::string_view rest() {
    while (!rest_.empty() && (rest_.front() == ' ' || rest_.front() == '\t')) rest_.remove_prefix(1);
    return rest_;
  }

  bool done() { return rest().empty(); }

  bool take(std::string_view literal) {
    if (!rest().starts_with(literal)) return false;
    rest_.remove_prefix(literal.size());
    return true;
  }

  // In base 16 a leading 0x is optional.
  template <class Integer>
  std::optional<Integer> integer(int base = 10) {
    std::string_view digits = rest();
    if (base == 16 && (digits.starts_with("0x") || digits.starts_with("0X"))) digits.remove_prefix(2);
    Integer value{};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
    if (error != std::errc{}) return std::nullopt;
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return value;
  }

  // The text between `open`, which must come next, and the following `close`.
  std::optional<std::string_view> enclosed(char open, char close) {
    const std::size_t end = rest().find(close, 1);
    if (!rest_.starts_with(open) || end == std::string_view::npos) return std::nullopt;
    const std::string_view inside = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return inside;
  }

  // Up to the next blank; empty at the end of the line.
  std::string_view word() {
    const std::string_view taken = rest().substr(0, rest_.find_first_of(" \t"));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // Moves past the next occurrence of `literal`, if there is one.
  bool skip_past(std::string_view literal) {
    const std::size_t found = rest_.find(literal);
    if (found != std::string_view::npos) rest_.remove_prefix(found + literal.size());
    return found != std::string_view::npos;
  }

 private:
  std::string_view rest_;
};

}  // namespace weft
