#include <algorithm>
#include <bit>
#include <mutex>
#include <numeric>

#include <weft/update.hpp>

#include <weft/threads.hpp>
#include "verify/cycles.hpp"
#include "verify/mix.hpp"
#include "verify/standing.hpp"

namespace weft {
namespace {

// Takes away switches that no entry leads to, until none or only those on and behind a ring are left.
bool can_circle(const Fabric& fabric, const Routing& one, const Routing& other, TargetId target) {
  IdVector<SwitchId, std::uint32_t> entering(fabric.switches.size());
  const auto each_next = [&](SwitchId at, auto visit) {
    for (const Routing* routing : {&one, &other}) {
      if (const ChannelId out = next_channel(fabric, routing->tables, at, target); out != no_id<ChannelId>)
        visit(fabric.heads[out]);
    }
  };
  for (SwitchId at : fabric.switches.ids()) each_next(at, [&](SwitchId next) { ++entering[next]; });
  std::vector<SwitchId> gone;
  gone.reserve(entering.size());
  for (SwitchId at : fabric.switches.ids()) {
    if (entering[at] == 0) gone.push_back(at);
  }
  for (std::size_t i = 0; i < gone.size(); ++i) {
    each_next(gone[i], [&](SwitchId next) {
      if (--entering[next] == 0) gone.push_back(next);
    });
  }
  return gone.size() < entering.size();
}

// Whether packets to one LID arrive, whichever of two routings' entries and lanes they meet.
class ArrivalInAnyMix {
 public:
  ArrivalInAnyMix(const Fabric& fabric, const Routing& one, const Routing& other, TargetId target)
      : fabric_(fabric), routings_{&one, &other}, target_(target) {}

  bool from(EndpointId source) {
    const Endpoint& end = fabric_.endpoints[source];
    return std::all_of(routings_.begin(), routings_.end(), [&](const Routing* granting) {
      const Sl sl = granting->sls.sl(source, target_);
      known_.at(sl).resize(2 * fabric_.switches.size());
      return routings_[0]->lanes.at_source(source)[sl] != drop_vl &&
             routings_[1]->lanes.at_source(source)[sl] != drop_vl && onward(end.at, end.switch_port, sl);
    });
  }

 private:
  enum class Answer : std::uint8_t { unasked, no, yes };

  // NOLINTNEXTLINE(misc-no-recursion): as deep as a route is long
  bool onward(SwitchId at, Port in, Sl sl) {
    for (std::size_t i = 0; i < 2; ++i) {
      const Port out = routings_.at(i)->tables.port(at, target_);
      const Socket socket = fabric_.socket(at, out);
      if (socket.channel == no_id<ChannelId> && socket.endpoint != fabric_.owner[target_]) return false;
      if (routings_[0]->lanes.at_turn(at, in, out)[sl] == drop_vl ||
          routings_[1]->lanes.at_turn(at, in, out)[sl] == drop_vl)
        return false;
      if (socket.channel == no_id<ChannelId>) continue;
      Answer& answer = known_.at(sl)[std::size_t{2} * raw(at) + i];
      if (answer == Answer::unasked) {
        // A packet that comes back to here circles.
        answer = Answer::no;
        const Channel& channel = fabric_.channels[socket.channel];
        if (onward(channel.to, channel.to_port, sl)) answer = Answer::yes;
      }
      if (answer == Answer::no) return false;
    }
    return true;
  }

  const Fabric& fabric_;
  std::array<const Routing*, 2> routings_;
  TargetId target_;
  std::array<std::vector<Answer>, sl_count> known_;
};

// Follows each pair of hosts through the old routing and the stages.
class PairFates {
 public:
  PairFates(const Fabric& fabric, std::vector<const Routing*> routings)
      : fabric_(fabric), routings_(std::move(routings)), narrowed_(routings_.size()) {
    for (std::size_t i = 0; i < routings_.size(); ++i) {
      std::optional<Routing>& narrowed = narrowed_[i];
      narrowed = without_missing_vls(fabric, *routings_[i]);
      if (narrowed) routings_[i] = &*narrowed;
      lanes_drop_ = lanes_drop_ || routings_[i]->lanes.drops_any(sl_count - 1);
    }
  }

