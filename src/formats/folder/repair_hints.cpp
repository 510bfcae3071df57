// backbone.dump and ranks.dump, from which an engine repairs its routing.

#include <algorithm>

#include "formats/folder/manifest.hpp"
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

void write_ranks(Output& out, const Fabric& fabric, const std::vector<std::uint32_t>& ranks) {
  auto rank = ranks.begin();
  for (const Channel& channel : fabric.channels) {
    out.print("0x{:016x} {}", fabric.node(channel.from).guid, channel.from_port);
    for (std::size_t lane = 0; lane < ranks.size() / fabric.channels.size(); ++lane) out.print(" {}", *rank++);
    out.write("\n");
  }
}

std::vector<std::uint32_t> read_ranks(LineReader& reader, const Fabric& fabric) {
  std::vector<std::uint32_t> ranks;
  std::size_t lanes = 0;
  std::uint32_t channels = 0;
  while (reader.next()) {
    Scanner line(reader.line());
    if (line.done() || line.take("#")) continue;
    const SwitchId at = switch_with_guid(reader, fabric, line.integer<Guid>(16).value_or(0));
    const bool is_next = fabric.channel_at(at, line.integer<Port>().value_or(0)) == ChannelId{channels++};
    while (const auto rank = line.integer<std::uint32_t>()) ranks.push_back(*rank);
    if (channels == 1) lanes = ranks.size();
    if (!is_next || !line.done() || lanes == 0 || lanes > data_vl_count || ranks.size() != channels * lanes)
      reader.fail("expected the next port with a cable to a switch, and a rank for each lane");
  }
  if (channels != fabric.channels.size() || !reader.line_is_terminated())
    reader.fail("not every port has its ranks: is the file truncated?");
  return ranks;
}

}  // namespace weft
