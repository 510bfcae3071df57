#include <fmt/format.h>
#include <algorithm>

#include <weft/text.hpp>
#include "formats/fabric/link_list.hpp"
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

// `{ SW Ports:24 SystemGUID:... NodeGUID:... PortGUID:... {description} LID:000C PN:04 }`. The numbers are hexadecimal.
ListedPort read_half(const LineReader& reader, const LinkList& links, Scanner& line) {
  const auto require = [&](bool found, std::string_view what) {
    if (!found) reader.fail(fmt::format("expected {} in each half of the line: is the file truncated?", what));
  };
  const auto number = [&](std::string_view label) {
    const auto value = line.skip_past(label) ? line.integer<std::uint64_t>(16) : std::nullopt;
    require(value.has_value(), label);
    return value.value_or(0);
  };
  const auto port_after = [&](std::string_view label) {
    return links.port_number(static_cast<unsigned>(std::min<std::uint64_t>(number(label), UINT32_MAX)));
  };
  require(line.take("{"), "{");
  ListedPort port{"", line.take("SW") ? NodeKind::switch_node : line.take("R") ? NodeKind::router : NodeKind::adapter};
  port.port_count = port_after("Ports:");
  port.node_guid = number("NodeGUID:");
  port.address.port_guid = number("PortGUID:");
  port.key = fmt::format("0x{:016x}", port.node_guid);
  require(line.skip_past("{"), "a description");
  // The description may hold anything, but ends before the LID that is followed by the port.
  std::size_t end = line.rest().find("} LID:");
  while (end != std::string_view::npos && line.rest().substr(end, 24).find(" PN:") == std::string_view::npos)
    end = line.rest().find("} LID:", end + 1);
  require(end != std::string_view::npos, "LID:");
  port.name = line.rest().substr(0, end);
  line.take(port.name);
  const std::uint64_t lid = number("LID:");
  port.address.lid = lid > highest_lid ? Lid{0} : static_cast<Lid>(lid);
  port.port = port_after("PN:");
  require(line.take("}"), "}");
  return port;
}

}  // namespace

Cabling read_subnet_list(LineReader& reader) {
  LinkList links(reader);
  while (reader.next()) {
    Scanner line(reader.line());
    if (!line.rest().starts_with('{')) {
      if (!line.done() && !line.take("#")) reader.skip();
      continue;
    }
    const ListedPort near = read_half(reader, links, line);
    const ListedPort far = read_half(reader, links, line);
    LinkSpeed speed;
    if (line.skip_past("PHY=")) speed.width = std::clamp<std::uint8_t>(line.integer<std::uint8_t>().value_or(4), 1, 12);
    if (line.skip_past("SPD="))
      speed.signalling = line.take("FDR10") ? Signalling::fdr10 : signalling_at(parse_real(line.word()).value_or(0));
    links.add(near, far, speed);
  }
  return links.finish(true);
}

}  // namespace weft
