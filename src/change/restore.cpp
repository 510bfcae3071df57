// Routes that are found one entry at a time, within whatever the others leave free. They are not balanced, but they
// need nothing of the engine, the lanes or the SLs that made the rest.

#include "change/change.hpp"
#include "change/entry_trials.hpp"
#include "change/stager.hpp"
#include "routing/route_tree.hpp"

namespace weft {
namespace {

class Restorer {
 public:
  Restorer(const Fabric& fabric, const Routing& before, const IdVector<SwitchId, bool>& frozen, Uses uses,
           GrowingGraph& graph, Routing& next)
      : fabric_(fabric),
        frozen_(frozen),
        next_(next.tables),
        unheard_(before.tables),
        trials_(fabric, before, next, uses, graph),
        if_heard_(fabric),
        if_unheard_(fabric),
        detours_(fabric.channels.size()) {}

  void restore(TargetId target) {
    target_ = target;
    read();
    if (if_unheard_.arriving().size() == fabric_.switches.size()) return;
    trials_.turn_to(target);
    const Endpoint& owner = fabric_.endpoints[fabric_.owner[target]];
    has_moved_ = frozen_;
    if (!frozen_[owner.at]) set(owner.at, owner.switch_port);
    read();
    // A new exit at the end of a lost route mends all of it.
    while (attach_all(true) || attach_all(false)) read();
    for (SwitchId at : fabric_.switches.ids()) {
      if (!has_moved_[at] && !if_unheard_.arrives(at) && !if_heard_.arrives(at)) next_.set(at, target, no_route);
    }
  }

 private:
  void read() {
    if_heard_.read(next_, target_);
    if_unheard_.read(unheard_, target_);
  }

  void set(SwitchId at, Port port) {
    next_.set(at, target_, port);
    unheard_.set(at, target_, port);
    has_moved_[at] = true;
  }

  bool attach_all(bool only_ends) {
    bool has_attached = false;
    for (SwitchId at : fabric_.switches.ids()) {
      if (!has_moved_[at] && !if_unheard_.arrives(at) && (!only_ends || if_unheard_[at].channel == no_id<ChannelId>))
        has_attached = attach(at) || has_attached;
    }
    return has_attached;
  }

  bool attach(SwitchId at) {
    std::vector<ChannelId> exits;
    for (ChannelId out : fabric_.leaving(at)) {
      if (if_heard_.arrives(fabric_.heads[out]) && if_unheard_.arrives(fabric_.heads[out])) exits.push_back(out);
    }
    std::ranges::sort(
        exits, {}, [&](ChannelId out) { return std::tuple(if_heard_[fabric_.heads[out]].hops, detours_[out], out); });
    const auto taken =
        std::ranges::find_if(exits, [&](ChannelId out) { return trials_.try_entry(at, fabric_.exit_ports[out]); });
    if (taken == exits.end()) return false;
    ++detours_[*taken];
    set(at, fabric_.exit_ports[*taken]);
    return true;
  }

  const Fabric& fabric_;
  const IdVector<SwitchId, bool>& frozen_;
  ForwardingTables& next_;
  ForwardingTables unheard_;  // the next tables, but with the earlier entries of the frozen switches
  EntryTrials trials_;
  TargetId target_{};
  RouteTree if_heard_;
  RouteTree if_unheard_;
  IdVector<SwitchId, bool> has_moved_;
  IdVector<ChannelId, std::uint32_t> detours_;
};

// A LID that is new or has moved takes the routes of another on its switch, whose dependencies are there already.
void copy_neighbours(const Fabric& fabric, ForwardingTables& tables) {
  const auto is_at_home = [&](TargetId target) {
    return tables.port(fabric.home(target), target) == fabric.endpoints[fabric.owner[target]].switch_port;
  };
  for (const Switch& each : fabric.switches) {
    std::vector<TargetId> known;
    std::vector<TargetId> added;
    for (EndpointId host : each.hosts) {
      for (TargetId target : fabric.endpoints[host].targets) (is_at_home(target) ? known : added).push_back(target);
    }
    for (std::size_t i = 0; i < added.size() && !known.empty(); ++i) {
      std::ranges::copy(tables.tree(known[i % known.size()]), tables.tree(added[i]).begin());
      tables.set(fabric.home(added[i]), added[i], fabric.endpoints[fabric.owner[added[i]]].switch_port);
    }
  }
}

}  // namespace

void restore_entries(const Fabric& fabric, const Routing& before, const IdVector<SwitchId, bool>& frozen, Uses uses,
                     GrowingGraph& graph, Routing& next) {
  Restorer restorer(fabric, before, frozen, uses, graph, next);
  for (TargetId target : fabric.owner.ids()) restorer.restore(target);
}

Stage restoring_stage(const Fabric& fabric, const Routing& held, const Routing& sent,
                      const IdVector<SwitchId, bool>& frozen) {
  return Stager(fabric, held, sent, {}).restoring(frozen);
}

Routing extended(const Fabric& earlier, const Routing& routing, const Fabric& fabric) {
  Routing now = carry_over(earlier, routing, fabric).routing;
  if (check(fabric, now).passes()) return now;
  copy_neighbours(fabric, now.tables);
  // What one round has cleared, the next can fill.
  for (const IdVector<SwitchId, bool> none(fabric.switches.size());;) {
    Routing next = restoring_stage(fabric, now, now, none).routing;
    if (next.tables == now.tables) return next;
    now = std::move(next);
  }
}

}  // namespace weft
