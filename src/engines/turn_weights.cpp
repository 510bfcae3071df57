#include "engines/turn_weights.hpp"

#include "engines/traffic.hpp"

namespace weft {

TurnWeights::TurnWeights(const Fabric& fabric) {
  std::size_t turns = 0;
  for (const Channel& channel : fabric.channels) {
    rows_.add(turns - raw(fabric.leaving(channel.to).first));
    turns += fabric.leaving(channel.to).size();
  }
  weights_.resize(turns);
}

void TurnWeights::add_routes(const Fabric& fabric, const ForwardingTables& tables, const WeighSources& weigh) {
  Tree tree(fabric.switches.size());
  Flows flows(fabric);
  IdVector<SwitchId, float> passing(fabric.switches.size());
  for (EndpointId host : fabric.hosts()) {
    const TargetId target = fabric.endpoints[host].targets.first;
    std::fill(passing.begin(), passing.end(), 1.0F);
    if (weigh) weigh(target, passing);
    for (SwitchId at : passing.ids()) passing[at] *= static_cast<float>(fabric.switches[at].hosts.size());
    read_tree(fabric, tables, target, tree);
    flows.follow(tree);
    for (SwitchId at : flows.farthest_first()) {
      const SwitchId to = fabric.channels[tree[at]].to;
      passing[to] += passing[at];
      if (tree[to] != no_id<ChannelId>) (*this)(tree[at], tree[to]) += passing[at];
    }
  }
}

TurnGraph::TurnGraph(const Fabric& fabric, const TurnWeights& weights, const EscapeTree& escape) {
  IdVector<ChannelId, char> on_escape(fabric.channels.size());
  for (ChannelId up : escape) {
    if (up != no_id<ChannelId>) on_escape[up] = on_escape[fabric.channels[up].reverse] = 1;
  }
  // A switch that may turn from its escape channel into any other can join any tree at its parent. Without that, even a
  // switch that carries no host's route could force busy ones onto the escape tree.
  const float exit_weight = 0.1F * static_cast<float>(fabric.host_count);
  const auto list = [&](ChannelId in, ChannelId out, ChannelId other) {
    const bool required = on_escape[in] != 0 && on_escape[out] != 0 && out != fabric.channels[in].reverse;
    const Channel& first = fabric.channels[in];
    const bool leaves_escape = escape[first.from] == in && fabric.channels[out].to != first.from;
    const float weight = weights(in, out) + (leaves_escape ? exit_weight : 0);
    if (required || weight > 0) turns_.push_back({other, weight, required});
  };
  for (ChannelId channel : fabric.channels.ids()) {
    for (ChannelId back : fabric.leaving(fabric.channels[channel].from)) {
      list(fabric.channels[back].reverse, channel, fabric.channels[back].reverse);
    }
    first_.push_back(turns_.size());
    for (ChannelId out : fabric.leaving(fabric.channels[channel].to)) list(channel, out, out);
    first_.push_back(turns_.size());
  }
}

double TurnGraph::forbidden_weight(const ChannelRanks& ranks) const {
  double total = 0;
  for (ChannelId channel : channels()) {
    for (const Turn& turn : out_of(channel)) total += ranks[turn.other] < ranks[channel] ? turn.weight : 0;
  }
  return total;
}

}  // namespace weft
