// The switch graph as the recognisers see it: no loopback cables, and parallel cables as one link.

#include "topology/recognise/adjacency.hpp"

#include <algorithm>
#include <unordered_map>

namespace weft {

Adjacency adjacency_of(const Fabric& fabric) {
  Adjacency graph(fabric.switches.size());
  for (const Channel& channel : fabric.channels) {
    if (channel.is_loopback()) continue;
    std::vector<Neighbour>& list = graph[channel.to];
    if (list.empty() || list.back().id != channel.from) list.push_back({channel.from, 0});
    ++list.back().cables;
  }
  return graph;
}

std::uint32_t cables_between(const Adjacency& graph, SwitchId a, SwitchId b) {
  const auto found =
      std::partition_point(graph[a].begin(), graph[a].end(), [&](const Neighbour& each) { return each.id < b; });
  return found != graph[a].end() && found->id == b ? found->cables : 0;
}

std::uint32_t usual_count(std::vector<std::uint32_t> samples) {
  std::sort(samples.rbegin(), samples.rend());
  std::uint32_t commonest = 0;
  std::size_t most = 0;
  for (auto run = samples.begin(); run != samples.end();) {
    const auto end = std::upper_bound(run, samples.end(), *run, std::greater<>());
    const auto count = static_cast<std::size_t>(end - run);
    if (5 * count >= samples.size()) return *run;
    if (count > most) std::tie(commonest, most) = std::pair(*run, count);
    run = end;
  }
  return commonest;
}

std::size_t tolerated_vacancies(const Fabric& fabric) { return 1 + fabric.switches.size() / 16; }

bool is_plausible(const Fabric& fabric, const Shape& shape) {
  const std::size_t cables = fabric.channels.size() / 2;
  // In a small fabric one missing switch takes a large share of the cables with it.
  const std::size_t excused =
      shape.missing_switches == 0 ? 0 : std::min(cables / 4, 2 * cables / fabric.switches.size());
  return shape.missing_switches <= tolerated_vacancies(fabric) && 16 * shape.miscabled.size() <= cables &&
         shape.faults() <= excused + cables / 4;
}

void set_groups(const Fabric& fabric, const IdVector<SwitchId, std::uint32_t>& labels, Shape& shape) {
  std::unordered_map<std::uint32_t, std::uint32_t> numbers;
  for (std::uint32_t label : labels) shape.group.add(numbers.emplace(label, numbers.size()).first->second);
  const std::size_t groups = numbers.size();
  shape.group_count = static_cast<std::uint32_t>(groups);
  std::vector<std::uint32_t> sizes(groups);
  for (std::uint32_t group : shape.group) shape.group_size = std::max(shape.group_size, ++sizes[group]);
  shape.missing_switches = static_cast<std::uint32_t>(groups * shape.group_size - fabric.switches.size());

  // Pair (a, b) with a < b has place b (b - 1) / 2 + a.
  std::vector<std::uint32_t> cables(groups * (groups - 1) / 2);
  const auto each_global = [&](auto visit) {
    for (ChannelId id : fabric.channels.ids()) {
      const std::size_t low = shape.group[fabric.channels[id].from];
      const std::size_t high = shape.group[fabric.channels[id].to];
      if (low < high) visit(id, cables[high * (high - 1) / 2 + low]);
    }
  };
  each_global([](ChannelId, std::uint32_t& count) { ++count; });
  const std::uint32_t wanted = shape.cables_between_groups = groups == 1 ? 0 : std::max(1U, usual_count(cables));
  auto count = cables.begin();
  for (std::uint32_t high = 1; high < groups; ++high) {
    for (std::uint32_t low = 0; low < high; ++low) shape.add_gap(Gap::Between::groups, low, high, wanted, *count++);
  }
  each_global([&](ChannelId id, std::uint32_t& left) {
    if (left-- > wanted) shape.miscabled.push_back(id);
  });
}

}  // namespace weft
