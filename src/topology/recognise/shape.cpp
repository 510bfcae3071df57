#include <fmt/core.h>

#include <algorithm>
#include <map>

#include <weft/text.hpp>
#include "topology/recognise/readings.hpp"

namespace weft {
namespace {

std::string grid_summary(const Shape& grid) {
  std::vector<std::string> sizes;
  sizes.reserve(grid.dimensions.size());
  for (const Dimension& each : grid.dimensions)
    sizes.push_back(fmt::format("{}{}", each.size, each.wraps || grid.kind == ShapeKind::mesh ? "" : " (open)"));
  return fmt::format("{}: {}", to_string(grid.kind), join(sizes, " x "));
}

std::string group_summary(const Shape& shape) {
  return fmt::format(
      "{}: {} of {}{}", to_string(shape.kind), counted(shape.group_count, "group"),
      counted(shape.group_size, "switch", "switches"),
      shape.group_count == 1 ? "" : ", " + counted(shape.cables_between_groups, "cable") + " between each two");
}

std::string tree_summary(const Shape& tree) {
  if (tree.level_count == 1) return "tree: 1 level";
  std::vector<std::string> sizes;
  sizes.reserve(tree.level_count);
  for (std::uint32_t level = 0; level < tree.level_count; ++level)
    sizes.push_back(grouped(static_cast<std::uint64_t>(std::count(tree.level.begin(), tree.level.end(), level))));
  const auto strays = static_cast<std::uint64_t>(
      std::ranges::count_if(tree.level, [&](std::uint32_t level) { return level >= tree.level_count; }));
  return fmt::format("tree: {}, with {} switches from the leaves up{}", counted(tree.level_count, "level"),
                     join(sizes, " + "),
                     strays == 0 ? "" : fmt::format(", and {} hanging from the top", grouped(strays)));
}

// The commonest, and of those the fastest.
LinkSpeed usual_speed(const std::vector<SlowCable>& cables) {
  std::map<double, std::size_t> counts;
  std::pair<std::size_t, double> most{};
  LinkSpeed usual;
  for (const SlowCable& cable : cables) {
    const double rate = gigabits_per_second(cable.speed);
    if (const std::pair seen(++counts[rate], rate); seen > most) std::tie(most, usual) = std::pair(seen, cable.speed);
  }
  return usual;
}

}  // namespace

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
  if (shape.is_grid()) return grid_summary(shape);
  return shape.group_count > 0 ? group_summary(shape) : shape.level_count > 0 ? tree_summary(shape) : "irregular";
}

std::vector<SlowCable> slow_cables(const Fabric& fabric, const Shape& shape) {
  std::vector<SlowCable> to_hosts;
  std::map<std::uint16_t, std::vector<SlowCable>> by_device;
  for (EndpointId host : fabric.hosts()) {
    const Endpoint& end = fabric.endpoints[host];
    if (!end.speed.known()) continue;
    to_hosts.push_back({end.at, end.switch_port, end.speed, {}});
    // No adapter is built with one lane alone, so such a link is compared with all.
    by_device[end.speed.width == 1 ? 0 : fabric.nodes[end.node].device].push_back(to_hosts.back());
  }
  std::vector<std::vector<SlowCable>> tiers(std::max(1U, shape.level_count - (shape.kind == ShapeKind::tree ? 1 : 0)));
  for (ChannelId id : fabric.channels.ids()) {
    const Channel& channel = fabric.channels[id];
    if (id > channel.reverse || !channel.speed.known()) continue;
    const std::size_t level = shape.level.empty() ? 0 : std::min(shape.level[channel.from], shape.level[channel.to]);
    tiers[std::min(level, tiers.size() - 1)].push_back({channel.from, channel.from_port, channel.speed, {}});
  }
  // Hosts often get half of a port, but no design makes a level slower than the hosts or than another level.
  const LinkSpeed of_hosts = usual_speed(to_hosts);
  LinkSpeed of_switches = of_hosts;
  for (const std::vector<SlowCable>& tier : tiers)
    of_switches = std::ranges::max(of_switches, usual_speed(tier), {}, gigabits_per_second);
  std::vector<SlowCable> slow;
  const auto add_slower = [&](const std::vector<SlowCable>& cables, LinkSpeed usual) {
    for (const SlowCable& cable : cables) {
      if (gigabits_per_second(cable.speed) < gigabits_per_second(usual))
        slow.push_back({cable.at, cable.port, cable.speed, usual});
    }
  };
  for (const std::vector<SlowCable>& tier : tiers) add_slower(tier, of_switches);
  // An older model of adapter is no fault.
  for (const auto& [device, cables] : by_device) add_slower(cables, device == 0 ? of_hosts : usual_speed(cables));
  return slow;
}

}  // namespace weft
