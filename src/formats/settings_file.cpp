#include "formats/settings_file.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace weft {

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
    assignments.push_back(parse_assignment(line.substr(0, std::min(line.find(" #"), line.find("\t#"))),
                                           fmt::format("{}:{}", reader.name(), reader.number())));
  }
  return assignments;
}

}  // namespace weft
