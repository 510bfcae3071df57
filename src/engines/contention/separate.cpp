// Moves flows that run at the same time off each other's channels.
//
// For one destination at a time, the flows through a switch are taken off their path and put on the cheapest one, by
// the prices of PhaseLoads. A switch that carries other flows to that destination keeps its entry. A move stands only
// if the tree still rises, which keeps the routing safe, and if it lifts no channel's all-pairs load past a limit.

#include "engines/contention/contention.hpp"

#include <cmath>

#include "engines/contention/phase_loads.hpp"
#include "engines/turns/ranked_grower.hpp"
#include "fabric/distances.hpp"

namespace weft {
namespace {

// The flows from one switch to one destination.
struct Source {
  SwitchId at;
  std::vector<Share> shares;
};

// Flows of unequal weight are told apart in eighths of the heaviest.
std::pair<double, unsigned> weight_and_units_per_link(const std::vector<Phase>& phases) {
  double lightest = std::numeric_limits<double>::infinity();
  double heaviest = 0;
  for (const Phase& phase : phases) {
    for (const Flow& flow : phase.flows)
      std::tie(lightest, heaviest) = std::pair(std::min(lightest, flow.weight), std::max(heaviest, flow.weight));
  }
  return {heaviest, lightest < heaviest ? 8 : 1};
}

class Separator {
 public:
  Separator(const Fabric& fabric, const std::vector<Phase>& phases, const Separation& how, RankedDraft& ranked)
      : fabric_(fabric),
        how_(how),
        draft_(ranked.draft),
        order_(ranked.order),
        grower_(fabric, ranked.order),
        random_(how.seed),
        loads_(fabric, phases, weight_and_units_per_link(phases).second),
        sources_(fabric.host_count),
        tree_(fabric.switches.size()),
        tree_loads_(fabric),
        through_(fabric.switches.size()),
        ways_(fabric.switches.size()) {
    const auto [heaviest, units] = weight_and_units_per_link(phases);
    IdVector<EndpointId, std::vector<std::pair<SwitchId, Share>>> arriving(fabric.host_count);
    for (std::uint32_t phase = 0; phase < phases.size(); ++phase) {
      for (const Flow& flow : phases[phase].flows) {
        const SwitchId from = fabric.endpoints[flow.source].at;
        const SwitchId to = fabric.endpoints[flow.destination].at;
        if (flow.weight > 0 && from != to && fabric.switches[from].piece == fabric.switches[to].piece)
          arriving[flow.destination].emplace_back(
              from, Share{phase, static_cast<std::uint32_t>(std::ceil(flow.weight / heaviest * units))});
      }
    }
    for (EndpointId host : fabric.hosts()) {
      std::ranges::stable_sort(arriving[host], {}, &std::pair<SwitchId, Share>::first);
      std::vector<Source>& sources = sources_[host];
      for (const auto& [from, share] : std::exchange(arriving[host], {})) {
        if (sources.empty() || sources.back().at != from) sources.push_back({from, {}});
        sources.back().shares.push_back(share);
      }
      const auto next = [&](SwitchId at) {
        return next_channel(fabric, draft_.tables, at, fabric.endpoints[host].targets.first);
      };
      for (const Source& source : sources) {
        for (ChannelId on = next(source.at); on != no_id<ChannelId>; on = next(fabric.heads[on]))
          loads_.add(on, source.shares);
      }
    }
  }

  // Returns whether anything moved.
  bool run_round() {
    bool moved = false;
    for (EndpointId host : fabric_.hosts()) {
      if (!sources_[host].empty() && improve_tree(host)) moved = true;
    }
    return moved;
  }

  // Gives each destination its earlier tree again, unless the flows would lose by it.
  void restore_idle_changes(const ForwardingTables& earlier) {
    for (EndpointId host : fabric_.hosts()) {
      const TargetId target = fabric_.endpoints[host].targets.first;
      if (earlier.has_tree_of(draft_.tables, target)) continue;
      const double before = loads_.crowding();
      exchange_tree(host, draft_.tables, earlier);
      if (loads_.crowding() > before) {
        exchange_tree(host, earlier, draft_.tables);
      } else {
        std::ranges::copy(earlier.tree(target), draft_.tables.tree(target).begin());
      }
    }
  }