  // Returns the sources that are dropped, and adds those that wait to each step's count.
  std::vector<EndpointId> to(EndpointId destination, std::vector<std::uint64_t>& waiting) const {
    const std::size_t steps = routings_.size() - 1;
    std::vector<std::vector<EndpointId>> lists(steps + 1);  // the last is of those dropped
    for (TargetId target : fabric_.endpoints[destination].targets) {
      if (!lanes_drop_ && std::all_of(routings_.begin(), routings_.end(), [&](const Routing* each) {
            return each->tables.has_tree_of(routings_[0]->tables, target);
          }))
        continue;
      const std::vector<char> first = sure(0, 0, target);
      const std::vector<char> last = sure(steps, steps, target);
      for (std::size_t step = 0; step < steps; ++step) {
        const std::vector<char> mixed = sure(step, step + 1, target);
        const std::vector<char> after = step + 1 == steps ? last : sure(step + 1, step + 1, target);
        for (EndpointId source : fabric_.hosts()) {
          if (source == destination || last[raw(source)] == 0) continue;
          if (after[raw(source)] == 0) lists[step].push_back(source);
          if (first[raw(source)] != 0 && mixed[raw(source)] == 0) lists[steps].push_back(source);
        }
      }
    }
    for (std::vector<EndpointId>& list : lists) {
      std::sort(list.begin(), list.end());
      list.erase(std::unique(list.begin(), list.end()), list.end());
    }
    for (std::size_t step = 0; step < steps; ++step) waiting[step] += lists[step].size();
    return std::move(lists[steps]);
  }

 private:
  // For each host. Unless lanes drop packets, all hosts of a switch fare alike.
  std::vector<char> sure(std::size_t one, std::size_t other, TargetId target) const {
    ArrivalInAnyMix ways(fabric_, *routings_[one], *routings_[other], target);
    std::vector<char> result(fabric_.host_count);
    for (const Switch& each : fabric_.switches) {
      for (EndpointId host : each.hosts) {
        result[raw(host)] =
            lanes_drop_ || host == each.hosts.first ? static_cast<char>(ways.from(host)) : result[raw(host) - 1];
      }
    }
    return result;
  }

  const Fabric& fabric_;
  std::vector<const Routing*> routings_;
  std::vector<std::optional<Routing>> narrowed_;
  bool lanes_drop_ = false;
};

StepVerdict check_step(const Fabric& fabric, const Routing& before, const Stage& stage) {
  const Routing& after = stage.routing;
  require_fit(fabric, after, false);
  const unsigned vl_span = std::max(before.lanes.vl_span(), after.lanes.vl_span());
  StepVerdict verdict{stage.covers};
  const Dependencies mixed = mixed_dependencies(fabric, before, after, stage.covers, vl_span);
  verdict.covers.multicast = stage.covers.multicast && before.has_trees() && after.has_trees();
  verdict.loop = find_cycle(mixed);
  verdict.adds_loop = !verdict.loop.empty();
  // Only a loop between hosts is excused, since any other could have been left uncovered.
  if (verdict.adds_loop && stage.covers == Uses{})
    verdict.adds_loop = adds_cycle(mixed, mixed_dependencies(fabric, before, before, {}, vl_span));
  for (TargetId target : fabric.owner.ids()) {
    if (!before.tables.has_tree_of(after.tables, target) && can_circle(fabric, before, after, target) &&
        !can_circle(fabric, before, before, target))
      ++verdict.circling_lids;
  }
  return verdict;
}

// For the endpoints and LIDs of the fabric. `earlier` may have further ones.
bool have_other_sls(const Fabric& fabric, const PathSls& earlier, const PathSls& later) {
  if (earlier == later) return false;
  for (EndpointId source : fabric.hosts()) {
    for (TargetId target : fabric.owner.ids()) {
      if (earlier.sl(source, target) != later.sl(source, target) && fabric.owner[target] != source) return true;
    }
  }
  return false;
}

bool lanes_ignore_sls(const Fabric& fabric, const LaneMaps& lanes) {
  return lane_after_each_channel(fabric, lanes).has_value();
}

// A connection keeps the SL that it was opened with, so the first routing's SLs meet every later stage.
bool open_connections_can_loop(const Fabric& fabric, const Routing& held, std::span<const Stage> stages) {
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const Routing& before = i == 0 ? held : stages[i - 1].routing;
    const Routing& after = stages[i].routing;
    if (!have_other_sls(fabric, held.sls, after.sls) ||
        (lanes_ignore_sls(fabric, before.lanes) && lanes_ignore_sls(fabric, after.lanes)))
      continue;
    const unsigned vl_span = std::max(before.lanes.vl_span(), after.lanes.vl_span());
    const Dependencies granted = mixed_dependencies(fabric, before, after, stages[i].covers, vl_span);
    const Routing lingering{"", before.tables, held.sls, before.lanes};
    const Dependencies open = mixed_dependencies(fabric, lingering, after, stages[i].covers, vl_span);
    if (adds_cycle(granted.united_with(open), granted)) return true;
  }
  return false;
}

Knowledge doubts_of_update(const Fabric& fabric, const Routing& held, std::span<const Stage> stages,
                           const UpdateVerdict& verdict) {
  Knowledge given = held.provenance.knowledge;
  bool on_one_lane = held.lanes.is_single_lane();
  for (const Stage& stage : stages) {
    given.add(stage.routing.provenance.knowledge);
    on_one_lane = on_one_lane && stage.routing.lanes.is_single_lane();
  }
  Knowledge knowledge = doubts_that_matter(given, {on_one_lane && verdict.old_loop_ends() == 0, !on_one_lane});
  for (const StepVerdict& step : verdict.steps()) {
    if (step.loop.empty()) assume_only(step.covers, knowledge);
  }
  if (open_connections_can_loop(fabric, held, stages))
    knowledge.assume(Part::connections, "no connection stays open on its old SL");
  return knowledge;
}

}  // namespace

