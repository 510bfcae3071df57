#include <weft/verify.hpp>

namespace weft {

Trace trace(const Fabric& fabric, const Routing& routing, EndpointId source, TargetId target, Sl sl) {
  Trace result;
  const auto lost = [&](Loss cause) {
    result.loss = cause;
    return std::move(result);
  };
  if (routing.lanes.at_source(source)[sl] == drop_vl) return lost(Loss::dropped_sl);
  SwitchId at = fabric.endpoints[source].at;
  Port in = fabric.endpoints[source].switch_port;
  while (result.hops.size() <= fabric.switches.size() + 1) {
    const Port out = routing.tables.port(at, target);
    const Socket socket = fabric.socket(at, out);
    if (!socket.connected()) return lost(out == no_route ? Loss::no_entry : Loss::dead_port);
    // A base port 0 has no SL-to-VL table, and the lane into any port 0 cannot be part of a cycle.
    const Vl vl = out == 0 ? Vl{0} : routing.lanes.at_turn(at, in, out)[sl];
    if (vl == drop_vl) return lost(Loss::dropped_sl);
    if (socket.endpoint == fabric.owner[target]) return result;
    if (socket.channel == no_id<ChannelId>) return lost(Loss::wrong_endpoint);
    result.hops.push_back({socket.channel, vl});
    at = fabric.channels[socket.channel].to;
    in = fabric.channels[socket.channel].to_port;
  }
  return lost(Loss::forwarding_loop);
}

}  // namespace weft
