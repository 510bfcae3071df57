#pragma once

// What a fabric was meant to be, read from its cabling alone.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fabric/fabric.hpp"

namespace weft {

enum class ShapeKind : std::uint8_t { torus, mesh, dragonfly, dragonfly_plus, tree, irregular };

inline constexpr std::size_t most_dimensions = 4;
using Coordinates = std::array<std::uint32_t, most_dimensions>;

struct Dimension {
  std::uint32_t size = 1;
  bool wraps = false;
  std::uint32_t cables = 1;  // between neighbours; a ring of two has twice its neighbours' usual number
};

// Cables that the shape calls for and the fabric lacks.
struct Gap {
  enum class Between : std::uint8_t { switches, groups, switch_and_level_above };
  Between between;
  std::uint32_t one;
  std::uint32_t other;
  std::uint32_t cables;
};

struct Shape {
  ShapeKind kind = ShapeKind::irregular;

  // Dragonfly and Dragonfly+. Groups are numbered in the order of their lowest GUIDs.
  IdVector<SwitchId, std::uint32_t> group;
  std::uint32_t group_count = 0;
  std::uint32_t group_size = 0;
  std::uint32_t cables_between_groups = 0;

  // Torus and mesh. Origin and axes follow from the GUIDs, so dead cables do not move them.
  std::vector<Dimension> dimensions;
  IdVector<SwitchId, Coordinates> coordinates;

  // Tree and Dragonfly+. Leaves are level 0.
  IdVector<SwitchId, std::uint32_t> level;
  std::uint32_t level_count = 0;

  std::vector<Gap> gaps;
  std::uint64_t missing_cables = 0;  // those of missing switches included
  std::uint32_t missing_switches = 0;
  std::vector<ChannelId> miscabled;  // one direction of each cable that the shape has no place for

  std::uint64_t faults() const { return missing_cables + miscabled.size(); }
  bool is_grid() const { return kind == ShapeKind::torus || kind == ShapeKind::mesh; }
  bool is_global(const Channel& channel) const { return group[channel.from] != group[channel.to]; }
  void add_gap(Gap::Between between, std::uint32_t one, std::uint32_t other, std::uint32_t wanted,
               std::uint32_t present);
};

std::string_view to_string(ShapeKind kind);
// "dragonfly: 33 groups of 8 switches, 1 cable between each two".
std::string shape_summary(const Shape& shape);

// What its spec says, or else the reading with the fewest missing and misplaced cables.
Shape recognise(const Fabric& fabric);

// One cabling can have several readings: a ring of six is also a dragonfly. Engines ask for theirs.
std::optional<Shape> recognise_dragonfly(const Fabric& fabric);
std::optional<Shape> recognise_grid(const Fabric& fabric);
std::optional<Shape> recognise_levels(const Fabric& fabric);

// The best for each size of group that could fit.
std::vector<Shape> dragonfly_readings(const Fabric& fabric);

// The tree or Dragonfly+ above these leaves, if there is one.
std::optional<Shape> levels_with(const Fabric& fabric, const std::vector<SwitchId>& leaves);
// The shape that these places imply, with its faults. Group numbers are arbitrary labels.
Shape dragonfly_with(const Fabric& fabric, const IdVector<SwitchId, std::uint32_t>& group);
// Places must be distinct. A dimension wraps if cables join its two ends.
Shape grid_with(const Fabric& fabric, const IdVector<SwitchId, Coordinates>& coordinates, std::size_t dimension_count);

// The cables, to hosts too, that run below the usual speed of their kind: each as its switch and port.
struct SlowCable {
  SwitchId at;
  Port port;
  LinkSpeed speed;
  LinkSpeed usual;
};
std::vector<SlowCable> slow_cables(const Fabric& fabric);

}  // namespace weft
