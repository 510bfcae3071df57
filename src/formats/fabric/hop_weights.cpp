#include "formats/fabric/hop_weights.hpp"

#include <algorithm>

#include "formats/text/scanner.hpp"

namespace weft {

std::vector<HopWeight> read_hop_weights(LineReader& reader) {
  std::vector<HopWeight> weights;
  while (reader.next()) {
    Scanner line(reader.line());
    if (line.done() || line.take("#")) continue;
    const auto number = [&](std::uint64_t highest) {
      const auto value = line.integer<std::uint64_t>(line.rest().starts_with("0x") ? 16 : 10);
      if (!value || *value == 0 || *value > highest)
        reader.fail("expected a switch's GUID, a port from 1 to 254 and a weight from 1 to 255");
      line.take(",");
      return *value;
    };
    weights.push_back(
        {number(UINT64_MAX), static_cast<Port>(number(highest_port)), static_cast<std::uint8_t>(number(255))});
  }
  return weights;
}

void set_hop_weights(Fabric& fabric, const std::vector<HopWeight>& weights) {
  fabric.hop_weights.assign(fabric.channels.size(), 1);
  for (const auto& [guid, port, weight] : weights) {
    const SwitchId at = find_switch(fabric, guid);
    const ChannelId channel = at == no_id<SwitchId> ? no_id<ChannelId> : fabric.channel_at(at, port);
    if (channel != no_id<ChannelId>) fabric.hop_weights[channel] = weight;
  }
  if (std::all_of(fabric.hop_weights.begin(), fabric.hop_weights.end(), [](std::uint8_t each) { return each == 1; }))
    fabric.hop_weights = {};
}

}  // namespace weft
