
#include <weft/analysis.hpp>
#include <weft/error.hpp>
#include "analysis/capacity.hpp"
#include "fabric/names.hpp"

namespace weft {
namespace {

constexpr std::size_t most_listed_flows = 1000;

using OnFlow = std::function<void(EndpointId, EndpointId)>;
using EachFlow = std::function<void(const OnFlow&)>;

class Sharing {
 public:
  Sharing(const Fabric& fabric, const ForwardingTables& tables)
      : fabric_(fabric), tables_(tables), worst_(fabric.channels.size()), crowding_(fabric.channels.size()) {}

  // Each sender splits its link over `fan_out` flows.
  void add(const EachFlow& phase, double fan_out, JobLoad& job) {
    IdVector<ChannelId, std::uint64_t> flows(fabric_.channels.size());
    IdVector<ChannelId, double> demand(fabric_.channels.size());
    phase([&](EndpointId source, EndpointId destination) {
      trace_route(source, destination);
      for (ChannelId channel : route_) {
        ++flows[channel];
        demand[channel] += rates_.of(source) / fan_out;
      }
    });
    phase([&](EndpointId source, EndpointId destination) {
      const double alone = rates_.of(source) / fan_out;
      const bool arrives = trace_route(source, destination);
      double got = arrives ? std::min(alone, rates_.of(destination) / fan_out) : 0;
      ChannelId narrowest = no_id<ChannelId>;
      for (ChannelId channel : route_) {
        if (const double share = rates_.of(channel) / static_cast<double>(flows[channel]); share < got)
          std::tie(got, narrowest) = std::pair(share, channel);
      }
      if (got / alone < job.slowest_flow) job.bottleneck = narrowest;
      ++job.flows;
      if (!arrives && ++job.lost_flows <= most_listed_flows) job.lost.emplace_back(source, destination);
      job.slowest_flow = std::min(job.slowest_flow, got / alone);
      shares_ += got / alone;
      gigabits_ += got * fan_out;
    });
    for (ChannelId channel : flows.ids()) {
      worst_[channel] = std::max(worst_[channel], flows[channel]);
      crowding_[channel] = std::max(crowding_[channel], demand[channel] / rates_.of(channel));
    }
  }

  void finish(JobLoad& job) const {
    job.mean_bandwidth = shares_ / static_cast<double>(job.flows);
    job.gigabits = rates_.known() ? gigabits_ / static_cast<double>(job.flows) : 0;
    for (ChannelId channel : worst_.ids()) {
      if (worst_[channel] > 1 && crowding_[channel] > 1 + 1e-9) job.shared.push_back({channel, worst_[channel]});
    }
    std::stable_sort(job.shared.begin(), job.shared.end(),
                     [&](const auto& a, const auto& b) { return crowding_[a.channel] > crowding_[b.channel]; });
  }

 private:
  bool trace_route(EndpointId source, EndpointId destination) {
    route_.clear();
    return append_route(fabric_, tables_, source, destination, route_);
  }

  const Fabric& fabric_;
  const ForwardingTables& tables_;
  LinkRates rates_{fabric_};
  IdVector<ChannelId, std::uint64_t> worst_;
  IdVector<ChannelId, double> crowding_;
  std::vector<ChannelId> route_;
  double shares_ = 0;
  double gigabits_ = 0;
};

void visit_shifted(const std::vector<EndpointId>& ports, std::size_t distance, const OnFlow& visit) {
  for (std::size_t i = 0; ports.size() > 1 && i < ports.size(); ++i)
    visit(ports[i], ports[(i + distance) % ports.size()]);
}

}  // namespace

std::vector<std::string> job_pattern_names() { return {"ring", "rail-rings", "all-to-all", "shift"}; }

JobLoad job_load(const Fabric& fabric, const ForwardingTables& tables,
                 const std::vector<std::vector<EndpointId>>& servers, JobPattern pattern) {
  std::vector<EndpointId> ports;
  std::vector<std::vector<EndpointId>> rails;
  for (const std::vector<EndpointId>& server : servers) {
    ports.insert(ports.end(), server.begin(), server.end());
    rails.resize(std::max(rails.size(), server.size()));
    for (std::size_t rail = 0; rail < server.size(); ++rail) rails[rail].push_back(server[rail]);
  }
  if ((pattern == JobPattern::rail_rings ? servers.size() : ports.size()) < 2)
    throw InputError("a job needs at least two hosts");
  JobLoad job{pattern, ports.size()};
  Sharing sharing(fabric, tables);
  if (pattern == JobPattern::rail_rings) {
    sharing.add(
        [&](const OnFlow& visit) {
          for (const auto& rail : rails) visit_shifted(rail, 1, visit);
        },
        1, job);
  } else if (pattern == JobPattern::all_to_all) {
    sharing.add(
        [&](const OnFlow& visit) {
          for (std::size_t distance = 1; distance < ports.size(); ++distance) visit_shifted(ports, distance, visit);
        },
        static_cast<double>(ports.size() - 1), job);
  } else {
    for (std::size_t distance = 1; distance < (pattern == JobPattern::ring ? 2 : ports.size()); ++distance)
      sharing.add([&](const OnFlow& visit) { visit_shifted(ports, distance, visit); }, 1, job);
  }
  sharing.finish(job);
  return job;
}

std::optional<JobLoad> load_of_job(const Fabric& fabric, const Routing& routing, const JobRequest& request) {
  if (request.hosts.empty()) return std::nullopt;
  return job_load(fabric, routing.tables, select_servers(fabric, request.hosts, request.adapters), request.pattern);
}

}  // namespace weft
