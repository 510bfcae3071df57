#pragma once

// The policies that Weft brings. Each source file opens with its idea.

#include <weft/policy.hpp>

#include "sim/core/parameters.hpp"

namespace weft::sim {

// Local, global, local on a dragonfly, dimension order on a whole torus or mesh, and random shortest paths elsewhere.
// It needs no tables, and so no LIDs.
std::unique_ptr<Policy> make_minimal(const Fabric& fabric, const Shape& shape, const Model& model);

std::span<const Parameter> minimal_parameters();

// Valiant: every packet that leaves its group goes through a random third one, or through a random switch of one.
std::unique_ptr<Policy> make_valiant(const Fabric& fabric, const Shape& shape, const Model& model);
std::unique_ptr<Policy> make_valiant_switch(const Fabric& fabric, const Shape& shape, const Model& model);

// UGAL: the source switch weighs such a detour against the minimal route. The local kind multiplies its own backlog by
// the hops; the global kind, an oracle, adds up the backlogs along both routes.
std::unique_ptr<Policy> make_ugal_local(const Fabric& fabric, const Shape& shape, const Model& model);
std::unique_ptr<Policy> make_ugal_global(const Fabric& fabric, const Shape& shape, const Model& model);

// Progressive adaptive routing: as the local kind, and the next switch of the source group decides again.
std::unique_ptr<Policy> make_par(const Fabric& fabric, const Shape& shape, const Model& model);

std::span<const Parameter> detour_parameters();

std::unique_ptr<Policy> make_amlr(const Fabric& fabric, const Shape& shape, const Model& model);

std::span<const Parameter> amlr_parameters();

// Detours lead through a switch with hosts. AMLR's level 2 is a neighbour, and its level 3 any other.
enum class Detouring : std::uint8_t { none, always, by_backlog, by_levels };

std::unique_ptr<Policy> make_for_any_fabric(const Fabric& fabric, const Shape& shape, const Model& model,
                                            Detouring rule);

}  // namespace weft::sim
