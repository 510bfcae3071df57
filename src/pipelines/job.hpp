#pragma once

#include <weft/analysis.hpp>

namespace weft {

struct JobRequest {
  std::string hosts;  // a Slurm host list; empty for no job
  std::string adapters = "*";
  JobPattern pattern = JobPattern::ring;
};

// Nothing without a host list.
std::optional<JobLoad> load_of_job(const Fabric& fabric, const Routing& routing, const JobRequest& request);

}  // namespace weft
