#pragma once

#include <filesystem>

#include "sim/experiments/experiment.hpp"

namespace weft {

// One fabric, routing and model: what is worked out once and shared by its points.
struct Setup {
  std::string part;
  std::string fabric;  // as the study file names them
  std::string routing;
  std::string variant;  // the values of any further axes, as `key=value` words
  std::string source;   // the same two, with paths that this process can open
  std::string routing_name;
  ExperimentPlan plan;
};

struct StudyPoint {
  std::size_t setup;
  std::string traffic;
  Workload workload;      // with one load
  bool searches = false;  // for the saturation load, whatever the load says
};

// A published gain over the baseline, to show beside the measured one.
struct Claim {
  std::string traffic;
  std::string throughput;
  std::string latency;
};

struct Study {
  std::string title;
  std::vector<std::string> notes;
  std::string baseline;
  std::string subject;  // the routing that the claims are about
  std::vector<Claim> claims;
  std::vector<Setup> setups;
  std::vector<StudyPoint> points;  // those of one setup lie together
};

inline constexpr std::size_t most_study_points = 100'000;

// See docs/sweeps.md. Paths are relative to the file.
Study read_study(const std::filesystem::path& path, const std::string& text = "");

}  // namespace weft
