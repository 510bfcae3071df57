#pragma once

// Adaptive groups in ibdiagnet's .far format; see docs/formats.md.

#include <weft/routing.hpp>

#include <weft/files.hpp>
#include "formats/text/line_reader.hpp"

namespace weft {

struct GroupDump {
  AdaptiveGroups groups;     // empty if no entry has one
  ForwardingTables entries;  // the static ports that the file gives
  IdVector<SwitchId, bool> is_listed;
  IdVector<SwitchId, bool> hashes;  // whether any of its entries is for hash-based forwarding
  Knowledge knowledge{};
};

inline constexpr std::string_view unknown_private_tables =
    "switches have several forwarding tables, and the dump does not say which ports and SLs use which";

GroupDump read_groups(LineReader& reader, const Fabric& fabric);
void write_groups(Output& out, const Fabric& fabric, const Routing& routing);

}  // namespace weft
