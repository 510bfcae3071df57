#include "routing/collectives.hpp"

#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include <weft/text.hpp>

namespace weft {
namespace {

// In NCCL's binary tree rank 0 is the root, and a rank's height is its lowest set bit.
std::size_t parent_in_tree(std::size_t rank, std::size_t ranks) {
  const std::size_t bit = rank & (~rank + 1);
  const std::size_t above = (rank ^ bit) | bit << 1U;
  return above < ranks ? above : rank ^ bit;
}

std::vector<RankPair> pairs_of_double_tree(std::size_t ranks) {
  std::vector<RankPair> pairs;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    for (unsigned tree = 0; tree < 2; ++tree) {
      if (const auto parent = place_in_double_tree(rank, ranks, tree).parent)
        pairs.insert(pairs.end(), {{rank, *parent}, {*parent, rank}});
    }
  }
  return pairs;
}

}  // namespace

// The second tree is the mirror of the first, or for an odd number of ranks the first shifted by one.
TreePlace place_in_double_tree(std::size_t rank, std::size_t ranks, unsigned tree) {
  const auto in_tree = [&](std::size_t of_first) {
    return tree == 0 ? of_first : ranks % 2 == 0 ? ranks - 1 - of_first : (of_first + 1) % ranks;
  };
  const std::size_t own = tree == 1 && ranks % 2 == 1 ? (rank + ranks - 1) % ranks : in_tree(rank);
  TreePlace place;
  if (own != 0) place.parent = in_tree(parent_in_tree(own, ranks));
  for (std::size_t bit = 1; bit < ranks; bit *= 2) {
    for (const std::size_t child : {own - bit, own + bit}) {
      if (child != 0 && child < ranks && parent_in_tree(child, ranks) == own) place.children.push_back(in_tree(child));
    }
  }
  return place;
}

std::vector<std::string> collective_names() { return {"ring", "shift", "butterfly", "all-to-all", "double-tree"}; }

std::optional<Collective> collective_named(std::string_view word) {
  using enum Collective;
  const std::map<std::string, Collective> names{
      {"ring", ring},           {"railrings", ring},         {"ringallreduce", ring},
      {"shift", shift},         {"butterfly", butterfly},    {"halvingdoubling", butterfly},
      {"alltoall", all_to_all}, {"doubletree", double_tree}, {"treeallreduce", butterfly}};
  const auto found = names.find(letters_of(word));
  return found == names.end() ? std::nullopt : std::optional(found->second);
}

RankPhases rank_phases(Collective collective, std::size_t ranks, std::size_t most_shifts, Random& random) {
  if (ranks < 2) return {};
  // A rank has at most two children and two parents, and each tree carries half of the data.
  if (collective == Collective::double_tree) return {{pairs_of_double_tree(ranks)}, 0.25};
  std::vector<std::size_t> steps{1};
  if (collective == Collective::butterfly) {
    while (2 * steps.back() < ranks) steps.push_back(2 * steps.back());
  } else if (collective != Collective::ring) {
    steps.resize(ranks - 1);
    std::iota(steps.begin(), steps.end(), 1);
  }
  if (collective == Collective::shift) {
    random.shuffle(steps);
    steps.resize(std::min(steps.size(), most_shifts));
  }
  const bool is_at_once = collective == Collective::all_to_all;
  RankPhases result{{}, is_at_once ? 1 / static_cast<double>(ranks - 1) : 1};
  for (std::size_t step : steps) {
    if (!is_at_once || result.phases.empty()) result.phases.emplace_back();
    for (std::size_t from = 0; from < ranks; ++from) {
      const std::size_t to = collective == Collective::butterfly ? from ^ step : (from + step) % ranks;
      if (to < ranks) result.phases.back().emplace_back(from, to);
    }
  }
  return result;
}

std::vector<Phase> phases_of(Collective collective, std::span<const std::vector<EndpointId>> job,
                             std::size_t most_shifts, Random& random) {
  const RankPhases ranks = rank_phases(collective, job.size(), most_shifts, random);
  std::vector<Phase> phases;
  for (const std::vector<RankPair>& pairs : ranks.phases) {
    Phase& phase = phases.emplace_back(Phase{{}, 1 / static_cast<double>(ranks.phases.size())});
    for (const auto& [from, to] : pairs) {
      for (std::size_t rail = 0; rail < job[from].size(); ++rail)
        phase.flows.push_back({job[from][rail], job[to][rail], ranks.share});
    }
  }
  return phases;
}

std::span<const std::vector<EndpointId>> random_job(const Servers& servers, std::size_t one_in, Random& random) {
  const std::size_t size = std::max<std::size_t>(2, servers.size() / one_in);
  return std::span(servers).subspan(random.below(servers.size() - size + 1), size);
}

std::vector<Servers> scattered_jobs(const Servers& servers, std::size_t largest, Random& random) {
  constexpr std::uint32_t open_jobs = 6;
  constexpr std::uint32_t mean_run = 3;
  constexpr double smallest = 4;
  std::vector<Servers> jobs;
  std::array<std::pair<Servers, double>, open_jobs> open;
  std::size_t current = 0;
  for (const std::vector<EndpointId>& server : servers) {
    // One choice in seven leaves servers idle.
    if (random.below(mean_run) == 0) current = random.below(open_jobs + 1);
    if (current == open_jobs) continue;
    auto& [job, size] = open.at(current);
    if (job.empty()) size = smallest * std::pow(std::max(1.0, static_cast<double>(largest) / smallest), random.unit());
    job.push_back(server);
    if (static_cast<double>(job.size()) >= size) jobs.push_back(std::exchange(job, {}));
  }
  for (auto& [job, size] : open) {
    if (job.size() > 1) jobs.push_back(std::move(job));
  }
  return jobs;
}

std::vector<Flow> all_to_all_flows(const Fabric& fabric, const std::vector<Job>& jobs) {
  std::vector<Flow> flows;
  for (const Job& job : jobs) {
    if (job.servers.size() < 2 || job.collective.value_or(Collective::all_to_all) != Collective::all_to_all) continue;
    for (std::size_t rail = 0; rail < job.servers.front().size(); ++rail) {
      std::map<SwitchId, Flow> senders;
      for (const std::vector<EndpointId>& server : job.servers)
        senders.try_emplace(fabric.endpoints[server[rail]].at, Flow{server[rail], {}, 0}).first->second.weight +=
            1 / static_cast<double>(job.servers.size() - 1);
      for (const std::vector<EndpointId>& server : job.servers) {
        for (const auto& [at, flow] : senders) {
          if (at != fabric.endpoints[server[rail]].at) flows.push_back({flow.source, server[rail], flow.weight});
        }
      }
    }
  }
  return flows;
}

std::vector<Phase> known_phases(const Demand& demand, Random& random) {
  constexpr std::size_t most_shifts = 32;
  std::vector<std::vector<Phase>> of_jobs;
  std::size_t count = 1;
  for (const Job& job : demand.jobs) {
    if (job.servers.size() < 2 || job.collective == Collective::all_to_all) continue;
    count = std::max(
        count,
        of_jobs.emplace_back(phases_of(job.collective.value_or(Collective::ring), job.servers, most_shifts, random))
            .size());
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
