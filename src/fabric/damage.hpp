#pragma once

// Changes to a parts list that make test fabrics less tidy.

#include <cstddef>
#include <cstdint>

#include "fabric/cabling.hpp"

namespace weft {

std::size_t count_switch_cables(const Cabling& cabling);

// Unplugs `count` random cables between switches. Throws InputError if there are too few.
void fail_cables(Cabling& cabling, std::size_t count, std::uint64_t seed);

// Removes `count` random switches, and the adapters left without a cable. Throws InputError unless one stays.
void fail_switches(Cabling& cabling, std::size_t count, std::uint64_t seed);

// Scrambles GUIDs, switch ports and names, so that only the cabling tells the shape.
void shuffle_labels(Cabling& cabling, std::uint64_t seed);

// Removes these nodes, and the adapters left without a cable.
void remove_nodes(Cabling& cabling, const IdVector<NodeId, bool>& dead);

}  // namespace weft
