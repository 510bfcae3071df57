#include "sim/experiments/experiment.hpp"

#include <fmt/format.h>

#include <cmath>

#include <weft/threads.hpp>
#include "fabric/names.hpp"
#include "sim/core/simulate.hpp"
#include "sim/schedule/schedule.hpp"
#include "sim/stats/statistics.hpp"

namespace weft {
namespace {

void run_jobs_alone(const Experiment& experiment, const sim::RunPlan& together, sim::Point& point) {
  parallel_for(point.jobs.size(), [&](std::size_t job) {
    if (point.jobs.size() == 1) return void(point.jobs[job].alone = point.jobs[job].completion);
    const sim::Pattern alone = sim::pattern_of_schedule(experiment.fabric, {{together.traffic->schedule->jobs[job]}});
    sim::RunPlan plan = together;
    plan.traffic = &alone;
    point.jobs[job].alone = sim::simulate(experiment.scenario, plan).jobs.front().completion;
  });
}

std::vector<sim::Point> run_points(const Experiment& experiment, const sim::RunPlan& plan,
                                   const std::vector<double>& loads) {
  if (plan.traffic->packets_each != 0) {
    sim::Point point = sim::simulate(experiment.scenario, plan);
    if (plan.traffic->schedule && !plan.cycles && point.state == sim::State::unsettled) {
      throw Refusal(
          fmt::format("the schedule has not ended at the limit of {} cycles. It is too long, or a receive "
                      "from any source has taken a message that another waits for",
                      grouped(sim::most_cycles)));
    }
    run_jobs_alone(experiment, plan, point);
    return {std::move(point)};
  }
  if (loads.empty()) return sim::search_saturation(experiment.scenario, plan);
  std::vector<sim::Point> points(loads.size());
  // The highest loads take longest, so they start first.
  parallel_for(loads.size(), [&](std::size_t turn) {
    const std::size_t index = loads.size() - 1 - turn;
    sim::RunPlan own = plan;
    own.load = loads[index];
    points[index] = sim::simulate(experiment.scenario, own);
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
  return pattern_named(testbed, workload, workload.traffic).packets_each != 0;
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
  if (!workload.then.empty() && traffic.packets_each + then.packets_each != 0)
    throw InputError("a closed workload cannot be part of a change of traffic");
  sim::RunPlan plan{&traffic,     workload.then.empty() ? nullptr : &then, 1, workload.warmup, workload.cycles,
                    workload.seed};
  plan.counts_ports = workload.counts_ports;
  if (!workload.traced.empty()) plan.traced = HostIndex(experiment.fabric).host_named(workload.traced);
  std::optional<sim::Outage> outage;
  if (!workload.failing.empty()) {
    if (traffic.packets_each != 0 || workload.loads.empty())
      throw InputError("a dying cable needs a load, and traffic that goes on: lost packets are not sent again");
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
  return point.accepted * point.sender_rate * 8 * scenario.model.payload_bytes() /
         (scenario.model.flits() * scenario.network.cycle_nanoseconds);
}

}  // namespace weft
