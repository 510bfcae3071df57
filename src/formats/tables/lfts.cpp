// Forwarding tables as OpenSM dumps them and as its `file` engine reads them.

#include "formats/tables/table_files.hpp"

#include <weft/text.hpp>
#include "formats/tables/table_text.hpp"

namespace weft {
void write_lfts(Output& out, const Fabric& fabric, const ForwardingTables& tables) {
  const Lid top = fabric.lid(targets_in_lid_order(fabric).back());
  EntryLines lines(fabric, [&](TargetId target) {
    return std::pair(fmt::format("0x{:04x} ", fabric.lid(target)),
                     fmt::format(" # portguid 0x{:016x}", fabric.endpoints[fabric.owner[target]].address.port_guid));
  });
  for (SwitchId at : fabric.switches.ids()) {
    const Node& node = fabric.node(at);
    out.print("Unicast lids [0-{}] of switch Lid {} guid 0x{:016x} ('{}'):\n", top, node.port0.lid, node.guid,
              short_name(node));
    lines.write(out, tables, at);
    out.print("{} lids dumped\n", top);
  }
}

}  // namespace weft
