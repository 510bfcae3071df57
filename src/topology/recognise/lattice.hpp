#pragma once

#include "topology/recognise/adjacency.hpp"

namespace weft {

inline constexpr std::size_t most_axes = 2 * most_dimensions;
using Cell = std::array<std::int32_t, most_axes>;

struct Lattice {
  std::vector<std::uint32_t> lengths;
  IdVector<SwitchId, Cell> cells;  // from 0
};

// Each `attempt` starts from another switch. Odd ones ignore links that are on no square, as miscabled ones are.
std::optional<Lattice> lay_out(const Adjacency& graph, std::size_t most_vacancies, unsigned attempt);

// Finds the switch at a place of a torus or mesh.
class GridIndex {
 public:
  explicit GridIndex(const Shape& shape);

  std::size_t size() const { return switches_.size(); }
  std::size_t index(const Coordinates& place) const;
  Coordinates place(std::size_t index) const;
  // no_id if the switch is missing.
  SwitchId at(const Coordinates& place) const { return switches_[index(place)]; }
  // The place one step up or down a dimension, going round even if it does not wrap.
  Coordinates step(Coordinates place, std::size_t dimension, bool up) const;

 private:
  std::vector<Dimension> dimensions_;
  std::vector<SwitchId> switches_;
};

// With each switch in the place that it had. The origin of a grid follows from its GUIDs, so recognising it afresh
// could move the origin with a dead switch. Nothing if a switch is new.
std::optional<Shape> grid_as_before(const Fabric& earlier, const Fabric& fabric);

// The one dimension in which two places differ; most_dimensions if there are several or none.
std::size_t dimension_between(const Coordinates& one, const Coordinates& other);

}  // namespace weft
