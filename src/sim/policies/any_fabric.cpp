// Minimal routes and detours on any connected fabric.
//
// The switches are put in an order, so each hop goes up or down. A packet moves to the next lane whenever it goes up
// after going down, and at the switch that its detour leads through. Within a lane no route then turns from down to up,
// so no cycle can close. Of the shortest paths a packet may take all that fit the lanes which the worst pair needs.

#include "sim/policies/policies.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <weft/threads.hpp>
#include "fabric/distances.hpp"

namespace weft::sim {
namespace {

// What a packet's stage holds.
struct Progress {
  bool has_started = false;
  bool is_homeward = false;
  bool went_down = false;
  unsigned rises = 0;  // on this leg

  static Progress of(std::uint8_t stage) { return {(stage & 1) != 0, (stage & 2) != 0, (stage & 4) != 0, stage / 8U}; }
  std::uint8_t stage() const {
    return static_cast<std::uint8_t>(1U + (is_homeward ? 2 : 0) + (went_down ? 4 : 0) + 8 * rises);
  }
};

struct PortList {
  std::array<Port, highest_port> ports;
  std::size_t size = 0;

  operator std::span<const Port>() const { return {ports.data(), size}; }
};

class ShortestWays {
 public:
  ShortestWays(const Fabric& fabric, const Shape& shape)
      : fabric_(fabric), height_(fabric.switches.size()), rows_(fabric.switches.size()) {
    if (fabric.switches.size() > 8192) throw Refusal("on a fabric of this shape a policy takes at most 8,192 switches");
    std::vector<SwitchId> order = distances_from(fabric, {SwitchId{}}).nearest_first;
    if (shape.kind == ShapeKind::tree)
      std::ranges::stable_sort(order, std::greater(), [&](SwitchId at) { return shape.level[at]; });
    for (std::size_t i = 0; i < order.size(); ++i) height_[order[i]] = order.size() - i;
    for (SwitchId at : fabric.switches.ids()) {
      if (!fabric.switches[at].hosts.empty()) ends.push_back(at);
    }
    parallel_for(fabric.switches.size(), [&](std::size_t goal) { survey(id_at<SwitchId>(goal)); });
    for (SwitchId goal : ends) {
      for (SwitchId from : ends) most_rises = std::max<unsigned>(most_rises, rows_[goal][from].rises[0]);
    }
    if (most_rises >= data_vl_count) throw Refusal("the shortest paths of this fabric would need more than 15 VLs");
  }

  Hops hops(SwitchId from, SwitchId to) const { return rows_[to][from].hops; }

  Progress after(Progress progress, SwitchId at, SwitchId next) const {
    const bool goes_down = height_[next] < height_[at];
    return {true, progress.is_homeward, goes_down, progress.rises + (progress.went_down && !goes_down ? 1 : 0)};
  }

  PortList towards(SwitchId goal, SwitchId at, Progress progress) const {
    PortList ways;
    for (ChannelId id : fabric_.leaving(at)) {
      const SwitchId next = fabric_.heads[id];
      if (hops(next, goal) >= hops(at, goal)) continue;
      const Progress then = after(progress, at, next);
      if (then.rises + rows_[goal][next].rises[then.went_down ? 1 : 0] <= most_rises)
        ways.ports[ways.size++] = fabric_.exit_ports[id];
    }
    return ways;
  }

  std::vector<SwitchId> ends;  // the switches with hosts
  unsigned most_rises = 0;

 private:
  struct Entry {
    Hops hops = 0;
    std::array<std::uint8_t, 2> rises{};  // the fewest still to come, after going up and after going down
  };

  void survey(SwitchId goal) {
    const Distances distances = distances_from(fabric_, {goal});
    IdVector<SwitchId, Entry>& row = rows_[goal];
    row.resize(fabric_.switches.size());
    for (SwitchId at : std::span(distances.nearest_first).subspan(1)) {
      Entry& own = row[at] = {distances.hops[at], {data_vl_count, data_vl_count}};
      for (ChannelId id : fabric_.leaving(at)) {
        const SwitchId next = fabric_.heads[id];
        if (distances.hops[next] >= own.hops) continue;
        const bool goes_down = height_[next] < height_[at];
        const std::uint8_t later = row[next].rises[goes_down ? 1 : 0];
        own.rises = {std::min(own.rises[0], later),
                     std::min(own.rises[1], static_cast<std::uint8_t>(later + (goes_down ? 0 : 1)))};
      }
    }
  }

  const Fabric& fabric_;
  IdVector<SwitchId, std::size_t> height_;
  IdVector<SwitchId, IdVector<SwitchId, Entry>> rows_;  // by goal
};

class AnyFabric final : public Policy {
 public:
  AnyFabric(const Fabric& fabric, const Shape& shape, const Model& model, Detouring rule)
      : fabric_(fabric),
        model_(model),
        rule_(rule),
        ways_(fabric, shape),
        none_(static_cast<std::uint32_t>(ways_.ends.size())) {}

  unsigned lanes() const override { return (ways_.most_rises + 1) * (rule_ == Detouring::none ? 1 : 2); }

