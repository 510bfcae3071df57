// Trees and Dragonfly+. Leaves are the switches with a fair share of hosts, and a level is the distance from them.

#include <algorithm>

#include "fabric/distances.hpp"
#include "topology/recognise/adjacency.hpp"

namespace weft {
namespace {

// A spine may carry a few service hosts, so a switch next to a much fuller one is no leaf.
std::vector<SwitchId> leaves_with_hosts(const Fabric& fabric, const Adjacency& graph) {
  std::vector<SwitchId> leaves;
  for (SwitchId at : graph.ids()) {
    const std::uint32_t hosts = fabric.switches[at].hosts.size();
    const auto much_fuller = [&](const Neighbour& other) {
      return fabric.switches[other.id].hosts.size() >= 2 * hosts;
    };
    if (hosts > 0 && std::none_of(graph[at].begin(), graph[at].end(), much_fuller)) leaves.push_back(at);
  }
  return leaves;
}

// Which switches are an odd number of hops from the first. A misplaced cable can be a short cut, so in the end each
// switch takes the side opposite most of its neighbours.
IdVector<SwitchId, bool> odd_side(const Adjacency& graph, const Distances& from_first) {
  IdVector<SwitchId, bool> is_odd(graph.size());
  for (SwitchId at : from_first.nearest_first) is_odd[at] = from_first.hops[at] % 2U == 1;
  for (SwitchId at : from_first.nearest_first) {
    const auto alike =
        std::ranges::count(graph[at], is_odd[at], [&](Neighbour other) -> bool { return is_odd[other.id]; });
    if (2 * static_cast<std::size_t>(alike) > graph[at].size()) is_odd[at] = !is_odd[at];
  }
  return is_odd;
}

// With few hosts on each leaf, a spine's service host hides among them. But every cable of a tree joins an odd level to
// an even one, nearly all hosts are on the side of the leaves, and a top switch has far more neighbours than a leaf.
std::vector<SwitchId> leaves_by_side(const Fabric& fabric, const Adjacency& graph) {
  const Distances from_first = distances_from(fabric, {SwitchId{}});
  const IdVector<SwitchId, bool> is_odd = odd_side(graph, from_first);
  std::array<std::vector<SwitchId>, 2> sides;
  std::array<std::size_t, 2> hosts{};
  for (SwitchId at : from_first.nearest_first) {
    const std::size_t side = is_odd[at] ? 1 : 0;
    hosts.at(side) += fabric.switches[at].hosts.size();
    if (!fabric.switches[at].hosts.empty()) sides.at(side).push_back(at);
  }
  const std::size_t fuller = hosts[1] > hosts[0] ? 1 : 0;
  std::vector<SwitchId> leaves = std::move(sides.at(fuller));
  if (leaves.size() < 3 || hosts.at(fuller) < 2 * hosts.at(1 - fuller)) return {};
  std::vector<std::size_t> degrees;
  degrees.reserve(leaves.size());
  for (SwitchId at : leaves) degrees.push_back(graph[at].size());
  std::sort(degrees.begin(), degrees.end());
  std::erase_if(leaves, [&](SwitchId at) { return graph[at].size() >= 2 * degrees[degrees.size() / 2]; });
  std::sort(leaves.begin(), leaves.end());
  return leaves;
}

// Where most leaves are empty, they are the switches that are cabled like the least connected one with a host.
std::vector<SwitchId> leaves_by_cabling(const Fabric& fabric, const Adjacency& graph) {
  std::vector<SwitchId> with_hosts = graph.ids().to_vector();
  std::erase_if(with_hosts, [&](SwitchId at) { return fabric.switches[at].hosts.empty(); });
  if (with_hosts.empty() || 2 * with_hosts.size() > graph.size()) return {};
  const SwitchId model = std::ranges::min(with_hosts, {}, [&](SwitchId at) { return graph[at].size(); });
  const IdVector<SwitchId, bool> is_odd = odd_side(graph, distances_from(fabric, {model}));
  std::vector<SwitchId> leaves = graph.ids().to_vector();
  std::erase_if(leaves, [&](SwitchId at) { return is_odd[at] || 2 * graph[at].size() > 3 * graph[model].size(); });
  const auto is_wider = [&](const Neighbour& other) { return graph[other.id].size() > graph[model].size(); };
  return leaves.size() > with_hosts.size() && std::ranges::all_of(graph[model], is_wider) ? leaves
                                                                                          : std::vector<SwitchId>{};
}

// A leaf without hosts looks like a third-level switch, except that it shares most of its spines with one leaf.
bool is_empty_leaf(const Adjacency& graph, const Distances& from_leaves, SwitchId at) {
  if (from_leaves.hops[at] != 2 || graph[at].size() < 2) return false;
  const std::vector<Neighbour>& cousins = graph[graph[at].front().id];
  return std::any_of(cousins.begin(), cousins.end(), [&](const Neighbour& leaf) {
    if (from_leaves.hops[leaf.id] != 0) return false;
    const auto shared = std::count_if(graph[at].begin(), graph[at].end(), [&](const Neighbour& spine) {
      return cables_between(graph, leaf.id, spine.id) > 0;
    });
    return 4 * static_cast<std::size_t>(shared) >= 3 * graph[at].size();
  });
}

// Whether going up and then down from some leaf reaches nearly all the others.
bool joins_leaves(const Adjacency& graph, const Shape& shape, const Distances& from_leaves,
                  const std::vector<SwitchId>& leaves, std::uint32_t planes) {
  const auto reaches_most = [&](SwitchId start) {
    IdVector<SwitchId, bool> reached(graph.size());
    reached[start] = true;
    const auto spread = [&](SwitchId at, std::uint32_t to_level) {
      for (const Neighbour& other : graph[at])
        reached[other.id] = reached[other.id] || (reached[at] && shape.level[other.id] == to_level);
    };
    const std::vector<SwitchId>& order = from_leaves.nearest_first;
    for (SwitchId at : order) spread(at, shape.level[at] + 1);
    for (auto at = order.rbegin(); at != order.rend(); ++at) spread(*at, shape.level[*at] - 1);
    return 5 * static_cast<std::size_t>(
                   std::count_if(leaves.begin(), leaves.end(), [&](SwitchId at) { return reached[at]; })) >
           4 * leaves.size() / planes;
  };
  return reaches_most(leaves.front()) || reaches_most(leaves[leaves.size() / 2]) || reaches_most(leaves.back());
}

void add_uplink_gaps(const Fabric& fabric, Shape& shape) {
  IdVector<SwitchId, std::uint32_t> uplinks(fabric.switches.size());
  for (const Channel& channel : fabric.channels)
    uplinks[channel.from] += shape.level[channel.to] > shape.level[channel.from] ? 1U : 0U;
  std::vector<std::vector<std::uint32_t>> by_level(shape.level_count);
  for (SwitchId at : uplinks.ids()) by_level[shape.level[at]].push_back(uplinks[at]);
  std::vector<std::uint32_t> usual(shape.level_count);
  std::transform(by_level.begin(), by_level.end(), usual.begin(), usual_count);
  for (SwitchId at : uplinks.ids())
    shape.add_gap(Gap::Between::switch_and_level_above, raw(at), 0, usual[shape.level[at]], uplinks[at]);
}

// Labels the sets of switches that cables between levels join.
IdVector<SwitchId, std::uint32_t> subtrees(const Adjacency& graph, const Shape& shape) {
  IdVector<SwitchId, std::uint32_t> label(graph.size(), UINT32_MAX);
  for (SwitchId start : graph.ids()) {
    for (std::vector<SwitchId> stack{start}; !stack.empty();) {
      const SwitchId at = stack.back();
      stack.pop_back();
      if (label[at] != UINT32_MAX) continue;
      label[at] = raw(start);
      for (const Neighbour& other : graph[at]) {
        if (shape.level[other.id] != shape.level[at]) stack.push_back(other.id);
      }
    }
  }
  return label;
}

std::optional<Shape> levels_above(const Fabric& fabric, const Adjacency& graph, const std::vector<SwitchId>& leaves) {
  if (leaves.empty()) return std::nullopt;
  const Distances from_leaves = distances_from(fabric, leaves);
  Shape shape;
  for (Hops hops : from_leaves.hops) shape.level.add(hops == out_of_reach ? 0U : hops);
  shape.level_count = *std::max_element(shape.level.begin(), shape.level.end()) + 1;
  add_uplink_gaps(fabric, shape);
  // A stray switch or two, hung from the top, make no level.
  const auto population = [&](std::uint32_t level) {
    return std::count(shape.level.begin(), shape.level.end(), level);
  };
  while (shape.level_count > 2 && 100 * static_cast<std::size_t>(population(shape.level_count - 1)) < graph.size())
    --shape.level_count;

  const bool is_tree = joins_leaves(graph, shape, from_leaves, leaves, fabric.plane_count);
  if (!is_tree && shape.level_count != 2) return std::nullopt;
  shape.kind = is_tree ? ShapeKind::tree : ShapeKind::dragonfly_plus;
  if (!is_tree) set_groups(fabric, subtrees(graph, shape), shape);
  for (ChannelId id : fabric.channels.ids()) {
    const Channel& channel = fabric.channels[id];
    const bool sideways = channel.from < channel.to && shape.level[channel.from] == shape.level[channel.to];
    if (sideways && (is_tree || !shape.is_global(channel) || shape.level[channel.from] == 0))
      shape.miscabled.push_back(id);
  }
  // Real trees are often uneven on purpose, so missing uplinks do not disqualify one.
  const bool plausible = is_tree ? 16 * shape.miscabled.size() <= fabric.channels.size()
                                 : shape.group_count > 1 && is_plausible(fabric, shape);
  return plausible ? std::optional(std::move(shape)) : std::nullopt;
}

}  // namespace

std::optional<Shape> levels_with(const Fabric& fabric, const std::vector<SwitchId>& leaves) {
  return levels_above(fabric, adjacency_of(fabric), leaves);
}

std::optional<Shape> recognise_levels(const Fabric& fabric) {
  const Adjacency graph = adjacency_of(fabric);
  std::optional<Shape> best;
  for (const auto find_leaves : {leaves_with_hosts, leaves_by_side, leaves_by_cabling}) {
    std::vector<SwitchId> leaves = find_leaves(fabric, graph);
    if (leaves.empty() || (leaves.size() == graph.size() && graph.size() > 1)) continue;
    const Distances from_leaves = distances_from(fabric, leaves);
    for (SwitchId at : graph.ids()) {
      if (is_empty_leaf(graph, from_leaves, at)) leaves.push_back(at);
    }
    std::optional<Shape> reading = levels_above(fabric, graph, leaves);
    if (reading && (!best || reading->faults() < best->faults())) best = std::move(reading);
    if (best && best->faults() == 0) break;
  }
  return best;
}

}  // namespace weft
