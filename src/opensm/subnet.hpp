#pragma once

// Between OpenSM's picture of the subnet and Weft's. Callers hold OpenSM's lock.

#include "opensm/osm.hpp"
#include "routing/routing.hpp"

namespace weft::opensm {

// Links that OpenSM has marked unhealthy are left out, as its own engines do.
Fabric read_subnet(osm_subn_t& subnet);

// Null if the switch has gone since the fabric was read.
osm_switch_t* osm_switch_of(osm_subn_t& subnet, const Fabric& fabric, SwitchId id);

// Fills the tables that OpenSM sends next.
void install_tables(osm_subn_t& subnet, const Fabric& fabric, const ForwardingTables& tables);

// Sends the switches what they already hold.
void keep_tables(osm_subn_t& subnet);

// OpenSM builds multicast trees from these, and takes many times longer than a whole routing to fill them itself.
void install_hop_tables(osm_subn_t& subnet, const Fabric& fabric);

}  // namespace weft::opensm
