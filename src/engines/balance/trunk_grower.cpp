#include "engines/balance/trunk_grower.hpp"

#include <cmath>

namespace weft {

TrunkGrower::TrunkGrower(const Fabric& fabric, ForwardingTables& tables, ChannelLoads& traffic)
    : fabric_(fabric),
      tables_(tables),
      traffic_(traffic),
      tree_loads_(fabric),
      hops_(fabric.switches.size(), out_of_reach),
      links_of_(fabric.switches.size()),
      links_(fabric.channels.size()),
      ways_(fabric.switches.size()) {}

void TrunkGrower::sort_links(SwitchId at) {
  const std::uint32_t first = fabric_.leaving(at).empty() ? 0 : raw(fabric_.leaving(at).first);
  std::uint32_t next = first;
  for (ChannelId out : fabric_.leaving(at)) {
    if (hops_[fabric_.heads[out]] < hops_[at]) links_[next++] = {out, fabric_.heads[out], fabric_.exit_ports[out]};
  }
  const std::uint32_t nearer = next - first;
  for (ChannelId out : fabric_.leaving(at)) {
    if (hops_[fabric_.heads[out]] <= hops_[at]) continue;
    const Channel& channel = fabric_.channels[out];
    links_[next++] = {channel.reverse, channel.to, channel.to_port};
  }
  links_of_[at] = {first, nearer, next - first - nearer};
}

// From one leaf to the next, few distances change.
void TrunkGrower::aim_at(SwitchId home) {
  home_ = home;
  const IdVector<SwitchId, Hops> before = std::exchange(hops_, distances_from(fabric_, {home}).hops);
  IdVector<SwitchId, char> stale(hops_.size());
  senders_.clear();
  for (SwitchId at : hops_.ids()) {
    if (hops_[at] != out_of_reach && !fabric_.switches[at].hosts.empty()) senders_.push_back(at);
    if (hops_[at] == before[at]) continue;
    stale[at] = 1;
    for (ChannelId out : fabric_.leaving(at)) stale[fabric_.heads[out]] = 1;
  }
  for (SwitchId at : hops_.ids()) {
    if (stale[at] != 0) sort_links(at);
  }
}

// Steps of the golden ratio spread any regular choice of trees evenly, such as those that a dead cable diverts.
void TrunkGrower::spread_idle_switches() {
  constexpr std::uint32_t golden_step = 40'503;  // of 2^16
  const std::uint32_t fraction = tree_ * golden_step & 0xffffU;
  std::transform(links_of_.begin(), links_of_.end(), ports_.begin(), [fraction, all = links_.data()](const Links& own) {
    return own.nearer == 0 ? no_route : all[own.first + (fraction * own.nearer >> 16U)].port;
  });
}

void TrunkGrower::join(SwitchId at, SwitchId to, const Link& link, float cost) {
  Way& way = ways_[at];
  if (std::exchange(way.tree, tree_) != tree_) {
    way.step = static_cast<std::uint32_t>(steps_.size());
    steps_.emplace_back();
  }
  way.cost = cost;
  steps_[way.step] = {at, to, link.channel};
  ports_[raw(at)] = link.port;
}

// Breadth first, so a switch has had all its offers before it makes any. Those that joined higher up stay.
void TrunkGrower::gather_behind(SwitchId top) {
  const std::size_t first = steps_.size();
  const auto offer_from = [&](SwitchId at) {
    const Links& own = links_of_[at];
    for (const Link& link : std::span(links_).subspan(own.first + own.nearer, own.farther)) {
      const Way& way = ways_[link.other];
      if (way.tree == tree_ && way.step < first) continue;
      const float cost = ways_[at].cost + traffic_.cost(link.channel);
      if (way.tree != tree_ || cost < way.cost || (cost == way.cost && link.channel < steps_[way.step].channel))
        join(link.other, at, link, cost);
    }
  };
  offer_from(top);
  for (std::size_t next = first; next < steps_.size();) offer_from(steps_[next++].from);
}

float TrunkGrower::find_way(SwitchId at) {
  const Link* best = &links_[links_of_[at].first];
  float least = INFINITY;
  for (const Link& link : std::span(best, links_of_[at].nearer)) {
    const Way& onward = ways_[link.other];
    const float cost = traffic_.cost(link.channel) + (onward.tree == tree_ ? onward.cost : find_way(link.other));
    if (cost < least) std::tie(least, best) = std::pair(cost, &link);
  }
  join(at, best->other, *best, least);
  return least;
}

void TrunkGrower::route(EndpointId host, std::span<const ChannelId> trunk) {
  const Endpoint& end = fabric_.endpoints[host];
  if (end.at != home_) aim_at(end.at);
  ++tree_;
  steps_.clear();
  ports_ = tables_.tree(end.targets.first);
  spread_idle_switches();
  ports_[raw(home_)] = end.switch_port;
  ways_[home_] = {tree_, 0, 0};
  // A cable that skips a level can make a trunk a detour.
  while (!trunk.empty() && hops_[fabric_.channels[trunk.back()].from] < trunk.size())
    trunk = trunk.first(trunk.size() - 1);
  for (ChannelId down : trunk) {
    const Channel& channel = fabric_.channels[down];
    join(channel.from, channel.to, {down, channel.to, channel.from_port}, 0);
  }
  for (std::size_t i = trunk.size(); i-- > 0;) gather_behind(fabric_.channels[trunk[i]].from);
  for (SwitchId at : senders_) {
    if (ways_[at].tree != tree_) find_way(at);
  }
  tree_loads_.count_steps(steps_, 1, traffic_);
}

}  // namespace weft
