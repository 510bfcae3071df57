#include "formats/folder/ranks_file.hpp"

#include "formats/tables/table_text.hpp"
#include "formats/text/scanner.hpp"

namespace weft {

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
