#pragma once

// Lays a switch graph out on a lattice whose size is not known beforehand.
//
// Switches are taken most-constrained first, so a box grows one slab at a time. Each goes to a free cell next to all of
// its placed neighbours, with backtracking. A switch whose neighbours lie at both ends of an axis closes that axis into
// a ring. A ring of four is the same graph as two axes of length two, and is found as that.

#include <array>
#include <optional>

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

}  // namespace weft