std::uint64_t UpdateVerdict::dropped_pairs() const {
  return std::accumulate(dropped_.begin(), dropped_.end(), std::uint64_t{0},
                         [](std::uint64_t sum, const DroppedPairs& each) { return sum + each.sources.size(); });
}

bool UpdateVerdict::proven() const {
  return !steps_.empty() && knowledge_.overall() != Certainty::unknown &&
         std::none_of(steps_.begin(), steps_.end(),
                      [](const StepVerdict& step) { return step.adds_loop || step.circling_lids > 0; });
}

// A step adds no loop, so it has one exactly if the stage before it has.
std::size_t UpdateVerdict::old_loop_ends() const {
  return static_cast<std::size_t>(
      std::count_if(steps_.begin(), steps_.end(), [](const StepVerdict& step) { return !step.loop.empty(); }));
}

UpdateVerdict check_update(const Fabric& fabric, const Routing& held, std::span<const Stage> stages) {
  require_fit(fabric, held, true);
  UpdateVerdict verdict;
  std::vector<const Routing*> routings{&held};
  for (const Stage& stage : stages) {
    verdict.steps_.push_back(check_step(fabric, *routings.back(), stage));
    routings.push_back(&stage.routing);
  }
  if (std::ranges::any_of(routings, [](const Routing* each) { return !each->groups.empty(); }))
    throw Refusal("stages are proven for static routes only: switch adaptive routing off meanwhile");
  verdict.knowledge_ = doubts_of_update(fabric, held, stages, verdict);
  const PairFates fates(fabric, std::move(routings));
  verdict.dropped_.resize(fabric.host_count);
  std::mutex merging;
  parallel_slices(fabric.host_count, [&](std::size_t begin, std::size_t end) {
    std::vector<std::uint64_t> waiting(stages.size());
    for (EndpointId host : id_range<EndpointId>(begin, end))
      verdict.dropped_[raw(host)] = {host, fates.to(host, waiting)};
    const std::scoped_lock lock(merging);
    for (std::size_t step = 0; step < waiting.size(); ++step) verdict.steps_[step].waiting_pairs += waiting[step];
  });
  std::erase_if(verdict.dropped_, [](const DroppedPairs& each) { return each.sources.empty(); });
  return verdict;
}

Update prove_update(const Fabric& fabric, const Routing& held, std::vector<Stage> stages) {
  Update update{{}, check_update(fabric, held, stages)};
  if (!update.verdict.proven()) throw Refusal("the plan for the update fails its check");
  const auto shared = std::make_shared<const Fabric>(fabric);
  for (Stage& stage : stages) update.stages.push_back({shared, std::move(stage.routing)});
  return update;
}

}  // namespace weft
