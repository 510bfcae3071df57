// A file that states each switch's group or coordinates, for cabling that is ambiguous; see docs/formats.md.

#include "formats/fabric/site_files.hpp"

#include <fmt/core.h>

#include <map>

#include <weft/text.hpp>
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

using SwitchesByName = std::multimap<std::string_view, SwitchId>;

SwitchId read_switch(const LineReader& reader, Scanner& line, const Fabric& fabric, const SwitchesByName& by_name) {
  if (line.rest().starts_with("0x")) return find_switch(fabric, line.integer<Guid>(16).value_or(0));
  const auto quoted = line.enclosed('"', '"');
  const std::string_view name = quoted ? *quoted : line.word();
  if (by_name.count(name) > 1) reader.fail(fmt::format("several switches are called {}: give the GUID", excerpt(name)));
  return by_name.contains(name) ? by_name.find(name)->second : no_id<SwitchId>;
}

std::vector<std::uint32_t> read_place(const LineReader& reader, Scanner& line, const StatedPlaces& stated) {
  std::vector<std::uint32_t> place;
  for (; const auto number = line.integer<std::uint16_t>(); line.take(",")) place.push_back(*number);
  const bool fits = stated.width == 0 ? !place.empty() && place.size() <= 4 : place.size() == stated.width;
  if (!fits || !(line.done() || line.take("#"))) {
    reader.fail(fmt::format("expected a switch's GUID or name, then {} from 0 to 65535",
                            stated.width == 0 ? "1 to 4 numbers" : counted(stated.width, "number")));
  }
  return place;
}

// A grid is held as an array of all its places.
void require_compact(const LineReader& reader, const StatedPlaces& stated) {
  double cells = 1;
  for (std::size_t d = 0; d < stated.width; ++d) {
    std::uint32_t highest = 0;
    for (const auto& place : stated.places) highest = std::max(highest, place[d]);
    cells *= highest + 1;
  }
  if (cells > 4.0 * static_cast<double>(stated.places.size()))
    reader.fail("these coordinates leave most of the grid empty: count from 0, without gaps");
}

}  // namespace

StatedPlaces read_shape_file(LineReader& reader, const Fabric& fabric) {
  SwitchesByName by_name;
  for (SwitchId at : fabric.switches.ids()) by_name.emplace(fabric.node(at).name, at);
  StatedPlaces stated;
  std::map<std::vector<std::uint32_t>, std::size_t> lines;
  while (reader.next()) {
    Scanner line(reader.line());
    if (line.done() || line.take("#")) continue;
    if (stated.places.empty()) {
      stated.are_groups = line.take("groups");
      if (!stated.are_groups && !line.take("coordinates")) reader.fail("expected 'groups' or 'coordinates' first");
      stated.width = stated.are_groups ? 1 : 0;
      stated.places.resize(fabric.switches.size());
      continue;
    }
    const SwitchId at = read_switch(reader, line, fabric, by_name);
    const std::vector<std::uint32_t> place = read_place(reader, line, stated);
    stated.width = place.size();
    if (at == no_id<SwitchId>) continue;
    if (!stated.places[at].empty()) reader.fail(fmt::format("switch {} is listed twice", describe(fabric, at)));
    if (const auto [earlier, fresh] = lines.emplace(place, reader.number()); !fresh && !stated.are_groups) {
      reader.fail(fmt::format("line {} has these coordinates too", earlier->second));
    }
    stated.places[at] = place;
  }
  for (SwitchId at : fabric.switches.ids()) {
    if (stated.places.empty() || stated.places[at].empty())
      reader.fail(fmt::format("there is no line for switch {}", describe(fabric, at)));
  }
  if (!stated.are_groups) require_compact(reader, stated);
  return stated;
}

}  // namespace weft
