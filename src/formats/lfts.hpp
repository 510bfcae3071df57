#pragma once

// Forwarding tables as OpenSM dumps them and as its `file` engine reads them.

#include "formats/line_reader.hpp"
#include "formats/output.hpp"
#include "routing/routing.hpp"

namespace weft {

// Each entry names its port's GUID, so that OpenSM can follow a port whose LID has changed.
void write_lfts(Output& out, const Fabric& fabric, const ForwardingTables& tables);

// Also reads `dump_fts` and `ibroute`. Throws InputError unless every switch has one whole table.
ForwardingTables read_lfts(LineReader& reader, const Fabric& fabric);

}  // namespace weft
