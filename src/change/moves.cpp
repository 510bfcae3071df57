#include "change/moves.hpp"

#include <algorithm>

#include "engines/turns/mixed_traffic.hpp"
#include "routing/route_tree.hpp"

namespace weft {
namespace {

bool arrives_from(const RouteTree& tree, SwitchId at) { return tree[at].fate == RouteTree::Fate::arrives; }

class Mover {
 public:
  Mover(const Fabric& fabric, const Routing& before, const ForwardingTables& wanted, const MoveRules& rules,
        GrowingGraph& graph, Routing& next)
      : fabric_(fabric),
        before_(before),
        wanted_(wanted),
        graph_(graph),
        next_(next),
        traffic_(fabric, before, next, rules.uses),
        bridges_(rules.bridges),
        graph_shows_circles_(rules.uses.switches && graph.is_acyclic()),
        is_inactive_(fabric.channels.size()),
        old_(fabric),
        aim_(fabric),
        new_(fabric),
        last_search_(fabric.switches.size()) {
    for (ChannelId id : rules.inactive) is_inactive_[id] = true;
  }

  bool run() {
    std::vector<TargetId> lost;
    std::vector<TargetId> working;
    for (TargetId target : fabric_.owner.ids()) {
      if (is_done(target)) continue;
      old_.read(before_.tables, target);
      aim_.read(wanted_, target);
      const std::span<const SwitchId> served = aim_.arriving();
      const bool works = std::all_of(served.begin(), served.end(), [&](SwitchId at) { return arrives_from(old_, at); });
      (works ? working : lost).push_back(target);
    }
    for (TargetId target : lost) move_tree(target);
    for (TargetId target : lost) {
      if (!is_done(target)) bridge_or_clear(target);
    }
    for (TargetId target : working) move_tree(target);
    return has_bridged_;
  }

 private:
  bool is_done(TargetId target) const { return next_.tables.has_tree_of(wanted_, target); }
  bool differs(SwitchId at) const { return next_.tables.port(at, target_) != wanted_.port(at, target_); }

  void turn_to(TargetId target) {
    target_ = target;
    old_.read(before_.tables, target);
    aim_.read(wanted_, target);
    traffic_.follow(target, graph_.dependencies());
  }

  void move_tree(TargetId target) {
    turn_to(target);
    bool had_arrived = true;
    for (SwitchId at : aim_.arriving()) {
      if (!differs(at)) continue;
      had_arrived = false;
      const ChannelId out = aim_[at].channel;
      if (out == no_id<ChannelId> || !arrives_from(old_, at) || (arrives_from(old_, aim_[at].to) && !is_inactive_[out]))
        try_entry(at, wanted_.port(at, target));
    }
    // The wanted tables lose these switches. One that works waits until no other depends on it.
    for (SwitchId at : fabric_.switches.ids()) {
      if (!arrives_from(aim_, at) && differs(at) && (had_arrived || !arrives_from(old_, at)))
        try_entry(at, wanted_.port(at, target));
    }
  }

  void bridge_or_clear(TargetId target) {
    turn_to(target);
    new_.read(next_.tables, target);
    for (SwitchId at : aim_.arriving()) {
      for (ChannelId out :
           bridges_&& differs(at) && !arrives_from(new_, at) ? fabric_.leaving(at) : IdRange<ChannelId>{}) {
        if (!arrives_from(new_, fabric_.heads[out]) || !try_entry(at, fabric_.exit_ports[out])) continue;
        new_.read(next_.tables, target);
        has_bridged_ = true;
        break;
      }
    }
    for (SwitchId at : fabric_.switches.ids()) {
      if (differs(at) && !arrives_from(new_, at) && !arrives_from(old_, at)) next_.tables.set(at, target, no_route);
    }
  }

  bool leads_to(SwitchId from, SwitchId to) {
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

  bool try_entry(SwitchId at, Port port) {
    const ChannelId out = fabric_.channel_at(at, port);
    const bool is_new_way = out != no_id<ChannelId> && out != old_[at].channel;
    if (is_new_way && !graph_shows_circles_ && leads_to(fabric_.heads[out], at)) return false;
    next_.tables.set(at, target_, port);
    if (!is_new_way || traffic_.try_new_entry(at, graph_)) return true;
    next_.tables.set(at, target_, before_.tables.port(at, target_));
    return false;
  }

  const Fabric& fabric_;
  const Routing& before_;
  const ForwardingTables& wanted_;
  GrowingGraph& graph_;
  Routing& next_;
  MixedTraffic traffic_;
  bool bridges_;
  bool has_bridged_ = false;
  bool graph_shows_circles_;  // since every switch sends
  IdVector<ChannelId, bool> is_inactive_;

  TargetId target_{};
  RouteTree old_;
  RouteTree aim_;
  RouteTree new_;
  IdVector<SwitchId, std::uint64_t> last_search_;
  std::uint64_t searches_ = 0;
  std::vector<SwitchId> trail_;
};

}  // namespace

bool move_entries(const Fabric& fabric, const Routing& before, const ForwardingTables& wanted, const MoveRules& rules,
                  GrowingGraph& graph, Routing& next) {
  return Mover(fabric, before, wanted, rules, graph, next).run();
}

}  // namespace weft
