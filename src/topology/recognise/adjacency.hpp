#pragma once

// The switch graph as the recognisers see it: no loopback cables, and parallel cables as one link.

#include <cstdint>
#include <vector>

#include <weft/topology.hpp>

namespace weft {

struct Neighbour {
  SwitchId id;
  std::uint32_t cables;
};

// Each list is sorted by id.
using Adjacency = IdVector<SwitchId, std::vector<Neighbour>>;

Adjacency adjacency_of(const Fabric& fabric);
std::uint32_t cables_between(const Adjacency& graph, SwitchId a, SwitchId b);

// What a count would be without damage: the highest value that a fifth of the samples share, else the commonest.
std::uint32_t usual_count(std::vector<std::uint32_t> samples);

// How many switches may be missing from a fabric that still counts as its shape.
std::size_t tolerated_vacancies(const Fabric& fabric);
// Past about a quarter of faulty cables, almost any graph could pass for almost any shape.
bool is_plausible(const Fabric& fabric, const Shape& shape);

// Fills in the groups, in the order of their lowest GUIDs, and the faults of the cables between them.
void set_groups(const Fabric& fabric, const IdVector<SwitchId, std::uint32_t>& labels, Shape& shape);

}  // namespace weft