  const PhaseLoads& loads() const { return loads_; }

 private:
  // The cheapest way on from a switch, for the branch that is being moved.
  struct Way {
    std::uint64_t search = 0;
    float price = 0;
    ChannelId channel{};
  };
  static constexpr float barred = std::numeric_limits<float>::infinity();

  template <class Visit>
  void each_onward(SwitchId at, Visit visit) const {
    for (ChannelId channel = tree_[at]; channel != no_id<ChannelId>; channel = tree_[fabric_.heads[channel]])
      visit(channel);
  }

  void exchange_tree(EndpointId host, const ForwardingTables& from, const ForwardingTables& to) {
    const TargetId target = fabric_.endpoints[host].targets.first;
    read_tree(fabric_, from, target, tree_);
    for (const Source& source : sources_[host])
      each_onward(source.at, [&](ChannelId channel) { loads_.remove(channel, source.shares); });
    read_tree(fabric_, to, target, tree_);
    for (const Source& source : sources_[host])
      each_onward(source.at, [&](ChannelId channel) { loads_.add(channel, source.shares); });
    tree_loads_.count(from, target, -1, draft_.traffic);
    tree_loads_.count(to, target, +1, draft_.traffic);
  }

  void note_sources(EndpointId host) {
    for (SwitchId at : std::exchange(carrying_, {})) through_[at].clear();
    for (const Source& source : sources_[host]) {
      each_onward(source.at, [&](ChannelId channel) {
        const SwitchId at = fabric_.channels[channel].from;
        if (through_[at].empty()) carrying_.push_back(at);
        through_[at].push_back(&source);
      });
    }
  }

  bool improve_tree(EndpointId host) {
    const TargetId target = fabric_.endpoints[host].targets.first;
    read_tree(fabric_, draft_.tables, target, tree_);
    note_sources(host);
    bool prepared = false;
    bool moved = false;
    for (SwitchId at : std::vector(carrying_)) {
      branch_.clear();
      for (const Source* source : through_[at])
        branch_.insert(branch_.end(), source->shares.begin(), source->shares.end());
      bool crowded = false;
      each_onward(at, [&](ChannelId channel) { crowded = crowded || loads_.is_crowded(channel, branch_); });
      if (!crowded) continue;
      if (!std::exchange(prepared, true)) prepare(fabric_.home(target));
      if (!move_branch(at)) continue;
      moved = true;
      note_sources(host);
    }
    if (moved) write_tree(fabric_, tree_, target, draft_.tables);
    return moved;
  }

  void prepare(SwitchId home) {
    if (std::exchange(home_, home) != home) hops_ = distances_from(fabric_, {home}).hops;
    tree_loads_.follow(tree_);
  }

  // A switch is free to change its entry if no flows but the branch's pass it.
  bool is_free(SwitchId at) const {
    return at == start_ || through_[at].empty() || (on_old_path(at) && through_[at].size() == through_[start_].size());
  }
  bool on_old_path(SwitchId at) const {
    return std::ranges::any_of(old_path_, [&](ChannelId channel) { return fabric_.heads[channel] == at; });
  }

  // Any price above `enough` stands for all of them.
  float price_via(ChannelId channel, float enough = barred) {
    const SwitchId to = fabric_.heads[channel];
    const bool is_old = std::ranges::find(old_path_, channel) != old_path_.end();
    if (to == start_ || (!is_old && draft_.traffic.strain(channel, tree_loads_[start_]) > how_.highest_strain))
      return barred;
    const Way& onward = way_from(to);
    if (onward.price == barred || onward.price > enough) return barred;
    if (!is_old && !fabric_.hop_weights.empty() && fabric_.hop_weights[channel] > 1) return barred;
    if (to != home_ && order_.plan.lanes == 1 && order_.rank(channel, 0) >= order_.rank(onward.channel, 0))
      return barred;
    return loads_.price(channel, branch_, onward.price, enough);
  }

