#include <fmt/format.h>

#include <set>

#include <weft/jobs.hpp>

#include "fabric/names.hpp"
#include "formats/fabric/site_files.hpp"

namespace weft {
namespace {

std::string name_of(const Fabric& fabric, const std::vector<EndpointId>& server) {
  return std::string(short_name(server_of(fabric, server.front())));
}

class Adviser {
 public:
  Adviser(const AdviceRequest& request, JobAdvice& advice)
      : request_(request), fabric_(advice.fabric), routing_(advice.routing), advice_(advice) {}

  void run() {
    std::optional<PlacedJob> own =
        request_.job.hosts.empty() ? std::nullopt : std::optional(place_job(fabric_, request_.job));
    read_others(own);
    if (!own) return judge_all();
    Servers pool = spares(*own);
    if (request_.pick > own->servers.size())
      throw InputError(
          fmt::format("--pick {} is more than the {} listed", request_.pick, counted(own->servers.size(), "server")));
    const Servers listed = own->servers;
    if (request_.pick != 0) own->servers.resize(request_.pick);
    advice_.own = judged(*own, others_);
    using enum JobAdvice::Remedy::Kind;
    offer(order, best_order(fabric_, routing_, *own, others_));
    if (request_.pick != 0) pool.insert(pool.begin(), listed.begin(), listed.end());
    if (!pool.empty()) offer(request_.pick == 0 ? swap : pick, with_the_best_of(pool));
  }

 private:
  void read_others(const std::optional<PlacedJob>& own) {
    if (request_.jobs_file.empty() && request_.jobs.empty()) return;
    std::set<std::string> own_names;
    for (const std::vector<EndpointId>& server : own ? own->servers : Servers{})
      own_names.insert(name_of(fabric_, server));
    LineReader reader =
        request_.jobs.empty() ? LineReader::open(request_.jobs_file) : LineReader::from_text("jobs", request_.jobs);
    for (Job& job : read_jobs(reader, fabric_, "", advice_.fabric.warnings)) {
      const auto is_own = [&](const std::vector<EndpointId>& server) {
        return own_names.contains(name_of(fabric_, server));
      };
      // A list to pick from may hold busy servers, and is no job yet.
      if (request_.pick == 0 && std::ranges::any_of(job.servers, is_own)) continue;
      std::vector<std::string> names;
      for (const std::vector<EndpointId>& server : job.servers) names.push_back(name_of(fabric_, server));
      busy_.insert(names.begin(), names.end());
      others_.push_back({host_list(names), std::move(job.servers), job.collective.value_or(Collective::ring)});
    }
  }

  Servers spares(PlacedJob& own) const {
    const auto is_busy = [&](const std::vector<EndpointId>& server) {
      return busy_.contains(name_of(fabric_, server));
    };
    std::erase_if(own.servers, is_busy);
    if (request_.spare.empty()) return {};
    // Together, so that all have the same rails.
    Servers all = select_servers(fabric_, request_.job.hosts + ',' + request_.spare, request_.job.adapters);
    std::erase_if(all, is_busy);
    all = on_even_rails(fabric_, std::move(all));
    const auto first_spare = all.begin() + static_cast<std::ptrdiff_t>(own.servers.size());
    own.servers.assign(all.begin(), first_spare);
    return {first_spare, all.end()};
  }

  JobAdvice::Judged judged(const PlacedJob& job, std::span<const PlacedJob> others) const {
    JobLoad load = job_load(fabric_, routing_, job, others);
    const double alone = others.empty() ? load.speed : job_load(fabric_, routing_, job).speed;
    return {job, std::move(load), alone};
  }

  void judge_all() {
    if (others_.empty()) throw InputError("give --hosts, or a --jobs file that lists a job of two servers or more");
    for (std::size_t i = 0; i < others_.size(); ++i) {
      std::swap(others_.front(), others_[i]);
      advice_.others.push_back(judged(others_.front(), std::span(others_).subspan(1)));
    }
  }

  const JobAdvice::Judged& best() const {
    return advice_.remedies.empty() ? *advice_.own : advice_.remedies.back().result;
  }

  // A job that may pick starts from the run of listed servers that has the fewest leaves.
  PlacedJob with_the_best_of(Servers pool) const {
    PlacedJob job = best().job;
    const std::size_t size = job.servers.size();
    std::size_t fewest = SIZE_MAX;
    for (std::size_t first = 0; request_.pick != 0 && first + size <= pool.size(); ++first) {
      const auto run = std::span(pool).subspan(first, size);
      std::set<SwitchId> leaves;
      for (const std::vector<EndpointId>& server : run) leaves.insert(fabric_.endpoints[server.front()].at);
      if (leaves.size() < std::exchange(fewest, std::min(fewest, leaves.size())))
        job.servers.assign(run.begin(), run.end());
    }
    std::erase_if(pool,
                  [&](const std::vector<EndpointId>& server) { return std::ranges::count(job.servers, server) > 0; });
    return best_order(fabric_, routing_, std::move(job), others_, pool);
  }

  void offer(JobAdvice::Remedy::Kind kind, const PlacedJob& job) {
    JobAdvice::Remedy remedy{kind, judged(job, others_)};
    const bool is_faster = remedy.result.load.speed > best().load.speed * 1.001;
    const bool is_no_slower = remedy.result.load.speed > best().load.speed * 0.999;
    // Another order costs nothing, and may spare the other jobs. Another server has to pay.
    if (job.servers == best().job.servers || !(kind == JobAdvice::Remedy::Kind::swap ? is_faster : is_no_slower))
      return;
    const auto absent = [&](const Servers& of, const Servers& from) {
      std::vector<std::string> names;
      for (const std::vector<EndpointId>& server : of) {
        if (std::ranges::count(from, server) == 0) names.push_back(name_of(fabric_, server));
      }
      return names;
    };
    remedy.out = absent(advice_.own->job.servers, job.servers);
    remedy.in = absent(job.servers, advice_.own->job.servers);
    advice_.remedies.push_back(std::move(remedy));
  }

  const AdviceRequest& request_;
  const Fabric& fabric_;
  const Routing& routing_;
  JobAdvice& advice_;
  std::vector<PlacedJob> others_;
  std::set<std::string> busy_;
};

}  // namespace

JobAdvice advise(SavedRouting source, const AdviceRequest& request) {
  if (!request.node_name_map.empty()) apply_node_name_map(source.fabric, request.node_name_map);
  JobAdvice advice{std::move(source.fabric), std::move(source.routing)};
  Adviser(request, advice).run();
  return advice;
}

JobAdvice advise(const AdviceRequest& request) {
  JobAdvice advice = advise(routing_or_stand_in(request.source), request);
  if (!advice.own || !advice.routing.provenance.is_imported || is_routing_folder(request.source)) return advice;
  Diagnosis health =
      diagnose_health({.source = request.source, .job = request.job, .node_name_map = request.node_name_map});
  if (health.has_counters.value_or(false)) advice.faults = std::move(health.faults);
  return advice;
}

std::string hostfile_of(const JobAdvice& advice) {
  if (!advice.own) throw InputError("a hostfile needs --hosts");
  std::string text;
  for (const std::vector<EndpointId>& server :
       (advice.remedies.empty() ? *advice.own : advice.remedies.back().result).job.servers)
    text += name_of(advice.fabric, server) + '\n';
  return text;
}

}  // namespace weft
