#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipelines/job.hpp"
#include "pipelines/route.hpp"

namespace weft {

struct Contender {
  std::string name;
  std::string engine{};              // what `auto` took, or what made a saved routing
  std::optional<Verdict> verdict{};  // nothing if the engine refused
  std::string refusal{};
  double permutation_bandwidth = 0;
  std::optional<JobLoad> job{};
  std::optional<double> seconds{};  // to route and check; nothing for a saved routing
  std::optional<JobSpeeds> jobs{};
};

struct Comparison {
  Fabric fabric;
  std::vector<Contender> contenders;
};

// Engines run one after another, so that their times can be compared.
Comparison compare_engines(Fabric fabric, const std::vector<std::string>& folders,
                           const std::vector<std::string>& engines, RouteRequest request, const JobRequest& job);

}  // namespace weft
