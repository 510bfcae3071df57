#pragma once

// The input files of ibdmchk, an independent checker.

#include <weft/routing.hpp>

#include <weft/files.hpp>

namespace weft {

void write_subnet_list(Output& out, const Fabric& fabric);
void write_fdbs(Output& out, const Fabric& fabric, const ForwardingTables& tables);
// The format has one SL per (source node, LID), so an adapter's first port stands for all of its ports.
void write_psl(Output& out, const Fabric& fabric, const PathSls& sls);

}  // namespace weft
