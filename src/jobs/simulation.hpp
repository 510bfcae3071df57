#pragma once

#include "jobs/experiment.hpp"
#include "sim/point.hpp"

namespace weft {

struct Workload {
  std::string traffic = "uniform";  // a pattern, or file:PATH
  std::string then{};
  std::string hosts{};  // a Slurm host list; empty for all
  std::string adapters = "*";
  std::uint64_t message_bytes = 1U << 16U;
  std::vector<double> loads{};  // none: search for the saturation load
  std::optional<std::uint64_t> warmup{};
  std::optional<std::uint64_t> cycles{};
  std::uint64_t seed = 1;
  std::string traced{};
};

// `0.3`, `0.1:0.9:0.2`, or several of those apart by commas.
std::vector<double> parse_loads(std::string_view text);

// Throws as `run_workload` would for a mistake in the traffic, but runs nothing. Returns whether it is a closed
// workload.
bool check_traffic(const Site& site, const Workload& workload);

struct Simulation {
  Workload workload;
  std::vector<sim::Point> points;

  // The highest offered load that stays steady, and the highest accepted load.
  std::optional<double> saturation() const;
  double throughput() const;
};

Simulation run_workload(const Experiment& experiment, const Workload& workload);

// The payload that a sender gets through, on average.
double payload_gigabits(const Experiment& experiment, const sim::Point& point);

}  // namespace weft
