#include "formats/fabric/cable_columns.hpp"

#include <algorithm>

#include <weft/text.hpp>

namespace weft {
namespace {

// What stands around the word: "start" and "" for StartPort, "" and "2" for Port 2.
struct Affixes {
  std::string before;
  std::string after;

  std::string around(std::string_view word) const { return before + std::string(word) + after; }
};

std::optional<Affixes> port_affixes(std::string_view heading) {
  constexpr std::size_t longest = 24;
  constexpr std::array other_words{"ex", "im", "re", "sup", "trans"};
  const std::size_t at = heading.find("port");
  if (at == std::string_view::npos || heading.size() > longest ||
      std::ranges::count(other_words, heading.substr(0, at)) > 0)
    return std::nullopt;
  std::string_view after = heading.substr(at + 4);
  for (const std::string_view word : {"number", "num", "name", "no", "id"}) {
    if (after.starts_with(word)) after.remove_prefix(word.size());
  }
  if (after.size() > 1 || after == "s") return std::nullopt;
  return Affixes{std::string(heading.substr(0, at)), std::string(after)};
}

// The nearest to the left of the port that is named like it, else any that is, else simply the one before.
CableColumns::Column name_column(const CsvHeader& header, std::size_t port, const Affixes& affixes) {
  const auto names_it = [&](std::size_t column) {
    const std::string_view heading = header.name(column).substr(header.name(column).starts_with("fields") ? 6 : 0);
    constexpr std::array nouns{"device", "name", "node", "switch", "host", "hostname", "devicename", "nodename", ""};
    return !heading.empty() &&
           std::ranges::any_of(nouns, [&](const char* noun) { return heading == affixes.around(noun); });
  };
  for (std::size_t back = 1; back < header.size(); ++back) {
    if (const std::size_t column = (port + header.size() - back) % header.size(); names_it(column)) return column;
  }
  // A row of cables may say "Port 1" too.
  const bool is_numbered = affixes.after.find_first_of("0123456789") != std::string::npos;
  return port == 0 || is_numbered ? std::nullopt : CableColumns::Column(port - 1);
}

bool is_place_heading(std::string_view heading) {
  constexpr std::array words{"rack", "cabinet", "location"};
  return heading == "row" || is_height_heading(heading) ||
         std::ranges::any_of(words, [&](const char* word) { return heading.find(word) != std::string_view::npos; });
}

// A column of places belongs to the end that its heading names. Otherwise it stands with that end's other columns.
void add_places(const std::array<Affixes, 2>& affixes, CableColumns& columns) {
  const CsvHeader& header = columns.header;
  const std::size_t near = columns.ends[0].name.value_or(0), far = columns.ends[1].name.value_or(0);
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::string_view heading = header.name(column);
    if (!is_place_heading(heading)) continue;
    const auto names = [&](const Affixes& side) {
      return !side.around("").empty() && heading.starts_with(side.before) && heading.ends_with(side.after);
    };
    const auto is_like_it = [&](std::size_t other) { return header.name(other) == heading; };
    const bool leads_the_far_end = column > near && std::ranges::any_of(columns.ends[0].places, is_like_it);
    const bool is_far = names(affixes[0]) != names(affixes[1]) ? names(affixes[1]) : column > far || leads_the_far_end;
    columns.ends.at(is_far ? 1 : 0).places.push_back(column);
  }
}

}  // namespace

bool is_height_heading(std::string_view heading) {
  constexpr std::array words{"height", "unit", "position", "place", "elevation", "racku"};
  return heading == "u" || heading == "ru" ||
         std::ranges::any_of(words, [&](const char* word) { return heading.ends_with(word); });
}

std::optional<CableColumns> cable_columns(std::string_view line) {
  if (line.find_first_of(",;\t") == std::string_view::npos || line.find_first_of("[]{}=") != std::string_view::npos ||
      in_lower_case(line).find("port") == std::string::npos)
    return std::nullopt;
  CableColumns columns{CsvHeader(line)};
  const CsvHeader& header = columns.header;
  std::array<Affixes, 2> affixes;
  std::size_t found = 0;
  for (std::size_t column = 0; column < header.size() && found < 2; ++column) {
    const std::optional<Affixes> own = port_affixes(header.name(column));
    const CableColumns::Column name = own ? name_column(header, column, *own) : std::nullopt;
    if (!own || !name || name == columns.ends[0].port || name == columns.ends[0].name) continue;
    affixes.at(found) = *own;
    columns.ends.at(found++) = {name, column};
  }
  if (found < 2) return std::nullopt;
  using End = CableColumns::End;
  for (const auto& [word, member] : {std::pair("label", &End::label),
                                     {"type", &End::type},
                                     {"guid", &End::guid},
                                     {"portguid", &End::port_guid},
                                     {"lid", &End::lid},
                                     {"lmc", &End::lmc},
                                     {"ports", &End::ports}}) {
    // One column alone is about the cable.
    const CableColumns::Column near = header.find(affixes[0].around(word)), far = header.find(affixes[1].around(word));
    if (near && far && near != far) std::tie(columns.ends[0].*member, columns.ends[1].*member) = std::pair(near, far);
  }
  add_places(affixes, columns);
  columns.speed = header.find("speed");
  return columns;
}

}  // namespace weft
