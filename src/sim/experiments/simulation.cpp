#include "sim/experiments/experiment.hpp"

#include <fmt/format.h>

#include <cmath>
#include <mutex>

#include <weft/threads.hpp>
#include "fabric/names.hpp"
#include "sim/core/simulate.hpp"
#include "sim/schedule/flows.hpp"
#include "sim/schedule/playback.hpp"
#include "sim/stats/statistics.hpp"

namespace weft {
namespace {

// Each job also runs alone and undisturbed. A cable dies a quarter into the time that the longest then takes.
sim::Point run_closed(const Experiment& experiment, const Workload& workload, sim::RunPlan plan) {
  if (workload.is_flow_level && !experiment.checked)
    throw Refusal(
        fmt::format("flows follow forwarding tables, and {} has none: use --fidelity packet", experiment.routing_name));
  if (workload.is_flow_level && (workload.counts_ports || !workload.traced.empty()))
    throw InputError("flows have no packets to trace or count: use --fidelity packet");
  const auto run = workload.is_flow_level ? sim::simulate_flows : sim::simulate_packets;
  const std::vector<sim::Job>& jobs = plan.traffic->schedule->jobs;
  // Only a schedule from a GOAL file can fail to end, and that should not show after hours.
  if (!workload.is_flow_level &&
      std::ranges::any_of(jobs, [](const sim::Job& job) { return job.partitions.empty(); })) {
    const sim::RunPlan dry{plan.traffic};
    sim::Playback playback(experiment.scenario, dry, nullptr);
    playback.run_until(sim::FairShare::never_ends);
    playback.require_ended();
  }
  std::optional<sim::Outage> outage;
  if (!workload.failing.empty()) outage = outage_of(experiment, workload.failing);
  std::vector<std::optional<double>> alone(jobs.size() > 1 || outage ? jobs.size() : 0);
  parallel_for(alone.size(), [&](std::size_t job) {
    const sim::Pattern own = sim::pattern_of_schedule(experiment.fabric, {{jobs[job]}});
    alone[job] =
        run(experiment.scenario,
            {.traffic = &own, .cycles = plan.cycles, .seed = plan.seed, .progress = job == 0 ? plan.progress : nullptr})
            .completion;
  });
  if (outage) {
    outage->cycle = std::floor(std::ranges::max(alone).value_or(static_cast<double>(plan.cycles.value_or(0))) / 4);
    plan.outage = &*outage;
  }
  plan.keeps_timeline = workload.keeps_timeline || std::ranges::any_of(jobs, &sim::Job::is_training);
  sim::Point point = run(experiment.scenario, plan);
  for (std::size_t job = 0; job < jobs.size(); ++job)
    point.jobs[job].alone = alone.empty() ? point.completion : alone[job];
  return point;
}

std::vector<sim::Point> run_points(const Experiment& experiment, const sim::RunPlan& plan,
                                   const std::vector<double>& loads) {
  if (loads.empty()) return sim::search_saturation(experiment.scenario, plan);
  std::vector<sim::Point> points(loads.size());
  std::mutex counting;
  std::size_t done = 0;
  // The highest loads take longest, so they start first.
  parallel_for(loads.size(), [&](std::size_t turn) {
    const std::size_t index = loads.size() - 1 - turn;
    sim::RunPlan own = plan;
    own.load = loads[index];
    if (loads.size() > 1) own.progress = nullptr;
    points[index] = sim::simulate(experiment.scenario, own);
    const std::scoped_lock lock(counting);
    if (loads.size() > 1 && plan.progress) plan.progress(++done, loads.size());
  });
  return points;
}

// In looks at a channel: a few seconds' worth, or a moment's where no run came near a limit.
constexpr double thorough_work = 2e8;
constexpr double quick_work = 2e6;

}  // namespace

std::vector<double> parse_loads(std::string_view text) {
  constexpr double most_loads = 1000;
  std::vector<double> loads;
  for (std::string_view item : split(text, ',')) {
    std::vector<double> numbers;
    for (std::string_view part : split(item, ':')) numbers.push_back(real_number("a load", part, 1e-6, 1));
    if (numbers.size() == 1) numbers = {numbers[0], numbers[0], 1};
    if (numbers.size() != 3 || numbers[1] < numbers[0])
      throw InputError(fmt::format("expected a load or FROM:TO:STEP, found {}", excerpt(item)));
    const double steps = std::floor((numbers[1] - numbers[0]) / numbers[2] + 1e-9);
    if (steps + static_cast<double>(loads.size()) >= most_loads)
      throw InputError(fmt::format("{} is more than the limit of 1,000 loads", excerpt(text)));
    for (int step = 0; step <= steps; ++step) loads.push_back(std::round((numbers[0] + step * numbers[2]) * 1e9) / 1e9);
  }
  if (loads.empty()) throw InputError("expected a load or FROM:TO:STEP, found nothing");
  return loads;
}

bool check_traffic(const Testbed& testbed, const Workload& workload) {
  return pattern_named(testbed, workload, workload.traffic).schedule != nullptr;
}

std::optional<double> Simulation::saturation() const {
  std::optional<double> highest;
  for (const sim::Point& point : points) {
    if (point.state == sim::State::steady && !point.completion) highest = std::max(highest.value_or(0), point.offered);
  }
  return highest;
}

std::optional<double> Simulation::saturation_below() const {
  std::optional<double> lowest;
  for (const sim::Point& point : points) {
    if (point.offered > saturation().value_or(0) && !point.completion)
      lowest = std::min(lowest.value_or(1), point.offered);
  }
  return lowest;
}

bool Simulation::has_found_limit() const {
  return std::ranges::any_of(points, [load = saturation_below()](const sim::Point& point) {
    return point.offered == load && point.state != sim::State::unsettled;
  });
}

double Simulation::throughput() const {
  std::pair highest(false, 0.0);
  for (const sim::Point& point : points) highest = std::max(highest, {point.is_sustained, point.accepted});
  return highest.second;
}

Simulation run_workload(const Experiment& experiment, const Workload& workload) {
  if (!std::ranges::all_of(workload.loads, [](double load) { return load > 0 && load <= 1; }))
    throw InputError("a load must be above 0 and at most 1");
  if (workload.cycles == 0U || std::max(workload.cycles, workload.warmup) > sim::most_cycles ||
      workload.message_bytes == 0)
    throw InputError("a run needs 1 to 500,000,000 cycles, and a message at least one byte");
  const sim::Pattern traffic = pattern_named(experiment, workload, workload.traffic);
  const sim::Pattern then = workload.then.empty() ? sim::Pattern{} : pattern_named(experiment, workload, workload.then);
  if (!workload.then.empty() && (traffic.schedule || then.schedule))
    throw InputError("a closed workload cannot be part of a change of traffic");
  sim::RunPlan plan{&traffic,     workload.then.empty() ? nullptr : &then, 1, workload.warmup, workload.cycles,
                    workload.seed};
  plan.counts_ports = workload.counts_ports;
  if (!workload.traced.empty()) plan.traced = HostIndex(experiment.fabric).host_named(workload.traced);
  plan.progress = workload.progress;
  if (traffic.schedule) return {workload, {run_closed(experiment, workload, plan)}};
  if (workload.is_flow_level || workload.keeps_timeline || workload.crosses_rails || workload.ranks_per_server != 0)
    throw InputError(fmt::format("flows, ranks, rails and timelines are those of a closed workload, and {} is not one",
                                 excerpt(workload.traffic)));
  std::optional<sim::Outage> outage;
  if (!workload.failing.empty()) {
    if (workload.loads.empty()) throw InputError("under traffic that goes on, a dying cable needs a load");
    plan.outage = &outage.emplace(outage_of(experiment, workload.failing));
  }
  Simulation simulation{workload, run_points(experiment, plan, workload.loads)};
  const bool is_light = simulation.points.size() == 1 && simulation.points.front().state == sim::State::steady;
  if (workload.finds_ceiling && plan.then == nullptr && !outage)
    simulation.ceiling = sim::ceiling_of(experiment.scenario, traffic, is_light ? quick_work : thorough_work);
  return simulation;
}

std::optional<sim::Ceiling> ceiling_of(const Experiment& experiment, const Workload& workload) {
  return sim::ceiling_of(experiment.scenario, pattern_named(experiment, workload, workload.traffic), thorough_work);
}

double payload_gigabits(const Experiment& experiment, const sim::Point& point) {
  const sim::Scenario& scenario = experiment.scenario;
  if (!point.jobs.empty()) return 8 * point.payload_bytes / scenario.network.cycle_nanoseconds;
  return point.accepted * point.sender_rate * 8 * scenario.model.payload_bytes() /
         (scenario.model.flits() * scenario.network.cycle_nanoseconds);
}

}  // namespace weft
