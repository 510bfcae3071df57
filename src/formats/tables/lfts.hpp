#pragma once

// Forwarding tables as OpenSM dumps them and as its `file` engine reads them.

#include <weft/routing.hpp>

#include <weft/files.hpp>

namespace weft {

// Each entry names its port's GUID, so that OpenSM can follow a port whose LID has changed.
void write_lfts(Output& out, const Fabric& fabric, const ForwardingTables& tables);

}  // namespace weft
