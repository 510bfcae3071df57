// Which packets can be lost by some choice among the adaptive groups. It marks the channels behind which a packet can
// be lost at the next switch, and then works backwards to all that can lead there.

#include "verify/deliveries.hpp"

namespace weft {

DeadEnds::DeadEnds(const Fabric& fabric, const Routing& routing)
    : fabric_(fabric),
      routing_(routing),
      lanes_drop_(routing.lanes.drops_any(routing.sls.highest())),
      onward_(routing.sls.highest() + 1U) {}

void DeadEnds::read(TargetId target) {
  target_ = target;
  for (std::size_t sl = 0; sl < onward_.size(); ++sl) mark(static_cast<Sl>(sl));
}

std::optional<DeadEnds::Ending> DeadEnds::ending_at(SwitchId at, Port in, Sl sl) const {
  std::optional<Ending> ending;
  bool has_way = false;
  each_way(fabric_, routing_, at, in, target_, sl, [&](Port port) {
    has_way = true;
    const Socket socket = fabric_.socket(at, port);
    if (!socket.connected()) {
      ending = {port == no_route ? Loss::no_entry : Loss::dead_port, port};
    } else if (port != 0 && in != no_route && routing_.lanes.at_turn(at, in, port)[sl] == drop_vl) {
      ending = {Loss::dropped_sl, port};
    } else if (socket.channel == no_id<ChannelId> && socket.endpoint != fabric_.owner[target_]) {
      ending = {Loss::wrong_endpoint, port};
    }
  });
  return has_way ? ending : Ending{Loss::no_way_on, in};
}

void DeadEnds::mark(Sl sl) {
  IdVector<ChannelId, ChannelId>& onward = onward_[sl];
  onward.assign(fabric_.channels.size(), no_id<ChannelId>);
  std::vector<ChannelId> marked;
  for (SwitchId at : fabric_.switches.ids()) {
    unsigned ways = 0;
    each_way(fabric_, routing_, at, no_route, target_, sl, [&](Port) { ++ways; });
    const bool always_has_way = ways > 1 || routing_.groups.of(at, target_, sl).empty();
    if (!lanes_drop_ && always_has_way && !ending_at(at, no_route, sl)) continue;
    for (ChannelId back : fabric_.leaving(at)) {
      const ChannelId in = fabric_.channels[back].reverse;
      if (ending_at(at, fabric_.exit_ports[back], sl)) marked.push_back(onward[in] = in);
    }
  }
  for (std::size_t i = 0; i < marked.size(); ++i) {
    const Channel& out = fabric_.channels[marked[i]];
    bool is_way = false;
    each_way(fabric_, routing_, out.from, no_route, target_, sl, [&](Port port) { is_way |= port == out.from_port; });
    const bool may_turn_back = routing_.groups.of(out.from, target_, sl).empty();
    for (ChannelId back : is_way ? fabric_.leaving(out.from) : IdRange<ChannelId>{}) {
      const ChannelId in = fabric_.channels[back].reverse;
      if (onward[in] != no_id<ChannelId> || (back == marked[i] && !may_turn_back)) continue;
      onward[in] = marked[i];
      marked.push_back(in);
    }
  }
}

std::optional<LostRoute> DeadEnds::lost_route(EndpointId source) const {
  const Endpoint& end = fabric_.endpoints[source];
  const Sl sl = routing_.sls.sl(source, target_);
  const IdVector<ChannelId, ChannelId>& onward = onward_[sl];
  std::optional<Ending> ending = ending_at(end.at, end.switch_port, sl);
  ChannelId next = no_id<ChannelId>;
  each_way(fabric_, routing_, end.at, end.switch_port, target_, sl, [&](Port port) {
    const ChannelId out = fabric_.channel_at(end.at, port);
    if (out != no_id<ChannelId> && onward[out] != no_id<ChannelId>) next = out;
  });
  if (!ending && next == no_id<ChannelId>) return std::nullopt;
  std::vector<SwitchId> path{end.at};
  for (; !ending; next = onward[next]) {
    const Channel& channel = fabric_.channels[next];
    path.push_back(channel.to);
    ending = ending_at(channel.to, channel.to_port, sl);
  }
  return LostRoute{ending->cause, source, target_, std::move(path), ending->port};
}

}  // namespace weft