  const Way& way_from(SwitchId at) {
    Way& way = ways_[at];
    if (way.search == searches_) return way;
    way = {searches_, at == home_ ? 0 : barred, tree_[at]};
    if (at == home_) return way;
    float best = price_via(tree_[at]);
    std::uint32_t ties = 1;
    for (ChannelId channel : is_free(at) ? fabric_.leaving(at) : IdRange<ChannelId>{}) {
      if (channel == tree_[at] || hops_[fabric_.heads[channel]] >= hops_[at]) continue;
      const float price = price_via(channel, best);
      if (price < best) ties = 0;
      if (price < best || (price == best && how_.is_exact && random_.below(ties + 1) == 0)) way.channel = channel;
      ties += price <= best ? 1 : 0;
      best = std::min(best, price);
    }
    way.price = best;
    return way;
  }

  bool move_branch(SwitchId at) {
    start_ = at;
    ++searches_;
    old_path_.clear();
    each_onward(at, [&](ChannelId channel) { old_path_.push_back(channel); });
    for (ChannelId channel : old_path_) loads_.remove(channel, branch_);
    const bool moved = way_from(at).price != barred && try_new_path();
    each_onward(at, [&](ChannelId channel) { loads_.add(channel, branch_); });
    return moved;
  }

  bool try_new_path() {
    std::vector<ChannelId> changes;
    for (SwitchId at = start_; at != home_; at = fabric_.heads[ways_[at].channel]) {
      if (ways_[at].channel != tree_[at]) changes.push_back(ways_[at].channel);
    }
    if (changes.empty()) return false;
    Tree changed = tree_;
    for (ChannelId channel : changes) changed[fabric_.channels[channel].from] = channel;
    if (grower_.needs_mending(changed, home_)) return false;
    // From the far end, so that the tree is whole after each step. Other senders' routes follow a changed entry.
    std::vector<ChannelId> undo;
    for (auto change = changes.rbegin(); change != changes.rend(); ++change) undo.push_back(redirect(*change));
    bool fits = true;
    each_onward(start_, [&](ChannelId channel) {
      fits = fits && (draft_.traffic.strain(channel) <= how_.highest_strain ||
                      std::ranges::find(old_path_, channel) != old_path_.end());
    });
    for (auto step = undo.rbegin(); !fits && step != undo.rend(); ++step) redirect(*step);
    return fits;
  }

  // Returns the channel that its switch took before.
  ChannelId redirect(ChannelId channel) {
    const SwitchId at = fabric_.channels[channel].from;
    const auto count = [&](std::int64_t routes) {
      each_onward(at, [&](ChannelId onward) {
        draft_.traffic.add(onward, routes);
        tree_loads_[fabric_.heads[onward]] += static_cast<std::uint32_t>(routes);
      });
    };
    count(-std::int64_t{tree_loads_[at]});
    const ChannelId before = std::exchange(tree_[at], channel);
    count(tree_loads_[at]);
    return before;
  }

  const Fabric& fabric_;
  const Separation& how_;
  Draft& draft_;
  const TurnOrder& order_;
  RankedGrower grower_;
  Random random_;
  PhaseLoads loads_;
  IdVector<EndpointId, std::vector<Source>> sources_;  // of each destination

  // Of the destination in hand.
  Tree tree_;
  TreeLoads tree_loads_;
  SwitchId home_ = no_id<SwitchId>;
  IdVector<SwitchId, Hops> hops_;
  IdVector<SwitchId, std::vector<const Source*>> through_;
  std::vector<SwitchId> carrying_;

  // Of the branch in hand.
  SwitchId start_{};
  std::vector<Share> branch_;
  std::vector<ChannelId> old_path_;
  IdVector<SwitchId, Way> ways_;
  std::uint64_t searches_ = 0;
};

}  // namespace

double separate(const Fabric& fabric, const std::vector<Phase>& phases, const Separation& how, RankedDraft& ranked) {
  Separator separator(fabric, phases, how, ranked);
  const PhaseLoads& loads = separator.loads();
  const double crowding = loads.crowding();
  const double time = loads.mean_time();
  const std::optional<Draft> earlier = how.is_exact && crowding > 0 ? std::optional(ranked.draft) : std::nullopt;
  for (unsigned round = 0; round < how.rounds && loads.crowding() > 0 && separator.run_round();) ++round;
  if (!earlier) return loads.mean_time();
  separator.restore_idle_changes(earlier->tables);
  if (loads.crowding() < crowding) return loads.mean_time();
  ranked.draft = *earlier;
  return time;
}

}  // namespace weft
