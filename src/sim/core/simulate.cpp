#include "sim/core/simulate.hpp"

#include <algorithm>

#include <weft/threads.hpp>
#include "sim/stats/statistics.hpp"

namespace weft::sim {
namespace {

// The first that a run measures. Long enough for many crossings of the network, for the buffers to fill many times, and
// for a good sample.
Window window_of(const Scenario& scenario, const RunPlan& plan) {
  const Network& network = scenario.network;
  const auto senders = static_cast<double>(std::count(plan.traffic->sends.begin(), plan.traffic->sends.end(), true));
  const double settling =
      std::max(10.0 * network.transit, 16.0 * network.port_flits()) * (scenario.control.enabled() ? 3 : 1);
  const double sample = 200'000.0 * network.packet_flits / (senders * plan.load);
  const std::uint64_t cycles =
      plan.cycles.value_or(static_cast<std::uint64_t>(std::min(std::max(settling, sample), 2e7)));
  return {static_cast<Tick>(plan.warmup.value_or(cycles / 2) * ticks_per_cycle),
          static_cast<Tick>(cycles * ticks_per_cycle)};
}

class Run {
 public:
  Run(const Scenario& scenario, const RunPlan& plan)
      : world_(scenario, plan, window_of(scenario, plan)), network_(scenario.network) {}

  // A run that finds its own length measures one window after another, each twice as long as the last. All but the last
  // are its warm-up.
  Point execute() {
    const RunPlan& plan = world_.plan;
    const bool finds_length = !plan.warmup && !plan.cycles && plan.then == nullptr && plan.outage == nullptr;
    measure();
    double earlier = 0;
    for (unsigned doublings = 0; finds_length && point_.deadlock.empty() && goes_on(doublings, earlier); ++doublings) {
      earlier = point_.accepted;
      start_longer_window();
      measure();
    }
    collect_trace(world_, point_);
    return std::move(point_);
  }

 private:
  // A congested network may carry less and less for a long time, so its load counts only once two windows agree. Each
  // reaches twice as far, so a drift that this lets through stays under 3% in a run that is ten times as long.
  bool goes_on(unsigned doublings, double earlier) {
    constexpr double agreement = 0.006;
    constexpr double narrow = 0.01;
    constexpr unsigned most_doublings = 7;
    constexpr unsigned most_for_the_state = 3;  // right at saturation no length settles it
    constexpr std::uint64_t most_packets = 40'000'000;
    const bool is_steady = point_.state == State::steady;
    const bool is_light = is_steady && std::max(point_.peak_use, point_.peak_host_use) < 0.5;
    // The slowest flow has to hear of congestion a few times before it is slowed as it will stay.
    const std::vector<double>& gaps = world_.scenario.control.gaps;
    const double reaction = is_steady || gaps.empty() ? 0 : 2 * gaps.back() * network_.packet_flits;
    const bool clears_a_backlog = point_.accepted > (1 + narrow) * point_.offered;
    point_.is_sustained =
        is_light || (std::abs(point_.accepted - earlier) <= std::max(agreement * earlier, point_.accepted_margin / 2) &&
                     point_.accepted_margin <= narrow * point_.accepted && !clears_a_backlog &&
                     static_cast<double>(point_.warmup) >= reaction);
    const bool is_known = point_.state == State::saturated || is_light || point_.has_latency_interval;
    const bool is_wanted = world_.plan.needs_throughput || (is_steady && doublings < most_for_the_state);
    return ((!point_.is_sustained && is_wanted) || (!is_known && doublings < most_for_the_state)) &&
           doublings < most_doublings && point_.injected < most_packets &&
           point_.total_cycles + 4 * point_.cycles < most_cycles;
  }

  void start_longer_window() {
    world_.window = {now_, 2 * world_.window.length};
    point_ = {};
    for (const std::unique_ptr<Shard>& shard : world_.shards) static_cast<ShardState&>(*shard).tally.start_window();
    for (EndpointId id : world_.hosts.ids()) {
      world_.hosts[id].sent_in_window = 0;
      const ShardId shard{network_.wires[network_.hosts[id].exit].peer_shard};
      static_cast<ShardState&>(*world_.shards[raw(shard)]).tally.hosts_behind +=
          world_.hosts[id].due < world_.window.end() ? 1U : 0U;
    }
  }

  void measure() {
    const Window window = world_.window;
    run_to(window.start, false);
    if (point_.deadlock.empty()) {
      for (LaneState& lane : world_.lanes) lane.flits_sent = 0;
    }
    const Tick counted_from = point_.deadlock.empty() ? window.start : 0;
    if (world_.plan.counts_ports) counter_.emplace(world_);
    if (world_.plan.outage != nullptr) live_through(*world_.plan.outage);
    run_to(window.end(), false);
    if (counter_) point_.ports = counter_->counts();
    counter_.reset();
    measure_links(
        world_.scenario, 1.0 * std::max<Tick>(1, now_ - counted_from) / ticks_per_cycle,
        [&](PortId port, unsigned lane) { return world_.flits_sent(port, lane); }, point_);
    measure_sources(world_, point_);
    if (!falls_short(world_, total(), 0.05)) run_to(window.end() + std::max(window.length, 8 * network_.transit), true);
    if (point_.deadlock.empty()) point_.deadlock = find_deadlock(world_);

    point_.warmup = window.start / ticks_per_cycle;
    point_.cycles = window.length / ticks_per_cycle;
    point_.total_cycles = now_ / ticks_per_cycle;
    point_.drained = is_drained();
    point_.in_flight = audit_conservation(world_);
    summarise(world_, total(), point_);
  }

