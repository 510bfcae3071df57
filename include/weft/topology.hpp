#pragma once

// From a spec to cables, and from cables to a shape.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <weft/fabric.hpp>

namespace weft {

// Specs such as `dragonfly:a=8,h=4,p=4`, and the fabrics that they stand for.

inline constexpr std::size_t most_generated_hosts = 1U << 20U;
inline constexpr std::size_t most_generated_switches = 1U << 20U;
inline constexpr std::size_t most_generated_cables = 1U << 23U;

// Generated switches count up from here, in the order in which their topology lists them.
inline constexpr Guid first_switch_guid = 0x0200000001000000;

// Whether the text starts like a spec: a known shape and a colon.
bool is_spec(std::string_view text);

// One example for each shape.
std::vector<std::string> spec_examples();

// Throws InputError for a bad spec, or one past `most_hosts` or the limits above, before building anything.
Cabling generate(std::string_view spec, std::size_t most_hosts = most_generated_hosts);

// Switches with names and numbers of hosts, and the cables between them by their positions.
struct SwitchGraph {
  std::vector<std::pair<std::string, std::uint32_t>> switches;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> cables;
};
// Hosts take each switch's first ports and the first cables, and the graph's cables follow in their order.
// Throws InputError for a cable to no switch, or past a limit.
Cabling cabling_of(const SwitchGraph& given);

// Changes to a parts list that make test fabrics less tidy.

std::size_t count_switch_cables(const Cabling& cabling);

// Unplugs `count` random cables between switches. Throws InputError if there are too few.
void fail_cables(Cabling& cabling, std::size_t count, std::uint64_t seed);

// Removes `count` random switches, and the adapters left without a cable. Throws InputError unless one stays.
void fail_switches(Cabling& cabling, std::size_t count, std::uint64_t seed);

// Scrambles GUIDs, switch ports and names, so that only the cabling tells the shape.
void shuffle_labels(Cabling& cabling, std::uint64_t seed);

// Removes these nodes, and the adapters left without a cable.
void remove_nodes(Cabling& cabling, const IdVector<NodeId, bool>& dead);

// What a fabric was meant to be, read from its cabling alone.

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

// The cables, to hosts too, that run below the usual speed of their kind: each as its switch and port. So is a whole
// level that is slower than another.
struct SlowCable {
  SwitchId at;
  Port port;
  LinkSpeed speed;
  LinkSpeed usual;
};
std::vector<SlowCable> slow_cables(const Fabric& fabric, const Shape& shape);

}  // namespace weft
