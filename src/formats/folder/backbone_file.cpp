#include "formats/folder/backbone_file.hpp"

#include <algorithm>

#include "formats/tables/table_text.hpp"
#include "formats/text/scanner.hpp"

namespace weft {

void write_backbone(Output& out, const Fabric& fabric, const Backbone& backbone) {
  for (ChannelId up : backbone) {
    if (up != no_id<ChannelId>)
      out.print("0x{:016x} {}\n", fabric.node(fabric.channels[up].from).guid, fabric.channels[up].from_port);
  }
}

Backbone read_backbone(LineReader& reader, const Fabric& fabric) {
  Backbone backbone(fabric.switches.size(), no_id<ChannelId>);
  while (reader.next()) {
    Scanner line(reader.line());
    if (line.done() || line.take("#")) continue;
    const SwitchId at = switch_with_guid(reader, fabric, line.integer<Guid>(16).value_or(0));
    const ChannelId up = fabric.socket(at, line.integer<Port>().value_or(0)).channel;
    if (up == no_id<ChannelId> || backbone[at] != no_id<ChannelId>)
      reader.fail("expected one port for this switch, with a cable to another");
    SwitchId top = fabric.channels[up].to;
    while (backbone[top] != no_id<ChannelId>) top = fabric.channels[backbone[top]].to;
    if (top == at) reader.fail("this cable closes a cycle, and the backbone must be a tree");
    backbone[at] = up;
  }
  if (std::count(backbone.begin(), backbone.end(), no_id<ChannelId>) != fabric.piece_count)
    reader.fail("the tree does not reach every switch: is the file truncated?");
  return backbone;
}

}  // namespace weft
