#include "formats/fabric/name_map.hpp"

#include <fmt/core.h>

#include <weft/formats.hpp>

#include <weft/text.hpp>
#include "formats/text/scanner.hpp"

namespace weft {

std::unordered_map<Guid, std::string> read_name_map(LineReader& reader) {
  constexpr std::size_t most_names = 1'000'000;
  std::unordered_map<Guid, std::string> names;
  while (reader.next()) {
    Scanner line(reader.line());
    if (line.done() || line.take("#")) continue;
    const std::optional<Guid> guid = parse_number(line.word());
    const std::string_view name = line.rest().starts_with('"') ? line.enclosed('"', '"').value_or("")
                                                               : trim(line.rest().substr(0, line.rest().find('#')));
    if (!guid || name.empty()) reader.fail("expected a GUID and a name in quotes");
    if (names.size() == most_names) reader.fail(fmt::format("more than the limit of {} names", grouped(most_names)));
    names[*guid] = printable(name);
  }
  return names;
}

void apply_node_name_map(Fabric& fabric, const std::string& file) {
  LineReader reader = LineReader::open(file);
  const std::unordered_map<Guid, std::string> names = read_name_map(reader);
  for (const Endpoint& end : fabric.endpoints) {
    Node& node = fabric.nodes[end.node];
    // Only its description tells an aggregation node from a host.
    if (end.kind == EndpointKind::aggregation_node) continue;
    for (Guid guid : {end.address.port_guid, node.guid}) {
      if (names.contains(guid)) node.name = names.at(guid);
    }
  }
}

}  // namespace weft
