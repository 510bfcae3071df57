#include "change/entry_trials.hpp"

namespace weft {

EntryTrials::EntryTrials(const Fabric& fabric, const Routing& before, Routing& next, Uses uses, GrowingGraph& graph)
    : fabric_(fabric),
      before_(before),
      next_(next),
      graph_(graph),
      traffic_(fabric, before, next, uses),
      graph_shows_circles_(uses.switches && graph.is_acyclic()),
      last_search_(fabric.switches.size()) {}

void EntryTrials::turn_to(TargetId target) {
  target_ = target;
  traffic_.follow(target, graph_.dependencies());
}

bool EntryTrials::leads_to(SwitchId from, SwitchId to) {
  last_search_[from] = ++searches_;
  for (trail_.assign(1, from); !trail_.empty();) {
    const SwitchId at = trail_.back();
    trail_.pop_back();
    if (at == to) return true;
    for (const ChannelId out : {traffic_.way(at, 0), traffic_.way(at, 1)}) {
      if (out != no_id<ChannelId> && std::exchange(last_search_[fabric_.heads[out]], searches_) != searches_)
        trail_.push_back(fabric_.heads[out]);
    }
  }
  return false;
}

bool EntryTrials::try_entry(SwitchId at, Port port) {
  const Port earlier = before_.tables.port(at, target_);
  const ChannelId out = fabric_.channel_at(at, port);
  const bool is_new_way = out != no_id<ChannelId> && port != earlier;
  if (is_new_way && !graph_shows_circles_ && leads_to(fabric_.heads[out], at)) return false;
  next_.tables.set(at, target_, port);
  if (!is_new_way || traffic_.try_new_entry(at, graph_)) return true;
  next_.tables.set(at, target_, earlier);
  return false;
}

}  // namespace weft
