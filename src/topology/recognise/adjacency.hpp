#pragma once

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

struct GroupPlan {
  std::uint32_t size;
  std::uint32_t count;
  std::uint32_t cables_between;
};

using GroupLabels = IdVector<SwitchId, std::uint32_t>;

// Grows one near-clique after another. That is enough when the groups are the fabric's largest cliques.
GroupLabels grow_groups(const Adjacency& graph, const GroupPlan& plan);

// Then swaps switches until no two groups have more cables between them than planned. It finds small groups, which
// global links can mimic or outgrow.
GroupLabels anneal_groups(const Adjacency& graph, const GroupPlan& plan);

}  // namespace weft