  void run_to(Tick end, bool stop_when_drained) {
    const Tick stride =
        std::min(network_.look_ahead, counter_ ? PortCounter::period : std::max<Tick>(64, network_.transit));
    const Tick between_checks = std::max(8 * network_.transit, 16 * static_cast<Tick>(network_.port_flits()));
    while (now_ < end && point_.deadlock.empty() && !(stop_when_drained && is_drained())) {
      now_ = std::min(end, now_ + stride);
      if (world_.shards.size() == 1) {
        world_.shards.front()->run_until(now_);
      } else {
        parallel_for(world_.shards.size(), [&](std::size_t shard) { world_.shards[shard]->run_until(now_); });
      }
      ++world_.windows_done;
      stop_if_cancelled();
      if (world_.plan.progress && !stop_when_drained) world_.plan.progress(now_, world_.window.end());
      if (counter_) counter_->sample(now_, stride);
      if (now_ - last_check_ < between_checks) continue;
      last_check_ = now_;
      point_.deadlock = find_deadlock(world_);
    }
  }

  // The cable dies a quarter into the window.
  void live_through(const Outage& outage) {
    const Window window = world_.window;
    const Tick death = window.start + window.length / 4;
    for (const Outage::Moment& moment : moments_of(&outage, world_.scenario)) {
      const double time = death + moment.cycle * ticks_per_cycle;
      if (time >= window.end())
        return point_.events.push_back(
            {1.0 * window.end() / ticks_per_cycle, "the repair is unfinished when the run ends"});
      run_to(static_cast<Tick>(time), false);
      take_effect(world_, outage, moment);
      point_.events.push_back({1.0 * now_ / ticks_per_cycle, moment.what});
    }
  }

  bool is_drained() const {
    std::uint64_t under_way = 0;
    for (const std::unique_ptr<Shard>& shard : world_.shards) {
      if (shard->tally().hosts_behind > 0) return false;
      under_way += shard->tally().created_in_window - shard->tally().packets_that(Tally::created);
    }
    return under_way == 0;
  }

  Tally total() const {
    Tally tally;
    for (const std::unique_ptr<Shard>& shard : world_.shards) tally.merge(shard->tally());
    return tally;
  }

  World world_;
  const Network& network_;
  Point point_;
  std::optional<PortCounter> counter_;
  Tick now_ = 0;
  Tick last_check_ = 0;
};

}  // namespace

World::World(const Scenario& shared, RunPlan own, Window measured)
    : scenario(shared), plan(std::move(own)), window(measured) {
  const Network& network = scenario.network;
  ports.reserve(network.wires.size());
  for (const Wire& wire : network.wires) {
    const bool on_switch = wire.kind != PortKind::unused && wire.kind != PortKind::of_host;
    ports.add({wire, on_switch ? network.port_zero[SwitchId{wire.owner}] : no_id<PortId>});
  }
  for (SwitchId at : network.port_zero.ids()) ports[network.port_zero[at]].wire.owner = raw(at);
  lanes.resize(ports.size() * network.lanes, {.credits = network.lane_flits});
  hosts.resize(network.hosts.size());
  throttles.resize(scenario.control.enabled() ? hosts.size() : 0);
  notifiers.resize(throttles.size());
  if (scenario.kind.watch != PolicyKind::Watch::nothing) reports.resize(ports.size());
  if (scenario.kind.watch == PolicyKind::Watch::whole_group) notices.resize(ports.size());
  if (scenario.kind.adaptive) {
    constexpr std::size_t most_pairs = 1U << 21U;
    newest.resize(hosts.size());
    for (std::size_t host = 0; host < hosts.size(); host += hosts.size() * hosts.size() / most_pairs + 1)
      newest[id_at<EndpointId>(host)].resize(hosts.size());
  }
  for (ShardId shard : network.shards.ids()) shards.push_back(std::make_unique<Shard>(*this, shard));
}

Point simulate(const Scenario& scenario, const RunPlan& plan) { return Run(scenario, plan).execute(); }

std::vector<Point> search_saturation(const Scenario& scenario, RunPlan plan) {
  std::vector<Point> points;
  double steady = 0;
  double too_high = 1;
  while (too_high - steady > search_precision * too_high && points.size() < 16) {
    plan.load = points.empty() ? 1 : (steady + too_high) / 2;
    plan.needs_throughput = points.empty();
    points.push_back(simulate(scenario, plan));
    (points.back().state == State::steady ? steady : too_high) = plan.load;
  }
  std::sort(points.begin(), points.end(), [](const Point& a, const Point& b) { return a.offered < b.offered; });
  return points;
}

}  // namespace weft::sim
