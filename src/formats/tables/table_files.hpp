#pragma once

// The files that hold a routing's parts, other than the dumps of forwarding tables.

#include <weft/files.hpp>
#include <weft/routing.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

void write_compact_tables(Output& out, const Fabric& fabric, const Routing& routing);

// Sets the routing's tables and lanes. Throws InputError, naming `name`, if the bytes are damaged or of another fabric.
void read_compact_tables(std::istream& in, const std::string& name, const Fabric& fabric, Routing& routing);

void write_subnet_list(Output& out, const Fabric& fabric);
void write_fdbs(Output& out, const Fabric& fabric, const ForwardingTables& tables);
// The format has one SL per (source node, LID), so an adapter's first port stands for all of its ports.
void write_psl(Output& out, const Fabric& fabric, const PathSls& sls);

// Each entry names its port's GUID, so that OpenSM can follow a port whose LID has changed.
void write_lfts(Output& out, const Fabric& fabric, const ForwardingTables& tables);

// Multicast tables as OpenSM dumps them. The format has no SL, so Weft adds a comment for a group that is not on SL 0.
void write_mcfdbs(Output& out, const Fabric& fabric, const std::vector<MulticastGroup>& groups);

// Also reads the output of `dump_fts -M` and `ibroute -M`.
std::vector<MulticastGroup> read_mcfdbs(LineReader& reader, const Fabric& fabric);

// The path-SL files of ibdmchk and ibdiagnet: a source node's GUID, a LID and an SL on each line.
// Throws InputError if a pair of hosts is missing or has two SLs. Routes from and to switches may be missing, and then
// count as SL 0.
PathSls read_psl(LineReader& reader, const Fabric& fabric, Provenance& provenance);

// Ports without a cable are left out.
void write_sl2vl(Output& out, const Fabric& fabric, const LaneMaps& lanes);

// Also reads ibdiagnet's .slvl and the joined output of `smpquery sl2vl`. Throws InputError unless there is one row for
// every pair of connected switch ports.
LaneMaps read_sl2vl(LineReader& reader, const Fabric& fabric);

void write_sl_classes(Output& out, const Fabric& fabric, const PathSls& sls);
PathSls read_sl_classes(LineReader& reader, const Fabric& fabric);

}  // namespace weft
