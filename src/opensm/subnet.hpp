#pragma once

// Between OpenSM's picture of the subnet and Weft's. Callers hold OpenSM's lock, unless a comment says otherwise.

#include "log.hpp"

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

// Asks every switch for its table, so that OpenSM's copies are true. A subnet manager that has just started or taken
// over has none, or stale ones. Call it without the lock.
void read_back_tables(osm_opensm_t& osm);

// Those copies, by LID.
std::map<Guid, std::vector<Port>> tables_read_back(osm_subn_t& subnet);

// Asks for the SL-to-VL table of every turn into a channel. Call it without the lock.
control::LanesRead read_back_lanes(osm_opensm_t& osm, const Fabric& fabric);

// The switches that have not acknowledged all of the table that they were last sent.
std::set<Guid> switches_behind(osm_subn_t& subnet);

// Has OpenSM skip, for this sweep, the cables between switches that it would bring up and the state does not allow.
void keep_unproven_cables_down(osm_subn_t& subnet, const control::State& state);

// Sends the multicast tables once more, and returns whether every switch has answered. OpenSM itself tells only that
// something in a sweep has failed. Call it without the lock.
bool resend_multicast(osm_opensm_t& osm);

PluginOptions options_of(const osm_subn_opt_t& settings);
// With all that the state needs to route. Call it with OpenSM's lock.
control::Subnet subnet_for(const control::State& state, osm_subn_t& own, control::Log& log);

// OpenSM logs an error for the word `no_fallback` in its list of engines, although it obeys it. Weft's engines set
// that flag themselves, so this blanks the word out if the list has one of them.
void hide_no_fallback(osm_subn_opt_t& settings, const std::vector<std::string>& own_engines);

// Checks what OpenSM's own engine has installed.
// OpenSM builds the multicast trees later than the rest; with `of_multicast` it does nothing unless there are some.
void audit(osm_opensm_t& osm, bool of_multicast, control::Log& log);

}  // namespace weft::opensm
