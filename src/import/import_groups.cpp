#include "import/import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include <weft/text.hpp>
#include "formats/ibdiagnet/ibdiagnet.hpp"

namespace weft {
namespace {

void take_static_ports(const Fabric& fabric, const ForwardingTables& entries, Routing& routing) {
  Knowledge& knowledge = routing.provenance.knowledge;
  const bool has_others = !routing.tables.empty();
  if (!has_others) routing.tables = entries;
  std::uint64_t differing = 0;
  IdVector<SwitchId, bool> has_entry(fabric.switches.size());
  for (TargetId target : fabric.owner.ids()) {
    for (SwitchId at : fabric.switches.ids()) {
      const Port port = entries.port(at, target);
      has_entry[at] = has_entry[at] || port != no_route;
      differing += port != no_route && port != routing.tables.port(at, target) ? 1U : 0U;
    }
  }
  if (const auto lacking = std::count(has_entry.begin(), has_entry.end(), false); lacking > 0 && !has_others) {
    knowledge.lack(Part::tables, fmt::format("the dump has no forwarding table for {}; {}",
                                             counted(static_cast<std::size_t>(lacking), "switch", "switches"),
                                             how_ibdiagnet_writes_tables));
  }
  if (differing > 0) {
    knowledge.lack(Part::groups, fmt::format("the adaptive groups and the forwarding tables disagree on {}, so the "
                                             "routing changed during the dump",
                                             counted(differing, "entry", "entries")));
  }
}

// Returns which switches the file lists.
IdVector<SwitchId, bool> take_groups(const std::string& file, const Fabric& fabric, Routing& routing) {
  LineReader reader = LineReader::open(file);
  GroupDump dump = read_groups(reader, fabric);
  reader.warn_of_skipped(routing.provenance.warnings);
  routing.provenance.knowledge.add(dump.knowledge);
  take_static_ports(fabric, dump.entries, routing);
  for (SwitchId at : dump.groups.sls.ids()) {
    // Entries for hashing show that the switch hashes, even where its state does not say on which SLs.
    if (const std::optional<Adaptivity>& state = fabric.node(at).adaptivity)
      dump.groups.sls[at] = dump.hashes[at] && !state->hashed_sls ? UINT16_MAX : state->sls();
  }
  if (!dump.groups.empty() && std::ranges::max(dump.groups.sls) != 0) routing.groups = std::move(dump.groups);
  if (std::count(dump.is_listed.begin(), dump.is_listed.end(), true) == 0)
    routing.provenance.warnings.push_back(printable(file) + ": it lists no switch");
  return std::move(dump.is_listed);
}

}  // namespace

void import_groups(const std::string& file, const Fabric& fabric, Routing& routing) {
  const IdVector<SwitchId, bool> is_listed =
      file.empty() ? IdVector<SwitchId, bool>(fabric.switches.size()) : take_groups(file, fabric, routing);
  std::set<std::uint16_t> listed_models;
  for (SwitchId at : fabric.switches.ids()) {
    if (is_listed[at]) listed_models.insert(fabric.node(at).device);
  }
  Knowledge& knowledge = routing.provenance.knowledge;
  std::size_t without_groups = 0;
  std::size_t left_out = 0;
  for (SwitchId at : fabric.switches.ids()) {
    if (is_listed[at]) continue;
    const Node& node = fabric.node(at);
    if (!node.adaptivity) knowledge.assume(Part::groups, assumes_static);
    without_groups += node.adaptivity && node.adaptivity->sls() != 0 ? 1U : 0U;
    left_out += !node.adaptivity && listed_models.contains(node.device) ? 1U : 0U;
  }
  if (left_out > 0) {
    knowledge.lack(Part::groups,
                   fmt::format("the adaptive groups leave out {} of a model that they list, as in a file cut short",
                               counted(left_out, "switch", "switches")));
  }
  if (without_groups > 0) {
    knowledge.lack(Part::groups,
                   fmt::format("{} adaptively, by a hash or round failed ports, and the dump lacks the groups (.far), "
                               "which ibdiagnet writes when run with -r",
                               counted(without_groups, "switch routes", "switches route")));
  }
}

}  // namespace weft
