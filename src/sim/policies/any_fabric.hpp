#pragma once

// Minimal routes and detours on any connected fabric.
//
// The switches are put in an order, so each hop goes up or down. A packet moves to the next lane whenever it goes up
// after going down, and at the switch that its detour leads through. Within a lane no route then turns from down to up,
// so no cycle can close. Of the shortest paths a packet may take all that fit the lanes which the worst pair needs.

#include <weft/policy.hpp>

namespace weft::sim {

// Detours lead through a switch with hosts. AMLR's level 2 is a neighbour, and its level 3 any other.
enum class Detouring : std::uint8_t { none, always, by_backlog, by_levels };

std::unique_ptr<Policy> make_for_any_fabric(const Fabric& fabric, const Shape& shape, const Model& model,
                                            Detouring rule);

}  // namespace weft::sim
