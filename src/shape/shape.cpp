#include "shape/shape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "shape/readings.hpp"
#include "support/text.hpp"

namespace weft {

void Shape::add_gap(Gap::Between between, std::uint32_t one, std::uint32_t other, std::uint32_t wanted,
                    std::uint32_t present) {
  if (present >= wanted) return;
  gaps.push_back({between, one, other, wanted - present});
  missing_cables += wanted - present;
}

std::string_view to_string(ShapeKind kind) {
  return std::array{"torus", "mesh", "dragonfly", "dragonfly+", "tree", "irregular"}.at(static_cast<std::size_t>(kind));
}

std::string shape_summary(const Shape& shape) {
  std::vector<std::string> parts;
  if (shape.is_grid()) {
    for (const Dimension& each : shape.dimensions)
      parts.push_back(fmt::format("{}{}", each.size, each.wraps || shape.kind == ShapeKind::mesh ? "" : " (open)"));
    return fmt::format("{}: {}", to_string(shape.kind), join(parts, " x "));
  }
  if (shape.group_count > 0) {
    return fmt::format(
        "{}: {} of {}{}", to_string(shape.kind), counted(shape.group_count, "group"),
        counted(shape.group_size, "switch", "switches"),
        shape.group_count == 1 ? "" : ", " + counted(shape.cables_between_groups, "cable") + " between each two");
  }
  for (std::uint32_t level = 0; level < shape.level_count; ++level) {
    parts.push_back(grouped(static_cast<std::uint64_t>(std::count(shape.level.begin(), shape.level.end(), level))));
  }
  if (parts.size() == 1) return "tree: 1 level";
  return parts.empty() ? "irregular"
                       : fmt::format("tree: {}, with {} switches from the leaves up", counted(parts.size(), "level"),
                                     join(parts, " + "));
}

// The earlier reading wins a tie. Levels come first because only they take account of where the hosts are.
Shape recognise(const Fabric& fabric) {
  std::optional<Shape> best = shape_of_spec(fabric);
  if (best) return std::move(*best);
  for (const auto read : {recognise_levels, recognise_grid, recognise_dragonfly}) {
    std::optional<Shape> reading = read(fabric);
    if (reading && (!best || reading->faults() < best->faults())) best = std::move(reading);
    if (best && best->faults() == 0) break;
  }
  return best.value_or(Shape{});
}

std::vector<SlowCable> slow_cables(const Fabric& fabric) {
  std::array<std::vector<SlowCable>, 2> kinds;
  for (ChannelId id : fabric.channels.ids()) {
    const Channel& channel = fabric.channels[id];
    if (id < channel.reverse && channel.speed.known())
      kinds[0].push_back({channel.from, channel.from_port, channel.speed, {}});
  }
  for (EndpointId host : fabric.hosts()) {
    const Endpoint& end = fabric.endpoints[host];
    if (end.speed.known()) kinds[1].push_back({end.at, end.switch_port, end.speed, {}});
  }
  std::vector<SlowCable> slow;
  for (const std::vector<SlowCable>& cables : kinds) {
    std::map<double, std::size_t> counts;
    std::pair<std::size_t, double> most{};
    LinkSpeed usual;
    for (const SlowCable& cable : cables) {
      const double rate = gigabits_per_second(cable.speed);
      if (const std::pair seen(++counts[rate], rate); seen > most) std::tie(most, usual) = std::pair(seen, cable.speed);
    }
    for (const SlowCable& cable : cables) {
      if (gigabits_per_second(cable.speed) < most.second) slow.push_back({cable.at, cable.port, cable.speed, usual});
    }
  }
  return slow;
}

}  // namespace weft
