#include <fmt/format.h>

#include "formats/fabric/link_list.hpp"
#include "formats/text/file_kind.hpp"
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

// `SW 18 17 0x00066a00ec002dd9`: the type, the LID, the port and the port's GUID.
ListedPort read_listed_port(const LineReader& reader, const LinkList& links, Scanner& line) {
  const std::string_view type = line.word();
  ListedPort port{"", type == "SW" ? NodeKind::switch_node : type == "RT" ? NodeKind::router : NodeKind::adapter};
  port.address.lid = Scanner(line.word()).integer<Lid>().value_or(0);
  port.port = links.port_number(line.integer<unsigned>());
  const auto guid = line.integer<Guid>(16);
  if (!guid) reader.fail("expected a GUID: is the file truncated?");
  port.node_guid = port.address.port_guid = *guid;
  port.key = fmt::format("0x{:016x}", *guid);
  return port;
}

}  // namespace

Cabling read_port_list(LineReader& reader) {
  LinkList links(reader);
  // A switch's ports count down to 1, cabled or not, so a file that stops above that has lost lines.
  Port last_switch_port = 1;
  bool counts_down = false;
  while (reader.next()) {
    if (kind_of_line(reader.line()) != FileKind::port_list) {
      if (!reader.line().empty() && !reader.line().starts_with('#')) reader.skip();
      continue;
    }
    Scanner line(reader.line());
    ListedPort near = read_listed_port(reader, links, line);
    const std::string width(line.word());
    const LinkSpeed speed = parse_link_speed(width + std::string(line.word())).value_or(LinkSpeed{});
    std::optional<ListedPort> far;
    if (line.take("-")) far = read_listed_port(reader, links, line);
    const std::string_view rest = line.skip_past("'") ? line.rest() : "";
    const std::size_t end = far ? rest.find("' - '") : rest.rfind('\'');
    if (end == std::string_view::npos || (far && !rest.ends_with(')')))
      reader.fail("expected the descriptions in quotes: is the file truncated?");
    near.name = rest.substr(0, end);
    links.add(near, far, speed);
    if (near.kind == NodeKind::switch_node) counts_down = std::exchange(last_switch_port, near.port) == near.port + 1;
  }
  Cabling cabling = links.finish(false);
  if (counts_down && last_switch_port > 1)
    reader.fail(fmt::format("the last switch has no line for port {}: is the file truncated?", last_switch_port - 1));
  return cabling;
}

}  // namespace weft
