#pragma once

#include <weft/fabric.hpp>

namespace weft {

// The highest LID in use if all were assigned afresh. A block starts at a multiple of its size, and LID 0 is reserved.
std::size_t lids_needed(const IdVector<EndpointId, Endpoint>& endpoints);

// Keeps each usable LID and gives free ones to the other ports, with a warning if that changes a stated LID.
// Returns false, leaving every port without a LID, if they cannot all fit.
bool settle_lids(IdVector<EndpointId, Endpoint>& endpoints, std::vector<std::string>& warnings);

// The same switches and cables, with the same kind of endpoint in each port. Their ids then agree too.
bool is_cabled_alike(const Fabric& one, const Fabric& other);

// Most dumps have no LMC. If the two differ in theirs, this takes the other's LIDs. They must be cabled alike.
Fabric with_lids_of(Fabric fabric, const Fabric& other);

// Fills in the VLs of links and the adaptivity of switches, where only the other tells them.
void learn_from(const Fabric& other, Fabric& fabric);

}  // namespace weft
