#include "change/moves.hpp"

#include <algorithm>
#include <climits>

#include "change/entry_trials.hpp"
#include "routing/route_tree.hpp"

namespace weft {
namespace {

class Mover {
 public:
  Mover(const Fabric& fabric, const Routing& before, const ForwardingTables& wanted, const MoveRules& rules,
        GrowingGraph& graph, Routing& next)
      : fabric_(fabric),
        before_(before),
        wanted_(wanted),
        next_(next),
        trials_(fabric, before, next, rules.uses, graph),
        bridges_(rules.bridges),
        sheds_(rules.sheds),
        is_inactive_(fabric.channels.size()),
        old_(fabric),
        aim_(fabric),
        new_(fabric) {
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
      const bool works = std::ranges::all_of(served, [&](SwitchId at) {
        return old_.arrives(at) || (sheds_ && (fabric_.switches[at].hosts.empty() || !is_of_a_host(target)));
      });
      (works ? working : lost).push_back(target);
    }
    for (TargetId target : lost) move_tree(target);
    for (TargetId target : lost) {
      if (!is_done(target)) bridge_or_clear(target);
    }
    for (TargetId target : working) move_tree(target);
    for (TargetId target : sheds_ ? fabric_.owner.ids() : IdRange<TargetId>{}) {
      if (!is_done(target)) shed(target);
    }
    return has_bridged_;
  }

  void sidestep() {
    for (TargetId target : fabric_.owner.ids()) {
      if (!is_done(target)) sidestep(target);
    }
  }

 private:
  bool is_of_a_host(TargetId target) const { return fabric_.is_host(fabric_.owner[target]); }
  bool is_done(TargetId target) const { return next_.tables.has_tree_of(wanted_, target); }
  bool differs(SwitchId at) const { return next_.tables.port(at, target_) != wanted_.port(at, target_); }

  void turn_to(TargetId target) {
    target_ = target;
    old_.read(before_.tables, target);
    aim_.read(wanted_, target);
    trials_.turn_to(target);
  }

  void move_tree(TargetId target) {
    turn_to(target);
    bool had_arrived = true;
    for (SwitchId at : aim_.arriving()) {
      if (!differs(at)) continue;
      had_arrived = false;
      const ChannelId out = aim_[at].channel;
      if (out == no_id<ChannelId> || !old_.arrives(at) || (old_.arrives(aim_[at].to) && !is_inactive_[out]))
        trials_.try_entry(at, wanted_.port(at, target));
    }
    // The wanted tables lose these switches. One that works waits until no other depends on it.
    for (SwitchId at : fabric_.switches.ids()) {
      if (!aim_.arrives(at) && differs(at) && (had_arrived || !old_.arrives(at)))
        trials_.try_entry(at, wanted_.port(at, target));
    }
  }

  void bridge_or_clear(TargetId target) {
    turn_to(target);
    new_.read(next_.tables, target);
    for (SwitchId at : aim_.arriving()) {
      for (ChannelId out : bridges_&& differs(at) && !new_.arrives(at) ? fabric_.leaving(at) : IdRange<ChannelId>{}) {
        if (!new_.arrives(fabric_.heads[out]) || !trials_.try_entry(at, fabric_.exit_ports[out])) continue;
        new_.read(next_.tables, target);
        has_bridged_ = true;
        break;
      }
    }
    for (SwitchId at : fabric_.switches.ids()) {
      if (differs(at) && !new_.arrives(at) && !old_.arrives(at)) next_.tables.set(at, target, no_route);
    }
  }

  // Each stuck switch looks for the neighbour whose route has the fewest entries still to move.
  void sidestep(TargetId target) {
    turn_to(target);
    new_.read(next_.tables, target);
    IdVector<SwitchId, unsigned> to_move(fabric_.switches.size(), UINT_MAX);
    const auto count = [&] {
      for (SwitchId at : new_.arriving())
        to_move[at] = new_[at].channel == no_id<ChannelId> ? 0 : to_move[new_[at].to] + (differs(at) ? 1 : 0);
    };
    count();
    std::vector<ChannelId> exits;
    for (SwitchId at : aim_.arriving()) {
      if (!differs(at) || !new_.arrives(at) || next_.tables.port(at, target) != before_.tables.port(at, target))
        continue;
      exits.clear();
      for (ChannelId out : fabric_.leaving(at)) {
        const SwitchId to = fabric_.heads[out];
        if (!is_inactive_[out] && old_.arrives(to) && to_move[to] < to_move[new_[at].to]) exits.push_back(out);
      }
      std::ranges::sort(exits, {}, [&](ChannelId out) {
        return std::tuple(to_move[fabric_.heads[out]], new_[fabric_.heads[out]].hops, out);
      });
      if (std::ranges::none_of(exits, [&](ChannelId out) { return trials_.try_entry(at, fabric_.exit_ports[out]); }))
        continue;
      new_.read(next_.tables, target);
      count();
    }
  }

  void shed(TargetId target) {
    target_ = target;
    IdVector<SwitchId, bool> carries(fabric_.switches.size());
    std::vector<SwitchId> pending = is_of_a_host(target) ? fabric_.switches.ids().to_vector() : std::vector<SwitchId>{};
    std::erase_if(pending, [&](SwitchId at) { return fabric_.switches[at].hosts.empty(); });
    while (!pending.empty()) {
      const SwitchId at = pending.back();
      pending.pop_back();
      if (carries[at]) continue;
      carries[at] = true;
      for (const Routing* each : {&before_, &std::as_const(next_)}) {
        if (const ChannelId out = next_channel(fabric_, each->tables, at, target); out != no_id<ChannelId>)
          pending.push_back(fabric_.heads[out]);
      }
    }
    for (SwitchId at : fabric_.switches.ids()) {
      if (differs(at) && !carries[at]) next_.tables.set(at, target, no_route);
    }
  }

  const Fabric& fabric_;
  const Routing& before_;
  const ForwardingTables& wanted_;
  Routing& next_;
  EntryTrials trials_;
  bool bridges_;
  bool sheds_;
  bool has_bridged_ = false;
  IdVector<ChannelId, bool> is_inactive_;

  TargetId target_{};
  RouteTree old_;
  RouteTree aim_;
  RouteTree new_;
};

}  // namespace

bool move_entries(const Fabric& fabric, const Routing& before, const ForwardingTables& wanted, const MoveRules& rules,
                  GrowingGraph& graph, Routing& next) {
  return Mover(fabric, before, wanted, rules, graph, next).run();
}

void sidestep_entries(const Fabric& fabric, const Routing& before, const ForwardingTables& wanted,
                      const MoveRules& rules, GrowingGraph& graph, Routing& next) {
  Mover(fabric, before, wanted, rules, graph, next).sidestep();
}

}  // namespace weft
