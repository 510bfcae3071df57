#pragma once

// The forwarding tables in the switches, as far as OpenSM's copies of them tell.

#include <weft/control.hpp>

#include "osm.hpp"

namespace weft::opensm {

// Asks every switch for its table, so that OpenSM's copies are true. A subnet manager that has just started or taken
// over has none, or stale ones. Call it without the lock.
void read_back_tables(osm_opensm_t& osm);

// Those copies. Of the SL-to-VL tables only the first hops are read, since all would take a query for each turn.
std::map<Guid, control::SwitchTables> tables_read_back(osm_subn_t& subnet);

// The switches that have not acknowledged all of the table that they were last sent.
std::size_t switches_behind(osm_subn_t& subnet);

}  // namespace weft::opensm
