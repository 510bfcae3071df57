// Tori and meshes.

#include <algorithm>
#include <span>

#include "topology/recognise/lattice.hpp"
#include "topology/recognise/readings.hpp"

namespace weft {
namespace {

// For each axis, the cables between neighbours along it.
std::vector<std::uint32_t> axis_widths(const Adjacency& graph, const Lattice& lattice) {
  std::vector<std::vector<std::uint32_t>> samples(lattice.lengths.size());
  for (SwitchId at : graph.ids()) {
    for (const Neighbour& other : graph[at]) {
      const Cell& cell = lattice.cells[at];
      const auto* differs = std::mismatch(cell.begin(), cell.end(), lattice.cells[other.id].begin()).first;
      samples[static_cast<std::size_t>(differs - cell.begin())].push_back(other.cables);
    }
  }
  std::vector<std::uint32_t> widths(samples.size());
  std::transform(samples.begin(), samples.end(), widths.begin(), usual_count);
  return widths;
}

// Joins `pairs` pairs of the given axes of length two into rings of four.
std::optional<Shape> grid_from(const Fabric& fabric, const Lattice& lattice, const std::vector<std::size_t>& joinable,
                               std::size_t pairs) {
  const std::size_t count = lattice.lengths.size() - pairs;
  if (count > most_dimensions) return std::nullopt;
  const std::span joined(joinable.data(), 2 * pairs);
  IdVector<SwitchId, Coordinates> places;
  for (const Cell& cell : lattice.cells) {
    Coordinates place{};
    std::size_t next = 0;
    for (; next < pairs; ++next) {
      const std::int32_t high = cell[joined[2 * next]];
      place[next] = static_cast<std::uint32_t>(2 * high + (high ^ cell[joined[2 * next + 1]]));
    }
    for (std::size_t axis = 0; axis < lattice.lengths.size(); ++axis) {
      if (std::find(joined.begin(), joined.end(), axis) == joined.end())
        place[next++] = static_cast<std::uint32_t>(cell[axis]);
    }
    places.add(place);
  }
  return grid_with(fabric, places, count);
}

// Prefers a reading in which every dimension wraps, and otherwise joins as few axes as it can.
std::optional<Shape> best_grid_from(const Fabric& fabric, const Adjacency& graph, const Lattice& lattice) {
  const std::vector<std::uint32_t> widths = axis_widths(graph, lattice);
  std::vector<std::size_t> joinable;
  for (std::size_t axis = 0; axis < widths.size(); ++axis) {
    if (lattice.lengths[axis] == 2 && widths[axis] == *std::min_element(widths.begin(), widths.end()))
      joinable.push_back(axis);
  }
  std::optional<Shape> best;
  for (std::size_t pairs = 0; 2 * pairs <= joinable.size(); ++pairs) {
    std::optional<Shape> shape = grid_from(fabric, lattice, joinable, pairs);
    if (shape && std::all_of(shape->dimensions.begin(), shape->dimensions.end(),
                             [](const Dimension& each) { return each.wraps; }))
      return shape;
    if (!best) best = std::move(shape);
  }
  return best;
}

void measure_dimensions(const Adjacency& graph, Shape& shape) {
  const std::size_t count = shape.dimensions.size();
  for (const Coordinates& place : shape.coordinates) {
    for (std::size_t d = 0; d < count; ++d) shape.dimensions[d].size = std::max(shape.dimensions[d].size, place[d] + 1);
  }
  std::vector<std::vector<std::uint32_t>> widths(count);
  std::vector<std::size_t> wrapping(count);
  for (SwitchId at : graph.ids()) {
    for (const Neighbour& other : graph[at]) {
      const std::size_t d = dimension_between(shape.coordinates[at], shape.coordinates[other.id]);
      if (d == most_dimensions) continue;
      widths[d].push_back(other.cables);
      wrapping[d] +=
          shape.coordinates[at][d] + shape.dimensions[d].size - 1 == shape.coordinates[other.id][d] ? 1U : 0U;
    }
  }
  std::uint32_t narrowest = UINT32_MAX;
  for (std::size_t d = 0; d < count; ++d) {
    Dimension& dimension = shape.dimensions[d];
    dimension.cables = std::max(1U, usual_count(widths[d]));
    dimension.wraps = 3 * wrapping[d] * dimension.size > graph.size();
    if (dimension.size > 2) narrowest = std::min(narrowest, dimension.cables);
  }
  for (Dimension& dimension : shape.dimensions) {
    if (dimension.size <= 2) dimension.wraps = dimension.cables % 2 == 0 && dimension.cables != narrowest;
  }
}

// SLs depend on where a ring starts, and must come out the same after a failure or on another subnet manager. So rings
// start at the lowest GUID, and head towards the lower of its neighbours. Longer dimensions come first.
void standardise(Shape& shape) {
  const GridIndex grid(shape);
  const Coordinates origin = shape.coordinates[SwitchId{}];
  const std::size_t count = shape.dimensions.size();
  std::vector<std::tuple<std::int64_t, SwitchId, std::size_t>> order;
  for (std::size_t d = 0; d < count; ++d) {
    const auto [size, wraps, cables] = shape.dimensions[d];
    const SwitchId above = grid.at(grid.step(origin, d, true));
    const SwitchId below = grid.at(grid.step(origin, d, false));
    for (Coordinates& place : shape.coordinates) {
      const std::uint32_t start = wraps ? origin[d] : below < above ? size - 1 : 0;
      place[d] = (below < above ? size + start - place[d] : size + place[d] - start) % size;
    }
    order.emplace_back(-std::int64_t{size}, std::min(above, below), d);
  }
  std::sort(order.begin(), order.end());
  const auto reorder = [&](auto& items) {
    const auto before = items;
    for (std::size_t d = 0; d < count; ++d) items[d] = before[std::get<2>(order[d])];
  };
  reorder(shape.dimensions);
  for (Coordinates& place : shape.coordinates) reorder(place);
}

void find_grid_faults(const Fabric& fabric, const Adjacency& graph, Shape& shape) {
  const GridIndex grid(shape);
  shape.missing_switches = static_cast<std::uint32_t>(grid.size() - fabric.switches.size());
  const auto leads_up = [&](const Coordinates& place, std::size_t d) {
    return place[d] + 1 < shape.dimensions[d].size || (shape.dimensions[d].wraps && shape.dimensions[d].size > 2);
  };
  for (std::size_t index = 0; index < grid.size(); ++index) {
    const Coordinates place = grid.place(index);
    for (std::size_t d = 0; d < shape.dimensions.size(); ++d) {
      if (!leads_up(place, d)) continue;
      const SwitchId one = grid.at(place);
      const SwitchId other = grid.at(grid.step(place, d, true));
      if (one == no_id<SwitchId> || other == no_id<SwitchId>) {
        shape.missing_cables += shape.dimensions[d].cables;
      } else {
        shape.add_gap(Gap::Between::switches, raw(one), raw(other), shape.dimensions[d].cables,
                      cables_between(graph, one, other));
      }
    }
  }
  for (ChannelId id : fabric.channels.ids()) {
    const Channel& channel = fabric.channels[id];
    if (channel.from >= channel.to) continue;
    const Coordinates& one = shape.coordinates[channel.from];
    const Coordinates& other = shape.coordinates[channel.to];
    const std::size_t d = dimension_between(one, other);
    const auto follows = [&](const Coordinates& a, const Coordinates& b) {
      return leads_up(a, d) && grid.step(a, d, true) == b;
    };
    if (d == most_dimensions || !(follows(one, other) || follows(other, one))) shape.miscabled.push_back(id);
  }
}

}  // namespace

GridIndex::GridIndex(const Shape& shape) : dimensions_(shape.dimensions) {
  std::size_t cells = 1;
  for (const Dimension& dimension : dimensions_) cells *= dimension.size;
  switches_.resize(cells, no_id<SwitchId>);
  for (SwitchId id : shape.coordinates.ids()) switches_[index(shape.coordinates[id])] = id;
}

std::size_t GridIndex::index(const Coordinates& place) const {
  std::size_t index = 0;
  for (std::size_t d = dimensions_.size(); d-- > 0;) index = index * dimensions_[d].size + place[d];
  return index;
}

Coordinates GridIndex::place(std::size_t index) const {
  Coordinates place{};
  for (std::size_t d = 0; d < dimensions_.size(); index /= dimensions_[d++].size)
    place[d] = static_cast<std::uint32_t>(index % dimensions_[d].size);
  return place;
}

Coordinates GridIndex::step(Coordinates place, std::size_t dimension, bool up) const {
  const std::uint32_t size = dimensions_[dimension].size;
  place[dimension] = (place[dimension] + (up ? 1 : size - 1)) % size;
  return place;
}

std::size_t dimension_between(const Coordinates& one, const Coordinates& other) {
  std::size_t found = most_dimensions;
  for (std::size_t d = 0; d < most_dimensions; ++d) {
    if (one[d] != other[d] && std::exchange(found, d) != most_dimensions) return most_dimensions;
  }
  return found;
}

Shape grid_with(const Fabric& fabric, const IdVector<SwitchId, Coordinates>& coordinates, std::size_t dimension_count) {
  const Adjacency graph = adjacency_of(fabric);
  Shape shape;
  shape.coordinates = coordinates;
  shape.dimensions.resize(dimension_count);
  measure_dimensions(graph, shape);
  const bool wraps =
      std::any_of(shape.dimensions.begin(), shape.dimensions.end(), [](const Dimension& each) { return each.wraps; });
  shape.kind = wraps ? ShapeKind::torus : ShapeKind::mesh;
  standardise(shape);
  find_grid_faults(fabric, graph, shape);
  return shape;
}

std::optional<Shape> grid_as_before(const Fabric& earlier, const Fabric& fabric) {
  const std::optional<Shape> old = recognise_grid(earlier);
  if (!old) return std::nullopt;
  Shape shape{.kind = old->kind, .dimensions = old->dimensions};
  for (SwitchId at : fabric.switches.ids()) {
    const SwitchId was = find_switch(earlier, fabric.node(at).guid);
    if (was == no_id<SwitchId>) return std::nullopt;
    shape.coordinates.add(old->coordinates[was]);
  }
  find_grid_faults(fabric, adjacency_of(fabric), shape);
  return shape;
}

std::optional<Shape> recognise_grid(const Fabric& fabric) {
  constexpr unsigned attempts = 24;
  if (auto stated = shape_of_spec(fabric); stated && stated->is_grid()) return stated;
  const Adjacency graph = adjacency_of(fabric);
  const auto too_wide = [](const std::vector<Neighbour>& around) { return around.size() > most_axes + 2; };
  if (graph.size() < 2 || std::any_of(graph.begin(), graph.end(), too_wide)) return std::nullopt;
  std::optional<Shape> best;
  for (unsigned attempt = 0; attempt < attempts; ++attempt) {
    const std::optional<Lattice> lattice = lay_out(graph, tolerated_vacancies(fabric), attempt);
    std::optional<Shape> reading = lattice ? best_grid_from(fabric, graph, *lattice) : std::nullopt;
    if (reading && is_plausible(fabric, *reading) && (!best || reading->faults() < best->faults()))
      best = std::move(reading);
    // Only a small or gappy lattice can be bent into a second one.
    if (best && (best->faults() == 0 || (graph.size() > 200 && best->miscabled.empty() && best->missing_switches < 3)))
      break;
  }
  return best;
}

}  // namespace weft
