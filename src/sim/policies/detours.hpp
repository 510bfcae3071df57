#pragma once

// The classic dragonfly policies, which AMLR is measured against.

#include <weft/policy.hpp>

#include "sim/core/parameters.hpp"

namespace weft::sim {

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

}  // namespace weft::sim
