#include "formats/text/line_reader.hpp"

#include <fmt/format.h>

namespace weft {
namespace {

std::string_view without_comment(std::string_view line) {
  const std::string_view key = trim(line.substr(0, line.find('=')));
  const bool is_prose = key == "title" || key == "note";
  const auto is_blank = [&](std::size_t at) { return at >= line.size() || line[at] == ' ' || line[at] == '\t'; };
  bool quoted = false;
  for (std::size_t at = 1; at < line.size(); ++at) {
    if (line[at] == '"') quoted = !quoted && line.find('"', at + 1) != std::string_view::npos;
    if (line[at] == '#' && !quoted && is_blank(at - 1) && (!is_prose || is_blank(at + 1))) return line.substr(0, at);
  }
  return line;
}

}  // namespace

Assignment parse_assignment(std::string_view text, const std::string& place) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos)
    throw InputError(fmt::format("{}: expected key = value, found {}", place, excerpt(text)));
  return {std::string(trim(text.substr(0, equals))), std::string(trim(text.substr(equals + 1))), place};
}

std::vector<Assignment> read_assignments(LineReader& reader) {
  std::vector<Assignment> assignments;
  while (reader.next()) {
    const std::string_view line = reader.line();
    if (line.empty() || line.starts_with('#')) continue;
    assignments.push_back(
        parse_assignment(without_comment(line), fmt::format("{}:{}", reader.name(), reader.number())));
  }
  return assignments;
}

}  // namespace weft
