#pragma once

// Two dumps of one fabric, each of which may tell what the other does not.

#include <weft/fabric.hpp>

namespace weft {

// The same switches and cables, with the same kind of endpoint in each port. Their ids then agree too.
bool is_cabled_alike(const Fabric& one, const Fabric& other);

// Most dumps have no LMC. If the two differ in theirs, this takes the other's LIDs. They must be cabled alike.
Fabric with_lids_of(Fabric fabric, const Fabric& other);

// Fills in the VLs of links and the adaptivity of switches, where only the other tells them.
void learn_from(const Fabric& other, Fabric& fabric);

}  // namespace weft
