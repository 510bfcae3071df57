#include <cmath>
#include <functional>
#include <numeric>

#include <weft/analysis.hpp>

#include <weft/threads.hpp>
#include "analysis/capacity.hpp"
#include "routing/collectives.hpp"

namespace weft {
namespace {

// A division of the switches, with the cables that leave each part.
struct Cut {
  struct Part {
    unsigned cables = 0;
    double total_rate = 0;
    double highest_rate = 0;
  };
  IdVector<SwitchId, SwitchId> part_of;
  IdVector<SwitchId, Part> parts;
};

Cut cut_between(const Fabric& fabric, const LinkRates& rates, IdVector<SwitchId, SwitchId> part_of) {
  Cut cut{std::move(part_of), IdVector<SwitchId, Cut::Part>(fabric.switches.size())};
  for (ChannelId id : fabric.channels.ids()) {
    const SwitchId from = cut.part_of[fabric.channels[id].from];
    if (from == cut.part_of[fabric.heads[id]]) continue;
    Cut::Part& part = cut.parts[from];
    part = {part.cables + 1, part.total_rate + rates.of(id), std::max(part.highest_rate, rates.of(id))};
  }
  return cut;
}

// Each switch alone, and pods: the switches with servers, joined through their neighbours.
std::array<Cut, 2> cuts_of(const Fabric& fabric, const LinkRates& rates, const Servers& servers) {
  IdVector<SwitchId, SwitchId> alone;
  for (SwitchId at : fabric.switches.ids()) alone.add(at);
  IdVector<SwitchId, bool> serves(alone.size());
  for (const std::vector<EndpointId>& server : servers) {
    for (EndpointId port : server) serves[fabric.endpoints[port].at] = true;
  }
  IdVector<SwitchId, SwitchId> pod = alone;
  const auto root = [&](SwitchId at) {
    while (pod[at] != at) at = pod[at] = pod[pod[at]];
    return at;
  };
  for (const Channel& channel : fabric.channels) {
    if (serves[channel.from]) pod[root(channel.to)] = root(channel.from);
  }
  for (SwitchId at : pod.ids()) pod[at] = root(at);
  return {cut_between(fabric, rates, alone), cut_between(fabric, rates, pod)};
}

// Times are for a unit of data in each flow, and infinite if one is lost.
struct Timer {
  const Fabric& fabric;
  const ForwardingTables& tables;
  const LinkRates& rates;
  const std::array<Cut, 2>& cuts;

  double at_hosts(const Phase& phase) const {
    double time = 0;
    for (const Flow& flow : phase.flows)
      time = std::max(time, 1 / std::min(rates.of(flow.source), rates.of(flow.destination)));
    return time;
  }

  // All flows take a hop in turn, so that the processor waits for many tables' entries at once.
  double as_routed(const Phase& phase) const {
    struct Packet {
      const Port* entries;
      SwitchId at;
      SwitchId home;
    };
    std::vector<Packet> packets;
    for (const Flow& flow : phase.flows) {
      const Endpoint& end = fabric.endpoints[flow.destination];
      const Packet packet{tables.tree(end.targets.first).data(), fabric.endpoints[flow.source].at, end.at};
      if (packet.entries[raw(end.at)] != end.switch_port) return INFINITY;
      if (packet.at != packet.home) packets.push_back(packet);
    }
    IdVector<ChannelId, std::uint32_t> flows(fabric.channels.size());
    std::vector<Port> ports(packets.size());
    double time = at_hosts(phase);
    for (std::size_t hops = 0; !packets.empty(); ++hops) {
      std::ranges::transform(packets, ports.begin(), [](Packet packet) { return packet.entries[raw(packet.at)]; });
      std::size_t left = 0;
      for (std::size_t i = 0; i < packets.size(); ++i) {
        const ChannelId out = fabric.channel_at(packets[i].at, ports[i]);
        if (out == no_id<ChannelId> || hops == fabric.switches.size()) return INFINITY;
        time = std::max(time, ++flows[out] / rates.of(out));
        packets[left] = {packets[i].entries, fabric.heads[out], packets[i].home};
        left += packets[left].at != packets[left].home ? 1U : 0U;
      }
      packets.resize(left);
    }
    return time;
  }

