#include "routing/route_tree.hpp"

namespace weft {

RouteTree::RouteTree(const Fabric& fabric)
    : fabric_(fabric), steps_(fabric.switches.size()), order_(fabric.switches.size()), path_(fabric.switches.size()) {}

void RouteTree::read(const ForwardingTables& tables, TargetId target) {
  target_ = target;
  arriving_count_ = 0;
  const std::span<const Port> ports = tables.tree(target);
  for (SwitchId at : steps_.ids()) {
    const Socket socket = fabric_.socket(at, ports[raw(at)]);
    if (socket.channel != no_id<ChannelId>) {
      steps_[at] = {socket.channel, fabric_.channels[socket.channel].to, 0, Fate::unknown};
    } else if (socket.endpoint == fabric_.owner[target]) {
      steps_[at] = {socket.channel, at, 0, Fate::arrives};
      order_[arriving_count_++] = at;
    } else {
      steps_[at] = {socket.channel, at, 0, Fate::dropped};
    }
  }
  for (SwitchId at : steps_.ids()) {
    if (steps_[at].fate == Fate::unknown) resolve(at);
  }
}

// Walks until it meets a switch whose fate is known, or its own trail, then hands that fate back along the way.
void RouteTree::resolve(SwitchId start) {
  std::size_t length = 0;
  SwitchId at = start;
  for (; steps_[at].fate == Fate::unknown; at = steps_[at].to) {
    steps_[at].fate = Fate::pending;
    path_[length++] = at;
  }
  const Fate fate = steps_[at].fate == Fate::pending ? Fate::circles : steps_[at].fate;
  std::uint16_t hops = steps_[at].hops;
  while (length > 0) {
    const SwitchId back = path_[--length];
    steps_[back].fate = fate;
    steps_[back].hops = ++hops;
    if (fate == Fate::arrives) order_[arriving_count_++] = back;
  }
}

}  // namespace weft
