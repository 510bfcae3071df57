// A closed workload, packet by packet. It may take any time: the clock skips what is idle, and is turned back before it
// would overflow.

#include <weft/threads.hpp>

#include "sim/core/simulate.hpp"
#include "sim/stats/statistics.hpp"
#include "sim/traffic/adapters.hpp"

namespace weft::sim {
namespace {

Scenario in_one_shard(Scenario scenario) {
  Network& network = scenario.network;
  network.shards.assign(1, network.wires.ids());
  for (Wire& wire : network.wires) wire.peer_shard = 0;
  return scenario;
}

class ClosedRun {
 public:
  ClosedRun(const Scenario& scenario, const RunPlan& plan)
      : scenario_(in_one_shard(scenario)),
        network_(scenario_.network),
        world_(scenario_, plan, {0, never}),
        shard_(*world_.shards.front()),
        adapters_(shard_) {
    world_.adapters = &adapters_;
    if (plan.counts_ports) counter_.emplace(world_);
  }

  Point execute() {
    const RunPlan& plan = world_.plan;
    const double limit = plan.cycles ? static_cast<double>(*plan.cycles) : FairShare::never_ends;
    for (const Outage::Moment& moment : moments_of(plan.outage, scenario_)) {
      if (!run_to(std::min(limit, moment.cycle)) || moment.cycle > limit) break;
      point_.events.push_back({moment.cycle, moment.what});
      take_effect(world_, *plan.outage, moment);
    }
    if (!run_to(limit) && point_.deadlock.empty()) adapters_.playback.require_ended();
    adapters_.playback.report(point_);
    measure();
    return std::move(point_);
  }

 private:
  // Returns whether there is more to do.
  bool run_to(double cycle) {
    const Tick stride = counter_ ? PortCounter::period : std::max<Tick>(64, network_.transit);
    const Tick between_checks = std::max(8 * network_.transit, 16 * static_cast<Tick>(network_.port_flits()));
    const auto ticks_until = [&](double end) {
      return std::ceil(end * ticks_per_cycle) - adapters_.epoch - shard_.now;
    };
    while (ticks_until(cycle) > 0 && point_.deadlock.empty()) {
      if (shard_.packets.is_unused() && shard_.wheel.events.is_unused()) {
        const double next = adapters_.playback.next_time();
        if (next == FairShare::never_ends) return false;
        skip(std::max(0.0, ticks_until(std::min(next, cycle))));
      }
      if (shard_.now >= 2 * span) turn_clock_back(span);
      world_.shards.front()->run_until(shard_.now + static_cast<Tick>(std::min<double>(stride, ticks_until(cycle))));
      stop_if_cancelled();
      if (counter_) counter_->sample(shard_.now, stride);
      if ((since_check_ += stride) < between_checks) continue;
      since_check_ = 0;
      point_.deadlock = find_deadlock(world_);
    }
    return point_.deadlock.empty();
  }

  void skip(double ticks) {
    const double kept = std::min<double>(ticks, span);
    shard_.now += static_cast<Tick>(kept);
    adapters_.epoch += ticks - kept;
    shard_.next_chore = 0;
  }

  // By a multiple of the timing wheel, so that each event stays in its slot.
  void turn_clock_back(Tick by) {
    adapters_.epoch += by;
    for (Tick* time : {&shard_.now, &shard_.next_survey, &shard_.next_chore}) turn_back(*time, by);
    for (PortState& port : world_.ports) {
      for (Tick* time : {&port.link_free, &port.output_free, &port.input_free, &port.wake_at}) turn_back(*time, by);
    }
    world_.earlier_flits.resize(world_.lanes.size());
    for (std::size_t i = 0; LaneState & lane : world_.lanes) {
      for (Tick* time : {&lane.input_free, &lane.output_free}) turn_back(*time, by);
      world_.earlier_flits[i++] += std::exchange(lane.flits_sent, 0);
    }
    for (PacketId id : id_range<PacketId>(0, shard_.packets.capacity())) {
      turn_back(shard_.packets[id].tail, by);
      if (!shard_.packets[id].is(Packet::notification)) turn_back(shard_.packets[id].created, by);
    }
    for (Throttle& throttle : world_.throttles) throttle.turn_clock_back(by);
    for (Notifier& notifier : world_.notifiers) notifier.turn_clock_back(by);
    for (Notices& notices : world_.notices) turn_back(notices.arrival, by);
    for (std::vector<Tick>& newest : world_.newest) {
      for (Tick& time : newest) turn_back(time, by);
    }
  }

  void measure() {
    const double cycles = std::max(1.0, point_.completion.value_or(adapters_.cycle()));
    std::vector<LinkTotals> totals(network_.wires.size());
    for (PortId port : network_.wires.ids()) {
      for (unsigned lane = 0; lane < network_.lanes; ++lane) totals[raw(port)].flits += world_.flits_sent(port, lane);
      totals[raw(port)].held = adapters_.held[port] / ticks_per_cycle;
    }
    if (counter_) point_.ports = counter_->counts();
    point_.drained = point_.completion.has_value();
    point_.in_flight = audit_conservation(world_);
    measure_links(
        scenario_, cycles, [&](PortId port, unsigned lane) { return world_.flits_sent(port, lane); }, point_);
    summarise_packets(world_, shard_.tally, point_);
    measure_closed(scenario_, world_.plan, cycles, totals, point_);
    collect_trace(world_, point_);
    if (!point_.deadlock.empty()) point_.state = State::deadlocked;
  }

  static constexpr Tick span = 1U << 30U;

  Scenario scenario_;
  const Network& network_;
  World world_;
  ShardState& shard_;
  Adapters adapters_;
  Point point_;
  std::optional<PortCounter> counter_;
  Tick since_check_ = 0;
};

}  // namespace

Point simulate_packets(const Scenario& scenario, const RunPlan& plan) { return ClosedRun(scenario, plan).execute(); }

}  // namespace weft::sim
