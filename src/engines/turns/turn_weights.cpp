#include "engines/turns/turn_weights.hpp"

#include <numeric>

#include <weft/threads.hpp>
#include "engines/balance/channel_loads.hpp"

namespace weft {
namespace {

// For each channel of the tree, a bit for each lane on which a route along the tree can hold it; 0 for other channels.
IdVector<ChannelId, unsigned> lanes_along(const Fabric& fabric, const LanePlan& plan, const Backbone& tree) {
  IdVector<ChannelId, unsigned> lanes(fabric.channels.size());
  for (ChannelId up : tree) {
    if (up != no_id<ChannelId>) lanes[up] = lanes[fabric.channels[up].reverse] = 1;
  }
  for (ChannelId in : lanes.ids()) {
    if (lanes[in] == 0) continue;
    for (ChannelId out : fabric.leaving(fabric.channels[in].to)) {
      if (lanes[out] != 0 && out != fabric.channels[in].reverse) lanes[out] |= 1U << plan.after[in];
    }
  }
  return lanes;
}

}  // namespace

TurnWeights::TurnWeights(const Fabric& fabric, LanePlan plan) : plan_(std::move(plan)) {
  std::size_t turns = 0;
  for (const Channel& channel : fabric.channels) {
    for (unsigned lane = 0; lane < plan_.lanes; ++lane) {
      rows_.add(turns - raw(fabric.leaving(channel.to).first));
      turns += fabric.leaving(channel.to).size();
    }
  }
  weights_.resize(turns);
}

void TurnWeights::add_trees(const Fabric& fabric, const ForwardingTables& tables, const std::vector<TargetId>& targets,
                            const WeighSources& weigh) {
  // A fixed number of parts, since sums of floats depend on their order.
  std::vector<std::vector<float>> sums(targets.size() * fabric.switches.size() < 1'000'000 ? 1 : 4);
  parallel_for(sums.size(), [&](std::size_t part) {
    const std::size_t begin = targets.size() * part / sums.size();
    sums[part] = weigh_trees(
        fabric, tables, std::span(targets).subspan(begin, targets.size() * (part + 1) / sums.size() - begin), weigh);
  });
  for (const std::vector<float>& part : sums) {
    for (std::size_t turn = 0; turn < part.size(); ++turn) weights_[turn] += part[turn];
  }
}

std::vector<float> TurnWeights::weigh_trees(const Fabric& fabric, const ForwardingTables& tables,
                                            std::span<const TargetId> targets, const WeighSources& weigh) const {
  const std::size_t lanes = plan_.lanes;
  std::vector<float> sums(weights_.size());
  Tree tree(fabric.switches.size());
  TreeLoads tree_loads(fabric);
  IdVector<SwitchId, float> starting(fabric.switches.size());
  std::vector<float> passing;
  for (TargetId target : targets) {
    weigh(target, starting);
    passing.assign(starting.size() * lanes, 0);
    read_tree(fabric, tables, target, tree);
    tree_loads.follow_like_last(tree);
    for (SwitchId at : tree_loads.farthest_first()) {
      const ChannelId channel = tree[at];
      const SwitchId to = fabric.heads[channel];
      passing[raw(at) * lanes] += starting[at];
      for (unsigned lane = 0; lane < lanes; ++lane) {
        const float weight = passing[raw(at) * lanes + lane];
        if (weight == 0) continue;
        passing[raw(to) * lanes + plan_.after[channel]] += weight;
        if (tree[to] != no_id<ChannelId>) sums[rows_[plan_.buffer(channel, lane)] + raw(tree[to])] += weight;
      }
    }
  }
  return sums;
}

void TurnWeights::add_routes(const Fabric& fabric, const ForwardingTables& tables, const WeighSources& weigh) {
  std::vector<TargetId> targets;
  for (EndpointId host : fabric.hosts()) targets.push_back(fabric.endpoints[host].targets.first);
  add_trees(fabric, tables, targets, [&](TargetId target, IdVector<SwitchId, float>& starting) {
    std::fill(starting.begin(), starting.end(), 1.0F);
    if (weigh) weigh(target, starting);
    for (SwitchId at : starting.ids()) starting[at] *= static_cast<float>(fabric.switches[at].hosts.size());
  });
}

void TurnWeights::add_entries(const Fabric& fabric, const ForwardingTables& tables,
                              const std::vector<TargetId>& targets, float weight) {
  add_trees(fabric, tables, targets, [&](TargetId, IdVector<SwitchId, float>& starting) {
    std::fill(starting.begin(), starting.end(), weight);
  });
}

void TurnWeights::add_turns(const Fabric& fabric,
                            const std::function<float(const Channel&, unsigned, const Channel&)>& weigh) {
  for (ChannelId in : fabric.channels.ids()) {
    for (ChannelId out : fabric.leaving(fabric.heads[in])) {
      for (unsigned lane = 0; lane < plan_.lanes && fabric.heads[out] != fabric.channels[in].from; ++lane)
        weights_[rows_[plan_.buffer(in, lane)] + raw(out)] += weigh(fabric.channels[in], lane, fabric.channels[out]);
    }
  }
}

bool rises_along_escape(const Fabric& fabric, const TurnOrder& order) {
  const IdVector<ChannelId, unsigned> lanes = lanes_along(fabric, order.plan, order.escape);
  for (ChannelId in : lanes.ids()) {
    for (unsigned lane = 0; lanes[in] >> lane != 0; ++lane) {
      if ((lanes[in] >> lane & 1U) == 0) continue;
      for (ChannelId out : fabric.leaving(fabric.channels[in].to)) {
        if (lanes[out] != 0 && out != fabric.channels[in].reverse &&
            order.rank(in, lane) >= order.rank(out, order.plan.after[in]))
          return false;
      }
    }
  }
  return true;
}

TurnGraph::TurnGraph(const Fabric& fabric, const TurnWeights& weights, const Backbone& escape, float exit_weight) {
  const LanePlan& plan = weights.plan();
  const IdVector<ChannelId, unsigned> escape_lanes = lanes_along(fabric, plan, escape);
  in_.first.resize(plan.buffer_count() + 1);
  for (ChannelId in : fabric.channels.ids()) {
    const Channel& first = fabric.channels[in];
    for (unsigned lane = 0; lane < plan.lanes; ++lane) {
      const bool escapes = (escape_lanes[in] >> lane & 1U) != 0;
      for (ChannelId out : fabric.leaving(first.to)) {
        const bool required = escapes && escape_lanes[out] != 0 && out != first.reverse;
        const bool exits = escapes && escape[first.from] == in && fabric.channels[out].to != first.from;
        const float weight = weights(plan.buffer(in, lane), out) + (exits ? exit_weight : 0);
        if (!required && weight == 0) continue;
        out_.turns.push_back({plan.buffer(out, plan.after[in]), weight, required});
        ++in_.first[raw(out_.turns.back().other)];
      }
      out_.first.push_back(out_.turns.size());
    }
  }
  std::partial_sum(in_.first.begin(), in_.first.end(), in_.first.begin());
  in_.turns.resize(out_.turns.size());
  for (BufferId from : buffers()) {
    for (const Turn& turn : out_of(from)) in_.turns[--in_.first[raw(turn.other)]] = {from, turn.weight, turn.required};
  }
}

double TurnGraph::forbidden_weight(const BufferRanks& ranks) const {
  double total = 0;
  for (BufferId buffer : buffers()) {
    for (const Turn& turn : out_of(buffer)) total += ranks[turn.other] < ranks[buffer] ? turn.weight : 0;
  }
  return total;
}

}  // namespace weft
