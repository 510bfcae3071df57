#include "formats/fabric/host_pairs.hpp"

#include <fmt/format.h>

#include "fabric/names.hpp"
#include "formats/text/scanner.hpp"
#include "formats/text/settings_file.hpp"

namespace weft {

std::vector<std::pair<EndpointId, EndpointId>> read_host_pairs(LineReader& reader, const Fabric& fabric) {
  const HostIndex index(fabric);
  std::vector<std::pair<EndpointId, EndpointId>> pairs;
  while (reader.next()) {
    Scanner line(reader.line());
    if (line.done() || line.take("#")) continue;
    const auto next_host = [&] {
      const auto quoted = line.enclosed('"', '"');
      const std::string_view name = quoted ? *quoted : line.rest().substr(0, line.rest().find_first_of(" \t,"));
      if (name.empty()) reader.fail("expected a source and a destination");
      if (!quoted) line.take(name);
      line.take(",");
      return blaming(fmt::format("{}:{}", reader.name(), reader.number()), [&] { return index.host_named(name); });
    };
    const EndpointId source = next_host();
    pairs.emplace_back(source, next_host());
    if (!line.done() && !line.take("#"))
      reader.fail("expected only a source and a destination; put a name with blanks in quotes");
  }
  if (pairs.empty()) reader.fail("the file lists no pair of hosts");
  return pairs;
}

}  // namespace weft
