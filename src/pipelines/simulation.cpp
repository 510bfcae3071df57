#include "pipelines/simulation.hpp"

#include <fmt/format.h>

#include <cmath>

#include "fabric/names.hpp"
#include "formats/fabric/host_pairs.hpp"
#include "sim/core/simulate.hpp"
#include "support/parallel.hpp"

namespace weft {
namespace {

sim::Pattern pattern_named(const Site& site, const Workload& workload, const std::string& name) {
  const Fabric& fabric = site.fabric;
  if (name.starts_with("file:")) {
    LineReader reader = LineReader::open(name.substr(5));
    return sim::pattern_of_pairs(fabric, read_host_pairs(reader, fabric));
  }
  const sim::Model& model = site.model;
  const std::uint64_t payload = std::max(1U, model.payload_bytes());
  sim::PatternContext context{
      fabric, site.shape, {}, model.self_traffic, workload.seed, (workload.message_bytes + payload - 1) / payload};
  if (workload.hosts.empty()) {
    context.hosts = sim::hosts_in_shape_order(fabric, site.shape);
  } else {
    for (const auto& server : select_servers(fabric, workload.hosts, workload.adapters))
      context.hosts.insert(context.hosts.end(), server.begin(), server.end());
  }
  return sim::make_pattern(name, std::move(context));
}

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

bool check_traffic(const Site& site, const Workload& workload) {
  return pattern_named(site, workload, workload.traffic).packets_each != 0;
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
  double highest = 0;
  for (const sim::Point& point : points) highest = std::max(highest, point.accepted);
  return highest;
}

Simulation run_workload(const Experiment& experiment, const Workload& workload) {
  const sim::Pattern traffic = pattern_named(experiment, workload, workload.traffic);
  const sim::Pattern then = workload.then.empty() ? sim::Pattern{} : pattern_named(experiment, workload, workload.then);
  if (!workload.then.empty() && traffic.packets_each + then.packets_each != 0)
    throw InputError("a closed workload cannot be part of a change of traffic");
  sim::RunPlan plan{&traffic,     workload.then.empty() ? nullptr : &then, 1, workload.warmup, workload.cycles,
                    workload.seed};
  plan.counts_ports = workload.counts_ports;
  if (!workload.traced.empty()) plan.traced = HostIndex(experiment.fabric).host_named(workload.traced);
  if (traffic.packets_each != 0) return {workload, {sim::simulate(experiment.scenario, plan)}};
  if (workload.loads.empty()) return {workload, sim::search_saturation(experiment.scenario, plan)};

  Simulation simulation{workload, std::vector<sim::Point>(workload.loads.size())};
  // The highest loads take longest, so they start first.
  parallel_queue(workload.loads.size(), [&](std::size_t turn) {
    const std::size_t index = workload.loads.size() - 1 - turn;
    sim::RunPlan own = plan;
    own.load = workload.loads[index];
    simulation.points[index] = sim::simulate(experiment.scenario, own);
  });
  return simulation;
}

double payload_gigabits(const Experiment& experiment, const sim::Point& point) {
  const sim::Scenario& scenario = experiment.scenario;
  return point.accepted * point.sender_rate * 8 * scenario.model.payload_bytes() /
         (scenario.model.flits() * scenario.network.cycle_nanoseconds);
}

}  // namespace weft
