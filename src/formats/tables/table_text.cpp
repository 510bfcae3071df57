#include "formats/tables/table_text.hpp"

#include <algorithm>

namespace weft {

std::string short_name(const Node& node) { return node.name.substr(0, 64); }

std::vector<TargetId> targets_in_lid_order(const Fabric& fabric) {
  std::vector<TargetId> targets = fabric.owner.ids().to_vector();
  std::ranges::stable_sort(targets, {}, [&](TargetId target) { return fabric.lid(target); });
  return targets;
}

SwitchId switch_with_guid(const LineReader& reader, const Fabric& fabric, Guid guid) {
  const SwitchId found = find_switch(fabric, guid);
  if (found == no_id<SwitchId>) {
    reader.fail(fmt::format("the fabric has no switch with GUID 0x{:016x}: is this file from another fabric?", guid));
  }
  return found;
}

EntryLines::EntryLines(const Fabric& fabric,
                       const std::function<std::pair<std::string, std::string>(TargetId)>& line_for) {
  for (TargetId target : targets_in_lid_order(fabric)) {
    const auto [before, after] = line_for(target);
    lines_.push_back({target, before.size(), fmt::format("{}000{}\n", before, after)});
  }
}

void EntryLines::write(Output& out, const ForwardingTables& tables, SwitchId at) {
  for (auto& [target, column, text] : lines_) {
    const Port port = tables.port(at, target);
    if (port == no_route) continue;
    text[column] = static_cast<char>('0' + port / 100);
    text[column + 1] = static_cast<char>('0' + port / 10 % 10);
    text[column + 2] = static_cast<char>('0' + port % 10);
    out.write(text);
  }
}

}  // namespace weft
