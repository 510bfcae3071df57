#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <numeric>
#include <weft/demand.hpp>
#include <weft/error.hpp>

#include "routing/collectives.hpp"

namespace weft {

void require_valid(const Fabric& fabric, const Demand& demand) {
  // Far beyond any count of bytes, and small enough that no sum overflows.
  constexpr double heaviest = 1e30;
  const auto is_weight = [](double weight) { return weight >= 0 && weight <= heaviest; };
  if (!is_weight(demand.all_pairs))
    throw InputError(
        fmt::format("all pairs have the weight {}, which is not from 0 to {}", demand.all_pairs, heaviest));
  const auto require_even = [&](const Servers& servers) {
    for (const std::vector<EndpointId>& ports : servers) {
      if (ports.size() != servers.front().size() ||
          !std::ranges::all_of(ports, [&](EndpointId id) { return fabric.is_host(id); }))
        throw InputError("a list of servers needs hosts of this fabric, and as many on each server");
    }
  };
  require_even(demand.servers);
  for (const Job& job : demand.jobs) require_even(job.servers);
  for (std::size_t i = 0; i < demand.flows.size(); ++i) {
    const Flow& flow = demand.flows[i];
    if (!fabric.is_host(flow.source) || !fabric.is_host(flow.destination))
      throw InputError(fmt::format("flow {} has an end that is not a host of this fabric", i + 1));
    if (!is_weight(flow.weight))
      throw InputError(
          fmt::format("flow {} has the weight {}, which is not from 0 to {}", i + 1, flow.weight, heaviest));
  }
}

std::vector<Phase> phases_of(Collective collective, std::span<const std::vector<EndpointId>> job,
                             std::size_t most_shifts, Random& random) {
  std::vector<std::size_t> steps{1};
  if (collective == Collective::butterfly) {
    while (2 * steps.back() < job.size()) steps.push_back(2 * steps.back());
  } else if (collective == Collective::shift) {
    steps.resize(job.size() - 1);
    std::iota(steps.begin(), steps.end(), 1);
    random.shuffle(steps);
    steps.resize(std::min(steps.size(), most_shifts));
  }
  std::vector<Phase> phases;
  for (std::size_t step : steps) {
    Phase& phase = phases.emplace_back(Phase{{}, 1 / static_cast<double>(steps.size())});
    for (std::size_t from = 0; from < job.size(); ++from) {
      const std::size_t to = collective == Collective::butterfly ? from ^ step : (from + step) % job.size();
      for (std::size_t rail = 0; to < job.size() && rail < job[from].size(); ++rail)
        phase.flows.push_back({job[from][rail], job[to][rail]});
    }
  }
  return phases;
}

std::span<const std::vector<EndpointId>> random_job(const Servers& servers, std::size_t one_in, Random& random) {
  const std::size_t size = std::max<std::size_t>(2, servers.size() / one_in);
  return std::span(servers).subspan(random.below(servers.size() - size + 1), size);
}

std::vector<Phase> known_phases(const Demand& demand, Random& random) {
  constexpr std::size_t most_shifts = 32;
  std::vector<std::vector<Phase>> of_jobs;
  std::size_t count = 1;
  for (const Job& job : demand.jobs) {
    if (job.servers.size() < 2) continue;
    count = std::max(count, of_jobs.emplace_back(phases_of(job.collective, job.servers, most_shifts, random)).size());
  }
  std::vector<Phase> phases(count, {demand.flows});
  for (std::size_t i = 0; i < count; ++i) {
    for (const std::vector<Phase>& own : of_jobs)
      std::ranges::copy(own[i % own.size()].flows, std::back_inserter(phases[i].flows));
  }
  return phases;
}

std::vector<Phase> sampled_phases(const Servers& servers, std::size_t flows, Random& random) {
  // Small jobs are the common ones. Rings are the commonest collective, and shifts spread their weight over most
  // phases.
  constexpr std::array<std::size_t, 7> shares{8, 4, 2, 8, 4, 2, 1};
  constexpr std::array<std::pair<Collective, double>, 3> weights{
      {{Collective::ring, 4}, {Collective::shift, 3}, {Collective::butterfly, 1}}};
  constexpr std::size_t shifts_per_job = 24;
  std::vector<Phase> phases;
  // Few servers make few different jobs.
  for (std::size_t job = 0, drawn = 0; drawn < flows && job < servers.size(); ++job) {
    const auto members = random_job(servers, shares.at(job % shares.size()), random);
    for (const auto& [collective, weight] : weights) {
      for (Phase& phase : phases_of(collective, members, shifts_per_job, random)) {
        drawn += phase.flows.size();
        phases.push_back({std::move(phase.flows), weight * phase.weight});
      }
    }
  }
  return phases;
}

}  // namespace weft
