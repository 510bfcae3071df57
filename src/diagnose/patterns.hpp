#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include <weft/diagnose.hpp>

namespace weft {

Spot spot_of(const Node& node, Port port = 0);
// From the others of its name: by its LID, and the servers on it.
std::string told_apart(const Fabric& fabric, SwitchId at);
// Fills in `told_apart` for switches that share their name.
void tell_switches_apart(const Fabric& fabric, Faults& faults);
// Of a fault of this kind that only just counts.
double least_harm(FaultKind kind);
// About the cable in a switch's port.
Fault fault_at(const Fabric& fabric, FaultKind kind, SwitchId at, Port port, std::string detail = "");

// One for each cable that is missing, miscabled or slow.
Faults cabling_faults(const Fabric& fabric, const Shape& shape, const Roles& roles);

// The shape's levels, but a switch stays on its own when one stray cable brings it closer to the leaves.
IdVector<SwitchId, std::uint32_t> intended_levels(const Fabric& fabric, const Shape& tree);
Faults tree_faults(const Fabric& fabric, const Shape& tree, const Roles& roles);
Faults rail_faults(const Fabric& fabric, const Roles& roles);
// The ports of those that look like the compute servers, but have fewer.
Servers servers_short_of_rails(const Fabric& fabric, const Roles& roles);

template <class Choice>
using Votes = std::map<Choice, std::size_t>;

// The choice with the most votes, and those votes. Of equals it is the highest. There must be one.
template <class Choice>
std::pair<Choice, std::size_t> winner(const Votes<Choice>& votes) {
  return *std::max_element(votes.rbegin(), votes.rend(),
                           [](const auto& a, const auto& b) { return a.second < b.second; });
}

}  // namespace weft
