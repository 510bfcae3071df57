// Dragonflies. Each group size that the counts of switches and cables allow is tried in turn.

#include <algorithm>
#include <set>

#include "topology/recognise/adjacency.hpp"
#include "topology/recognise/readings.hpp"

namespace weft {
namespace {

// The mean number of neighbours that the two ends of a link share, from a sample of switches.
double shared_neighbours(const Adjacency& graph) {
  double shared = 0;
  double links = 0;
  for (std::size_t i = 0; i < graph.size(); i += graph.size() / 32 + 1) {
    const std::vector<Neighbour>& around = graph[id_at<SwitchId>(i)];
    links += static_cast<double>(around.size());
    for (const Neighbour& one : around) {
      for (const Neighbour& other : around) shared += cables_between(graph, one.id, other.id) > 0 ? 1 : 0;
    }
  }
  return links == 0 ? 0 : shared / links;
}

// On more, annealing is slow, and is tried only where it can succeed.
constexpr std::size_t most_annealed_switches = 256;

// In a dragonfly even groups that were grown wrongly are nearly complete, since the right ones are.
bool has_near_cliques(const Shape& reading) {
  const auto missing =
      static_cast<std::size_t>(std::ranges::count(reading.gaps, Gap::Between::switches, &Gap::between));
  return 5 * missing <= std::size_t{reading.group_count} * reading.group_size * (reading.group_size - 1) / 2;
}

// Largest groups first.
std::vector<GroupPlan> possible_plans(const Fabric& fabric, const Adjacency& graph) {
  std::set<std::uint32_t> widths;
  std::size_t widest = 0;
  double links = 0;
  double cables = 0;
  for (const std::vector<Neighbour>& around : graph) {
    widest = std::max(widest, around.size());
    links += static_cast<double>(around.size()) / 2;
    for (const Neighbour& each : around) {
      widths.insert(each.cables);
      cables += each.cables / 2.0;
    }
  }
  const double triangle_sides = shared_neighbours(graph) * links;
  std::vector<GroupPlan> plans;
  for (std::size_t size = widest + 2; size >= 2; --size) {
    const std::size_t groups = (graph.size() + size - 1) / size;
    const double local = static_cast<double>(groups * size * (size - 1)) / 2;
    const double pairs = static_cast<double>(groups * (groups - 1)) / 2;
    if (groups * size - graph.size() > tolerated_vacancies(fabric) || size > graph.size()) continue;
    if (local + pairs > 1.5 * links || 3 * triangle_sides < local * static_cast<double>(size - 2)) continue;
    for (std::uint32_t width : widths) {
      if (local * width + pairs > 1.5 * cables) continue;
      const double between = pairs == 0 ? 0 : std::max(1.0, (cables - local * width) / pairs + 0.9);
      plans.push_back(
          {static_cast<std::uint32_t>(size), static_cast<std::uint32_t>(groups), static_cast<std::uint32_t>(between)});
    }
  }
  return plans;
}

}  // namespace

Shape dragonfly_with(const Fabric& fabric, const IdVector<SwitchId, std::uint32_t>& group) {
  const Adjacency graph = adjacency_of(fabric);
  Shape shape{ShapeKind::dragonfly};
  set_groups(fabric, group, shape);
  std::vector<std::vector<SwitchId>> members(shape.group_count);
  std::vector<std::uint32_t> widths;
  for (SwitchId at : graph.ids()) {
    members[shape.group[at]].push_back(at);
    for (const Neighbour& other : graph[at]) {
      if (shape.group[other.id] == shape.group[at]) widths.push_back(other.cables);
    }
  }
  const std::uint32_t width = std::max(1U, usual_count(widths));
  for (const std::vector<SwitchId>& own : members) {
    for (std::size_t i = 0; i < shape.group_size; ++i) {
      if (i >= own.size()) shape.missing_cables += i * width;
      for (std::size_t j = 0; j < i && i < own.size(); ++j) {
        shape.add_gap(Gap::Between::switches, raw(own[j]), raw(own[i]), width, cables_between(graph, own[j], own[i]));
      }
    }
  }
  return shape;
}

std::optional<Shape> recognise_dragonfly(const Fabric& fabric) {
  if (auto stated = shape_of_spec(fabric); stated && stated->kind == ShapeKind::dragonfly) return stated;
  if (fabric.switches.size() == 1) return dragonfly_with(fabric, {0});
  const Adjacency graph = adjacency_of(fabric);
  std::vector<GroupPlan> plans = possible_plans(fabric, graph);
  std::optional<Shape> best;
  for (const auto find_groups : {grow_groups, anneal_groups}) {
    for (const GroupPlan& plan : std::exchange(plans, {})) {
      Shape reading = dragonfly_with(fabric, find_groups(graph, plan));
      if (graph.size() <= most_annealed_switches || has_near_cliques(reading)) plans.push_back(plan);
      if (is_plausible(fabric, reading) && (!best || reading.faults() < best->faults())) best = std::move(reading);
      if (best && best->faults() == 0) return best;
    }
    // Large groups stand out so clearly that annealing has nothing to add.
    if (best && best->miscabled.empty() && best->group_size > 5) break;
  }
  return best;
}

std::vector<Shape> dragonfly_readings(const Fabric& fabric) {
  const Adjacency graph = adjacency_of(fabric);
  std::vector<Shape> readings;
  for (const GroupPlan& plan : possible_plans(fabric, graph)) {
    Shape reading = dragonfly_with(fabric, grow_groups(graph, plan));
    if (reading.faults() > 0 && graph.size() <= most_annealed_switches)
      reading = dragonfly_with(fabric, anneal_groups(graph, plan));
    if (is_plausible(fabric, reading)) readings.push_back(std::move(reading));
  }
  return readings;
}

}  // namespace weft
