#pragma once

// ibdiagnet's files of cabling and of adaptive groups.

#include <weft/files.hpp>
#include <weft/routing.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// The cabling in ibdiagnet's own two formats. Its .ibnetdiscover and .lst are dialects of the standard ones.

Cabling read_db_csv(LineReader& reader);
Cabling read_net_dump(LineReader& reader);

// LinkWidthActv and LinkSpeedActv, as a .db_csv has them.
std::pair<unsigned, unsigned> db_csv_masks(LinkSpeed speed);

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