  double at_best(const Phase& phase) const {
    double time = at_hosts(phase);
    for (const Cut& cut : cuts) {
      IdVector<SwitchId, std::array<unsigned, 2>> crossing(cut.parts.size());
      for (const Flow& flow : phase.flows) {
        const SwitchId from = cut.part_of[fabric.endpoints[flow.source].at];
        const SwitchId to = cut.part_of[fabric.endpoints[flow.destination].at];
        crossing[from][0] += from != to ? 1 : 0;
        crossing[to][1] += from != to ? 1 : 0;
      }
      for (SwitchId at : crossing.ids()) {
        const double flows = std::max(crossing[at][0], crossing[at][1]);
        if (flows == 0) continue;
        const Cut::Part& part = cut.parts[at];
        if (part.cables == 0) return INFINITY;
        time = std::max({time, flows / part.total_rate, std::ceil(flows / part.cables) / part.highest_rate});
      }
    }
    return time;
  }
};

// All jobs run at once, and each is as slow as its fullest link. The result is a mean over their servers.
double speed_together(const Fabric& fabric, const ForwardingTables& tables, const LinkRates& rates,
                      const std::vector<Servers>& jobs, Collective collective) {
  IdVector<ChannelId, double> busy(fabric.channels.size());
  std::vector<std::vector<bool>> uses;
  std::vector<double> times;
  std::vector<ChannelId> route;
  for (const Servers& job : jobs) {
    Random unused(0);
    double fastest = 0;
    double slowest = INFINITY;
    for (const std::vector<EndpointId>& server : job) {
      for (EndpointId port : server)
        std::tie(fastest, slowest) = std::pair(std::max(fastest, rates.of(port)), std::min(slowest, rates.of(port)));
    }
    uses.emplace_back(fabric.channels.size());
    times.push_back(fastest / slowest);
    for (const Flow& flow : collective == Collective::ring ? phases_of(collective, job, 0, unused).front().flows
                                                           : all_to_all_flows(fabric, {{job, collective}})) {
      route.clear();
      if (!append_route(fabric, tables, flow.source, flow.destination, route)) times.back() = INFINITY;
      for (ChannelId id : route) {
        busy[id] += flow.weight * fastest / rates.of(id);
        uses.back()[raw(id)] = true;
      }
    }
  }
  double speeds = 0;
  double servers = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    for (ChannelId id : busy.ids()) times[i] = uses[i][raw(id)] ? std::max(times[i], busy[id]) : times[i];
    speeds += static_cast<double>(jobs[i].size()) / times[i];
    servers += static_cast<double>(jobs[i].size());
  }
  return servers == 0 ? 1 : speeds / servers;
}

}  // namespace

std::optional<JobSpeeds> job_speeds(const Fabric& fabric, const ForwardingTables& tables, const Servers& servers) {
  if (servers.size() < 2 || tables.empty()) return std::nullopt;
  require_valid(fabric, {.servers = servers});
  constexpr std::array<std::size_t, 7> shares{8, 8, 4, 4, 2, 2, 1};
  constexpr std::size_t shifts_per_job = 24;
  // Small fabrics can afford more places, and their figures depend more on them.
  const std::size_t jobs = shares.size() * std::clamp<std::size_t>(4096 / fabric.host_count, 1, 4);
  // An all-to-all takes time with the square of its size. A large fabric holds enough scattered jobs in one placement.
  constexpr std::size_t most_ports = 4096;
  const std::size_t most_servers = std::max<std::size_t>(8, most_ports / servers.front().size());
  const bool is_large = servers.size() > most_servers;
  const std::size_t placements = is_large ? 1 : jobs;
  const LinkRates rates(fabric);
  const std::array cuts = cuts_of(fabric, rates, servers);
  const Timer timer{fabric, tables, rates, cuts};
  std::vector<JobSpeeds> of_job(jobs);
  parallel_for(jobs, [&](std::size_t nth) {
    const std::size_t job = jobs - 1 - nth;  // the largest first
    Random random(0, job);
    const auto members = random_job(servers, shares.at(job % shares.size()), random);
    double fastest = 0;
    for (const std::vector<EndpointId>& server : members) {
      for (EndpointId port : server) fastest = std::max(fastest, rates.of(port));
    }
    for (std::size_t kind = 0; kind < 3; ++kind) {
      const std::vector<Phase> phases = phases_of(static_cast<Collective>(kind), members, shifts_per_job, random);
      double routed = 0;
      double best = 0;
      for (const Phase& phase : phases) {
        routed += timer.as_routed(phase) * fastest;
        best += timer.at_best(phase) * fastest;
      }
      of_job[job].speed.at(kind) = static_cast<double>(phases.size()) / routed;
      of_job[job].limit.at(kind) = static_cast<double>(phases.size()) / best;
    }
    const auto first = members.first(std::min(members.size(), most_servers));
    of_job[job].speed.back() =
        speed_together(fabric, tables, rates, {Servers(first.begin(), first.end())}, Collective::all_to_all);
    if (nth >= placements) return;
    const std::vector<Servers> scattered =
        scattered_jobs(servers, is_large ? most_servers / 4 : servers.size() / 2, random);
    of_job[job].scattered_ring = speed_together(fabric, tables, rates, scattered, Collective::ring);
    of_job[job].scattered_all_to_all = speed_together(fabric, tables, rates, scattered, Collective::all_to_all);
  });
  JobSpeeds mean{servers.size(), servers.front().size()};
  const auto average = [&](const auto& figure) {
    return std::accumulate(of_job.begin(), of_job.end(), 0.0,
                           [&](double sum, const JobSpeeds& each) { return sum + std::invoke(figure, each); }) /
           static_cast<double>(jobs);
  };
  for (std::size_t kind = 0; kind < mean.speed.size(); ++kind)
    mean.speed.at(kind) = average([&](const JobSpeeds& each) { return each.speed.at(kind); });
  for (std::size_t kind = 0; kind < mean.limit.size(); ++kind)
    mean.limit.at(kind) = average([&](const JobSpeeds& each) { return each.limit.at(kind); });
  const double to_placements = static_cast<double>(jobs) / static_cast<double>(placements);
  mean.scattered_ring = average(&JobSpeeds::scattered_ring) * to_placements;
  mean.scattered_all_to_all = average(&JobSpeeds::scattered_all_to_all) * to_placements;
  return mean;
}

}  // namespace weft
