#include <fmt/core.h>

#include <algorithm>
#include <map>

#include <weft/topology.hpp>

#include "support/text.hpp"
#include "topology/recognise/readings.hpp"

namespace weft {
namespace {

std::string summary(ShapeKind /*kind*/, IrregularForm /*form*/) { return "irregular"; }

std::string summary(ShapeKind kind, const GridForm& grid) {
  std::vector<std::string> sizes;
  sizes.reserve(grid.dimensions.size());
  for (const Dimension& each : grid.dimensions)
    sizes.push_back(fmt::format("{}{}", each.size, each.wraps || kind == ShapeKind::mesh ? "" : " (open)"));
  return fmt::format("{}: {}", to_string(kind), join(sizes, " x "));
}

std::string summary(ShapeKind kind, const GroupForm& groups) {
  return fmt::format("{}: {} of {}{}", to_string(kind), counted(groups.count, "group"),
                     counted(groups.size, "switch", "switches"),
                     groups.count == 1 ? "" : ", " + counted(groups.cables_between, "cable") + " between each two");
}

std::string summary(ShapeKind /*kind*/, const TreeForm& tree) {
  if (tree.count == 1) return "tree: 1 level";
  std::vector<std::string> sizes;
  sizes.reserve(tree.count);
  for (std::uint32_t level = 0; level < tree.count; ++level)
    sizes.push_back(grouped(static_cast<std::uint64_t>(std::count(tree.level.begin(), tree.level.end(), level))));
  const auto strays = static_cast<std::uint64_t>(
      std::ranges::count_if(tree.level, [&](std::uint32_t level) { return level >= tree.count; }));
  return fmt::format("tree: {}, with {} switches from the leaves up{}", counted(tree.count, "level"),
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

Form form_of(const Shape& shape) {
  if (shape.is_grid()) return GridForm{shape.dimensions, shape.coordinates};
  if (shape.group_count > 0)
    return GroupForm{shape.group, shape.group_count, shape.group_size, shape.cables_between_groups};
  if (shape.level_count > 0) return TreeForm{shape.level, shape.level_count};
  return IrregularForm{};
}

std::string shape_summary(const Shape& shape) {
  return std::visit([&](const auto& form) { return summary(shape.kind, form); }, form_of(shape));
}

std::vector<SlowCable> slow_cables(const Fabric& fabric) { return slow_cables(fabric, {}); }

std::vector<SlowCable> slow_cables(const Fabric& fabric, const Shape& shape) {
  std::vector<SlowCable> to_hosts;
  for (EndpointId host : fabric.hosts()) {
    const Endpoint& end = fabric.endpoints[host];
    if (end.speed.known()) to_hosts.push_back({end.at, end.switch_port, end.speed, {}});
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
  add_slower(to_hosts, of_hosts);
  return slow;
}

}  // namespace weft
