#pragma once

#include <functional>
#include <span>

#include "engines/turns/lane_plan.hpp"

namespace weft {

// How much each turn, from a buffer into the next channel, is wanted.
class TurnWeights {
 public:
  TurnWeights(const Fabric& fabric, LanePlan plan);

  const LanePlan& plan() const { return plan_; }
  float operator()(BufferId in, ChannelId out) const { return weights_[rows_[in] + raw(out)]; }

  // Adds the routes between hosts that take each turn. Each counts 1, unless `weigh` sets another weight for the routes
  // from each switch to a target. Several threads call it.
  using WeighSources = std::function<void(TargetId, IdVector<SwitchId, float>&)>;
  void add_routes(const Fabric& fabric, const ForwardingTables& tables, const WeighSources& weigh = nullptr);
  // Adds `weight` for each entry of these targets that would have to change if a turn were forbidden.
  void add_entries(const Fabric& fabric, const ForwardingTables& tables, const std::vector<TargetId>& targets,
                   float weight);

  // Adds what `weigh` says to each turn but those back.
  void add_turns(const Fabric& fabric,
                 const std::function<float(const Channel& in, unsigned lane, const Channel& out)>& weigh);

 private:
  void add_trees(const Fabric& fabric, const ForwardingTables& tables, const std::vector<TargetId>& targets,
                 const WeighSources& weigh);

  std::vector<float> weigh_trees(const Fabric& fabric, const ForwardingTables& tables,
                                 std::span<const TargetId> targets, const WeighSources& weigh) const;

  LanePlan plan_;
  IdVector<BufferId, std::size_t> rows_;  // less the first onward channel's id, modulo 2^64
  std::vector<float> weights_;
};

// The wanted turns and those of an escape tree, listed at both of their buffers.
class TurnGraph {
 public:
  struct Turn {
    BufferId other;
    float weight;
    bool required;
  };

  // A switch that may turn from its escape channel into any other can join any tree at its parent. Without that, even a
  // switch that carries no host's route could force busy ones onto the escape tree. Those turns get `exit_weight`.
  TurnGraph(const Fabric& fabric, const TurnWeights& weights, const Backbone& escape, float exit_weight);

  IdRange<BufferId> buffers() const { return id_range<BufferId>(0, out_.first.size() - 1); }
  std::span<const Turn> into(BufferId buffer) const { return in_.of(buffer); }
  std::span<const Turn> out_of(BufferId buffer) const { return out_.of(buffer); }

  // The weight of the turns that these ranks forbid.
  double forbidden_weight(const BufferRanks& ranks) const;

 private:
  struct Lists {
    std::vector<std::size_t> first{0};
    std::vector<Turn> turns;
    std::span<const Turn> of(BufferId id) const {
      return {turns.data() + first[raw(id)], first[raw(id) + 1] - first[raw(id)]};
    }
  };

  Lists out_;
  Lists in_;
};

// Whether the order keeps its promise that every route along its escape tree rises.
bool rises_along_escape(const Fabric& fabric, const TurnOrder& order);

}  // namespace weft
