#pragma once

#include <string>
#include <vector>

#include <weft/fabric.hpp>

namespace weft {

// The highest LID in use if all were assigned afresh. A block starts at a multiple of its size, and LID 0 is reserved.
std::size_t lids_needed(const IdVector<EndpointId, Endpoint>& endpoints);

// Keeps each usable LID and gives free ones to the other ports, with a warning if that changes a stated LID.
// Returns false, leaving every port without a LID, if they cannot all fit.
bool settle_lids(IdVector<EndpointId, Endpoint>& endpoints, std::vector<std::string>& warnings);

}  // namespace weft
