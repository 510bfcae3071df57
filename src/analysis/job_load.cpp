#include <set>

#include <weft/error.hpp>

#include "analysis/flow_paths.hpp"
#include "fabric/names.hpp"

namespace weft {
namespace {

constexpr std::size_t most_listed_flows = 1000;
constexpr std::size_t most_examples = 4;
constexpr double full = 1 + 1e-6;

class Sharing {
 public:
  Sharing(const Fabric& fabric, const Routing& routing, const PlacedJob& job, std::span<const PlacedJob> others)
      : fabric_(fabric),
        routing_(routing),
        ranks_(ranks_of(job)),
        others_(others),
        fastest_(fastest_port(rates_, ranks_)),
        foreign_(fabric.channels.size()),
        links_(fabric.channels.size()),
        job_{job.pattern} {
    for (const PlacedJob& other : others) {
      const auto& demand = of_others_.emplace_back(mean_demand(fabric, routing, rates_, other));
      for (ChannelId id : foreign_.ids()) foreign_[id] += demand[id];
    }
  }

  JobLoad run() && {
    if (ranks_.size() < 2) throw InputError("a job needs at least two hosts");
    Random unused(0);
    const RankPhases all = rank_phases(job_.pattern, ranks_.size(), SIZE_MAX, unused);
    double time = 0;
    for (const std::vector<RankPair>& phase : all.phases) time += time_of(phase, fastest_ * all.share);
    for (const std::vector<EndpointId>& rank : ranks_) job_.ports += std::set(rank.begin(), rank.end()).size();
    job_.speed = static_cast<double>(all.phases.size()) / time;
    job_.mean_bandwidth = shares_ / static_cast<double>(job_.flows);
    job_.gigabits = rates_.known() ? fastest_ * job_.mean_bandwidth : 0;
    list_shared_links();
    return std::move(job_);
  }

 private:
  struct Link {
    double crowding = 0;
    JobLoad::SharedLink worst{};
  };

  // Calls `visit(source, destination, whether it arrives)`, with its channels in `crossed_`.
  template <class Visit>
  void each_flow(const std::vector<RankPair>& phase, Visit visit) {
    for (const auto& [from, to] : phase) {
      for (std::size_t rail = 0; rail < ranks_[from].size(); ++rail) {
        crossed_.clear();
        const bool arrives = append_crossed(fabric_, routing_, ranks_[from][rail], ranks_[to][rail], crossed_);
        if (!arrives) crossed_.clear();
        visit(ranks_[from][rail], ranks_[to][rail], arrives);
      }
    }
  }

  double time_of(const std::vector<RankPair>& phase, double rate) {
    IdVector<ChannelId, double> demand = foreign_;
    IdVector<ChannelId, std::uint64_t> flows(demand.size());
    IdVector<EndpointId, std::array<double, 2>> at_ports(fabric_.host_count);
    each_flow(phase, [&](EndpointId source, EndpointId destination, bool) {
      at_ports[source][0] += rate;
      at_ports[destination][1] += rate;
      for (const auto [id, share] : crossed_) {
        demand[id] += rate * share;
        ++flows[id];
      }
    });
    double time = 1;
    each_flow(phase, [&](EndpointId source, EndpointId destination, bool arrives) {
      ++job_.flows;
      if (!arrives && ++job_.lost_flows <= most_listed_flows) job_.lost.emplace_back(source, destination);
      double own = 1;
      const auto limit = [&](double crowding, JobLoad::Cause cause, ChannelId channel, EndpointId port) {
        own = std::max(own, crowding);
        if (crowding * job_.slowest_flow <= full || job_.cause == JobLoad::Cause::lost) return;
        std::tie(job_.slowest_flow, job_.cause, job_.bottleneck, job_.port) =
            std::tuple(1 / crowding, cause, channel, port);
      };
      using enum JobLoad::Cause;
      if (!arrives) limit(INFINITY, lost, no_id<ChannelId>, destination);
      for (const auto& [port, load] : {std::pair(source, at_ports[source][0]), {destination, at_ports[destination][1]}})
        limit(load / rates_.of(port), rates_.of(port) < fastest_ ? slow_adapter : missing_adapter, no_id<ChannelId>,
              port);
      for (const auto [id, share] : crossed_) {
        const double crowding = demand[id] / rates_.of(id);
        limit(crowding, demand[id] > full * fastest_ ? shared_link : slow_cable, id, no_id<EndpointId>);
        Link& link = links_[id];
        if (crowding > full * link.crowding) link = {crowding, {id, flows[id]}};
        if (crowding > full && crowding == link.crowding &&
            link.worst.examples.size() < std::min<std::size_t>(link.worst.flows, most_examples))
          link.worst.examples.emplace_back(source, destination);
      }
      shares_ += 1 / own;
      time = std::max(time, own);
    });
    return time;
  }

  void list_shared_links() {
    for (ChannelId id : links_.ids()) {
      JobLoad::SharedLink& link = links_[id].worst;
      if (links_[id].crowding <= full || (link.flows == 1 && foreign_[id] == 0)) continue;
      for (std::size_t i = 0; i < others_.size(); ++i) {
        if (of_others_[i][id] > 0) link.jobs.push_back(others_[i].name);
      }
      job_.shared.push_back(std::move(link));
    }
    std::ranges::stable_sort(job_.shared, std::greater(),
                             [&](const JobLoad::SharedLink& each) { return links_[each.channel].crowding; });
  }

  const Fabric& fabric_;
  const Routing& routing_;
  LinkRates rates_{fabric_};
  Servers ranks_;
  std::span<const PlacedJob> others_;
  double fastest_;
  std::vector<IdVector<ChannelId, double>> of_others_;
  IdVector<ChannelId, double> foreign_;
  IdVector<ChannelId, Link> links_;
  std::vector<Crossed> crossed_;
  double shares_ = 0;
  JobLoad job_;
};

}  // namespace

JobLoad job_load(const Fabric& fabric, const Routing& routing, const PlacedJob& job,
                 std::span<const PlacedJob> others) {
  return Sharing(fabric, routing, job, others).run();
}

PlacedJob place_job(const Fabric& fabric, const JobRequest& request) {
  return {request.hosts, on_even_rails(fabric, select_servers(fabric, request.hosts, request.adapters)),
          request.pattern, request.crosses_rails};
}

std::optional<JobLoad> load_of_job(const Fabric& fabric, const Routing& routing, const JobRequest& request) {
  if (request.hosts.empty()) return std::nullopt;
  return job_load(fabric, routing, place_job(fabric, request));
}

}  // namespace weft
