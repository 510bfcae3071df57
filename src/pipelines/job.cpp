#include "pipelines/job.hpp"

#include "fabric/names.hpp"

namespace weft {

std::optional<JobLoad> load_of_job(const Fabric& fabric, const Routing& routing, const JobRequest& request) {
  if (request.hosts.empty()) return std::nullopt;
  return job_load(fabric, routing.tables, select_servers(fabric, request.hosts, request.adapters), request.pattern);
}

}  // namespace weft
