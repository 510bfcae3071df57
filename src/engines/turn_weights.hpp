#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engines/channel_ranks.hpp"
#include "engines/escape_tree.hpp"
#include "routing/routing.hpp"

namespace weft {

// How much each turn, from one channel into the next, is wanted.
class TurnWeights {
 public:
  explicit TurnWeights(const Fabric& fabric);

  float& operator()(ChannelId in, ChannelId out) { return weights_[rows_[in] + raw(out)]; }
  float operator()(ChannelId in, ChannelId out) const { return weights_[rows_[in] + raw(out)]; }

  // Adds the routes between hosts that take each turn. Each counts 1, unless `weigh` sets another weight for the routes
  // from each switch to a target.
  using WeighSources = std::function<void(TargetId, IdVector<SwitchId, float>&)>;
  void add_routes(const Fabric& fabric, const ForwardingTables& tables, const WeighSources& weigh = nullptr);

 private:
  IdVector<ChannelId, std::size_t> rows_;  // less the first onward channel's id, modulo 2^64
  std::vector<float> weights_;
};

// The wanted turns and those of an escape tree, listed at both of their channels.
class TurnGraph {
 public:
  struct Turn {
    ChannelId other;
    float weight;
    bool required;
  };

  TurnGraph(const Fabric& fabric, const TurnWeights& weights, const EscapeTree& escape);

  IdRange<ChannelId> channels() const { return id_range<ChannelId>(0, first_.size() / 2); }
  std::span<const Turn> into(ChannelId channel) const { return slice(2 * raw(channel)); }
  std::span<const Turn> out_of(ChannelId channel) const { return slice(2 * raw(channel) + 1); }

  // The weight of the turns that these ranks forbid.
  double forbidden_weight(const ChannelRanks& ranks) const;

 private:
  std::span<const Turn> slice(std::size_t i) const { return {turns_.data() + first_[i], first_[i + 1] - first_[i]}; }

  std::vector<std::size_t> first_{0};
  std::vector<Turn> turns_;
};

}  // namespace weft