  Step route(const Junction& junction) const override {
    const SwitchId at = junction.at;
    Progress progress = Progress::of(junction.stage);
    SwitchId goal{junction.goal};
    Step step{.lane = junction.lane};
    if (!progress.has_started) {
      const std::uint32_t via = rule_ == Detouring::none
                                    ? none_
                                    : junction.choose(none_ + 1, [&](Senses& senses) { return decide(senses, at); });
      progress.is_homeward = via == none_ || ways_.ends[via] == at;
      goal = progress.is_homeward ? junction.destination() : ways_.ends[via];
      step.level = progress.is_homeward ? 0 : ways_.hops(at, goal) == 1 ? 1 : 2;
    } else if (!progress.is_homeward && goal == at) {
      progress = {true, true};
      goal = junction.destination();
      ++step.lane;
    }
    // A proof also tries switches that no packet is for.
    if (goal == at || fabric_.switches[goal].hosts.empty()) return {.lane = junction.lane};
    const PortList ways = ways_.towards(goal, at, progress);
    step.port = ways.ports[junction.choose(static_cast<std::uint32_t>(ways.size), [&](Senses& senses) -> std::size_t {
      return rule_ <= Detouring::always ? at_random(senses, ways) : emptiest(senses, ways);
    })];
    const Progress then = ways_.after(progress, at, fabric_.heads[fabric_.channel_at(at, step.port)]);
    return {raw(goal), then.stage(), step.port, static_cast<Vl>(step.lane + then.rises - progress.rises), step.level};
  }

 private:
  // A position among the switches with hosts, or `none_`.
  std::uint32_t decide(Senses& senses, SwitchId at) const {
    const SwitchId home = senses.destination();
    const std::uint32_t via = home == at || none_ < 3          ? none_
                              : rule_ == Detouring::always     ? random_via(senses, at, home)
                              : rule_ == Detouring::by_backlog ? cheapest_via(senses, at, home)
                                                               : lowest_clear_via(senses, at, home);
    senses.explain(
        [&] { return via == none_ ? "the minimal route" : "a detour through " + describe(fabric_, ways_.ends[via]); });
    return via;
  }

  std::uint32_t random_via(Senses& senses, SwitchId at, SwitchId home) const {
    std::uint32_t via = 0;
    do {
      via = senses.random().below(none_);
    } while (ways_.ends[via] == at || ways_.ends[via] == home);
    return via;
  }

  Port first_port(Senses& senses, SwitchId at, SwitchId goal) const {
    const PortList ways = ways_.towards(goal, at, {});
    return ways.ports[emptiest_way(senses, ways)];
  }

  std::int64_t hops_through(std::uint32_t via, SwitchId at, SwitchId home) const {
    return ways_.hops(at, ways_.ends[via]) + ways_.hops(ways_.ends[via], home);
  }

  std::uint32_t cheapest_via(Senses& senses, SwitchId at, SwitchId home) const {
    const auto threshold = static_cast<std::int64_t>(model_.ugal_threshold * senses.port_buffer());
    std::pair best(std::int64_t{senses.backlog(first_port(senses, at, home))} * ways_.hops(at, home), none_);
    for (unsigned sample = 0; sample < model_.ugal_samples && best.first > threshold; ++sample) {
      const std::uint32_t via = random_via(senses, at, home);
      best = std::min(
          best,
          {senses.backlog(first_port(senses, at, ways_.ends[via])) * hops_through(via, at, home) + threshold, via});
    }
    return best.second;
  }

  std::uint32_t lowest_clear_via(Senses& senses, SwitchId at, SwitchId home) const {
    const PortReport minimal = senses.own_report(first_port(senses, at, home));
    if (!minimal.congested) return none_;
    std::pair best(std::int64_t{minimal.backlog} * ways_.hops(at, home), none_);
    // Returns whether it is the best so far, and clear.
    const auto consider = [&](std::uint32_t via) {
      const PortReport report = senses.own_report(first_port(senses, at, ways_.ends[via]));
      const std::int64_t cost = report.backlog * hops_through(via, at, home);
      if (report.minimal_share > model_.amlr_busy * minimal.minimal_share || cost >= best.first) return false;
      best = {cost, via};
      return !report.congested;
    };
    bool is_clear = false;
    const IdRange<ChannelId> own = fabric_.leaving(at);
    for (unsigned sample = 0; sample < model_.amlr_samples; ++sample) {
      const SwitchId next = fabric_.heads[own[senses.random().below(own.size())]];
      // From a neighbour whose shortest way leads back here, the detour would be none.
      if (next == at || fabric_.switches[next].hosts.empty() || ways_.hops(next, home) > ways_.hops(at, home)) continue;
      is_clear |= consider(static_cast<std::uint32_t>(std::ranges::lower_bound(ways_.ends, next) - ways_.ends.begin()));
    }
    for (unsigned sample = 0; !is_clear && sample < model_.amlr_samples; ++sample)
      consider(random_via(senses, at, home));
    return best.second;
  }

  const Fabric& fabric_;
  const Model& model_;
  Detouring rule_;
  ShortestWays ways_;
  std::uint32_t none_;
};

}  // namespace

std::unique_ptr<Policy> make_for_any_fabric(const Fabric& fabric, const Shape& shape, const Model& model,
                                            Detouring rule) {
  return std::make_unique<AnyFabric>(fabric, shape, model, rule);
}

}  // namespace weft::sim
