#pragma once

#include <weft/diagnose.hpp>

namespace weft {

Spot spot_of(const Node& node, Port port = 0);
// About the cable in a switch's port.
Fault fault_at(const Fabric& fabric, FaultKind kind, SwitchId at, Port port, std::string detail = "");

}  // namespace weft
