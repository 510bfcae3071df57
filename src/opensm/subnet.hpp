#pragma once

// Between OpenSM's picture of the subnet and Weft's. Callers hold OpenSM's lock.

#include <weft/verify.hpp>

#include "osm.hpp"

namespace weft::opensm {

// Links that OpenSM has marked unhealthy are left out, as its own engines do.
Fabric read_subnet(osm_subn_t& subnet);

// Those that carry no data yet, in rising order. OpenSM activates a link only after it has sent the tables.
std::vector<ChannelId> inactive_channels(osm_subn_t& subnet, const Fabric& fabric);

// Null if the switch has gone since the fabric was read.
osm_switch_t* osm_switch_of(osm_subn_t& subnet, const Fabric& fabric, SwitchId id);

// Fills the tables that OpenSM sends next.
void install_tables(osm_subn_t& subnet, const Proven<Stage>& stage);

// OpenSM's copy of the SL-to-VL table.
SlToVl lanes_of(const osm_physp_t& out, Port in);

// OpenSM sends a switch only the blocks of multicast LIDs in which it has itself set an entry, so another subnet
// manager's entries would stay. This has it send the group's block to every switch.
void overwrite_multicast(osm_subn_t& subnet, Lid mlid);

// Sets the group's multicast tables to its part of the backbone, and returns the SLs of its traffic as a bit mask.
unsigned install_multicast(osm_subn_t& subnet, const Fabric& fabric, const Backbone& backbone, osm_mgrp_box_t& box);

// The groups that share a multicast LID.
std::vector<const osm_mgrp_t*> groups_in(const osm_mgrp_box_t& box);
Sl sl_of(const osm_mgrp_t& group);

}  // namespace weft::opensm
