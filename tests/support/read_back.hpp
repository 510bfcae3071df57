#pragma once

// Judges the plugin by what the simulated switches hold, and not by OpenSM's memory.

#include <weft/formats.hpp>

#include "rig/subnet_rig.hpp"

namespace weft::test {

inline constexpr unsigned port_info_attribute = 0x15;
inline constexpr unsigned sl2vl_attribute = 0x17;
inline constexpr unsigned arbitration_attribute = 0x18;
inline constexpr unsigned forwarding_attribute = 0x19;
inline constexpr unsigned multicast_attribute = 0x1b;

// The fabric with the VLs that its links run, and the forwarding, SL-to-VL and multicast tables in it.
SavedRouting read_back(const SimulatedFabric& simulated);

// Expects that to equal what the plugin has proven and written to `save=saved`, and to pass the check. Multicast from
// each of the hosts with these port GUIDs must reach all the others.
void expect_switches_hold_the_proof(const SimulatedFabric& simulated, const SubnetManager& manager,
                                    const std::vector<Guid>& members = {});

std::string last_line_with(const SubnetManager& manager, const std::string& text);

}  // namespace weft::test
