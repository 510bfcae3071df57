#include "update/moves.hpp"

#include <algorithm>
#include <bit>

#include "verify/mix.hpp"
#include "verify/route_tree.hpp"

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
        mix_(fabric, before, next, rules.uses),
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
  // Packets of one SL that hold a buffer.
  struct Holding {
    TracedHop hop;
    Sl sl;
  };

  bool is_done(TargetId target) const { return next_.tables.has_tree_of(wanted_, target); }
  bool differs(SwitchId at) const { return next_.tables.port(at, target_) != wanted_.port(at, target_); }

  void turn_to(TargetId target) {
    target_ = target;
    old_.read(before_.tables, target);
    aim_.read(wanted_, target);
    mix_.add(target, graph_.dependencies(), taken_);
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

  // Of the earlier entry for 0, and for 1 of the new one if that is another.
  ChannelId choice(SwitchId at, std::size_t entry) const {
    const Port port = next_.tables.port(at, target_);
    return entry == 0                                 ? old_[at].channel
           : port == before_.tables.port(at, target_) ? no_id<ChannelId>
                                                      : fabric_.channel_at(at, port);
  }
  std::uint16_t& taken(SwitchId at, std::size_t entry, unsigned sl) {
    return taken_[(std::size_t{2} * raw(at) + entry) * mix_.sl_span() + sl];
  }

  bool leads_to(SwitchId from, SwitchId to) {
    last_search_[from] = ++searches_;
    for (trail_.assign(1, from); !trail_.empty();) {
      const SwitchId at = trail_.back();
      trail_.pop_back();
      if (at == to) return true;
      for (const ChannelId out : {choice(at, 0), choice(at, 1)}) {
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
    undo_.clear();
    if (!is_new_way || graph_.settle(enter_new_way(at) && follow_on())) return true;
    next_.tables.set(at, target_, before_.tables.port(at, target_));
    for (auto step = undo_.rbegin(); step != undo_.rend(); ++step) *step->first = step->second;
    return false;
  }

  // `held` is null for packets that start at the switch.
  bool take(SwitchId at, Port in, std::size_t entry, const TracedHop* held, Sl sl) {
    const ChannelId out = choice(at, entry);
    if (out == no_id<ChannelId>) return true;
    for (const LaneMaps* lanes : std::array<const LaneMaps*, 2>{&before_.lanes, &next_.lanes}) {
      const TracedHop wanted{out, lanes->at_turn(at, in, fabric_.exit_ports[out])[sl]};
      if (wanted.vl == drop_vl) continue;
      if (held != nullptr && !graph_.try_add(*held, wanted)) return false;
      std::uint16_t& vls = taken(at, entry, sl);
      if ((vls >> wanted.vl & 1U) != 0) continue;
      undo_.emplace_back(&vls, vls);
      vls |= static_cast<std::uint16_t>(1U << wanted.vl);
      pending_.push_back({wanted, sl});
    }
    return true;
  }

  bool enter_new_way(SwitchId at) {
    pending_.clear();
    for (const SenderGroup& group : mix_.senders_at(at)) {
      for (unsigned sls = mix_.sls_sent(group, target_); sls != 0; sls &= sls - 1)
        take(at, group.in_port, 1, nullptr, static_cast<Sl>(std::countr_zero(sls)));
    }
    for (ChannelId back : fabric_.leaving(at)) {
      const Channel& link = fabric_.channels[back];
      const std::size_t entry = old_[link.to].channel == link.reverse ? 0 : 1;
      if (entry == 1 && next_.tables.port(link.to, target_) != link.to_port) continue;
      for (unsigned sl = 0; sl < mix_.sl_span(); ++sl) {
        for (unsigned vls = taken(link.to, entry, sl); vls != 0; vls &= vls - 1) {
          const TracedHop held{link.reverse, static_cast<Vl>(std::countr_zero(vls))};
          if (!take(at, link.from_port, 1, &held, static_cast<Sl>(sl))) return false;
        }
      }
    }
    return true;
  }

  bool follow_on() {
    while (!pending_.empty()) {
      const Holding packets = pending_.back();
      pending_.pop_back();
      const Channel& in = fabric_.channels[packets.hop.channel];
      if (!take(in.to, in.to_port, 0, &packets.hop, packets.sl) ||
          !take(in.to, in.to_port, 1, &packets.hop, packets.sl))
        return false;
    }
    return true;
  }

  const Fabric& fabric_;
  const Routing& before_;
  const ForwardingTables& wanted_;
  GrowingGraph& graph_;
  Routing& next_;
  Mix mix_;
  bool bridges_;
  bool has_bridged_ = false;
  bool graph_shows_circles_;  // since every switch sends
  IdVector<ChannelId, bool> is_inactive_;

  TargetId target_{};
  RouteTree old_;
  RouteTree aim_;
  RouteTree new_;
  Mix::Taken taken_;
  std::vector<std::pair<std::uint16_t*, std::uint16_t>> undo_;
  std::vector<Holding> pending_;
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
