#include "formats/mcfdbs.hpp"

#include <algorithm>
#include <map>

#include "formats/scanner.hpp"
#include "formats/table_text.hpp"

namespace weft {

void write_mcfdbs(Output& out, const Fabric& fabric, const std::vector<MulticastGroup>& groups) {
  std::map<SwitchId, std::map<Lid, std::string>> tables;
  for (const MulticastGroup& group : groups) {
    if (group.sl != 0) out.print("# SL of 0x{:04X} {}\n", group.mlid, group.sl);
    for (const auto& [at, port] : group.ports) tables[at][group.mlid] += fmt::format(" 0x{:03X} ", port);
  }
  for (const auto& [at, rows] : tables) {
    out.print("\nSwitch 0x{:016x}\nLID    : Out Port(s)\n", fabric.node(at).guid);
    for (const auto& [mlid, ports] : rows) out.print("0x{:04X} :{}\n", mlid, ports);
  }
}

std::vector<MulticastGroup> read_mcfdbs(LineReader& reader, const Fabric& fabric) {
  std::map<Lid, MulticastGroup> by_mlid;
  SwitchId at = no_id<SwitchId>;
  const auto group_at = [&](Scanner& line) -> MulticastGroup& {
    const Lid mlid = line.integer<Lid>(16).value_or(0);
    if (mlid <= highest_lid) reader.fail("expected a multicast LID, from 0xC000 up");
    return by_mlid.try_emplace(mlid, MulticastGroup{mlid}).first->second;
  };
  while (reader.next()) {
    Scanner line(reader.line());
    if (line.take("# SL of")) {
      MulticastGroup& group = group_at(line);
      group.sl = line.integer<Sl>().value_or(sl_count);
      if (group.sl >= sl_count) reader.fail("expected an SL from 0 to 15");
    } else if (line.take("Switch")) {
      at = switch_with_guid(reader, fabric, line.integer<Guid>(16).value_or(0));
    } else if (line.rest().starts_with("0x")) {
      MulticastGroup& group = group_at(line);
      if (at == no_id<SwitchId> || !line.take(":")) reader.fail("expected 'MLID : PORT ...' under a Switch line");
      while (!line.done()) {
        const auto port = line.integer<Port>(16);
        if (!port || *port > fabric.switches[at].port_count) reader.fail("expected hexadecimal ports of this switch");
        group.ports.emplace_back(at, *port);
      }
      if (!reader.line_is_terminated() && !reader.line().substr(0, reader.line().size() - 3).ends_with("0x"))
        reader.fail("the file ends in the middle of this line: it is truncated");
    } else if (!line.done() && !line.take("#") && !line.take("LID")) {
      reader.skip();
    }
  }
  std::vector<MulticastGroup> groups;
  for (auto& [mlid, group] : by_mlid) {
    std::sort(group.ports.begin(), group.ports.end());
    groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace weft
