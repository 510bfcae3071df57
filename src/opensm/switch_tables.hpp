#pragma once

// The forwarding tables in the switches, as far as OpenSM's copies of them tell.

#include "opensm/osm.hpp"
#include "pipelines/change.hpp"

namespace weft::opensm {

// Asks every switch for its table, so that OpenSM's copies are true. A subnet manager that has just started or taken
// over has none, or stale ones. Call it without the lock.
void read_back_tables(osm_opensm_t& osm);

// How these tables differ from those copies, on the switches that are still there. An entry that could not be read
// differs. Call it with the lock, as the next.
Change compare_with_switches(osm_subn_t& subnet, const Fabric& fabric, const ForwardingTables& tables);

// Those copies for the fabric's LIDs. Nothing if a switch has not answered.
std::optional<ForwardingTables> tables_in_switches(osm_subn_t& subnet, const Fabric& fabric);

// The SL-to-VL table from port 0 into each channel, which is read back too. All tables would take a query for each
// turn.
IdVector<ChannelId, SlToVl> first_hop_lanes(osm_subn_t& subnet, const Fabric& fabric);

// The switches that have not acknowledged all of the table that they were last sent.
std::size_t switches_behind(osm_subn_t& subnet);

}  // namespace weft::opensm
