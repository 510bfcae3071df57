#include "pipelines/import_groups.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include <weft/error.hpp>

#include "formats/ibdiagnet/groups.hpp"
#include "support/text.hpp"

namespace weft {
namespace {

// Returns which switches the file lists.
IdVector<SwitchId, bool> take_groups(const std::string& file, const Fabric& fabric, Routing& routing) {
  LineReader reader = LineReader::open(file);
  GroupDump dump = read_groups(reader, fabric);
  reader.warn_of_skipped(routing.provenance.warnings);
  std::vector<std::string>& unknowns = routing.provenance.unknowns;
  for (const std::string& unknown : dump.unknowns) {
    if (std::ranges::count(unknowns, unknown) == 0) unknowns.push_back(unknown);
  }
  if (routing.tables.empty()) {
    if (std::count(dump.is_listed.begin(), dump.is_listed.end(), false) > 0)
      throw InputError(reader.name() +
                       ": it lacks switches, and there are no other forwarding tables; ibdiagnet writes them, as "
                       ".fdbs, when run with -r");
    routing.tables = dump.entries;
  }
  std::uint64_t differing = 0;
  for (TargetId target : fabric.owner.ids()) {
    for (SwitchId at : fabric.switches.ids()) {
      const Port port = dump.entries.port(at, target);
      differing += port != no_route && port != routing.tables.port(at, target) ? 1U : 0U;
    }
  }
  if (differing > 0)
    unknowns.push_back(fmt::format(
        "the adaptive groups and the forwarding tables disagree on {}, so the routing changed during the dump",
        counted(differing, "entry", "entries")));
  routing.groups = std::move(dump.groups);
  return std::move(dump.is_listed);
}

}  // namespace

void import_groups(const std::string& file, bool may_adapt, const Fabric& fabric, Routing& routing) {
  const IdVector<SwitchId, bool> is_listed =
      file.empty() ? IdVector<SwitchId, bool>(fabric.switches.size()) : take_groups(file, fabric, routing);
  std::size_t without_groups = 0;
  std::size_t untold = 0;
  std::size_t left_out = 0;
  std::set<std::uint16_t> listed_models;
  for (SwitchId at : fabric.switches.ids()) {
    if (is_listed[at]) listed_models.insert(fabric.node(at).device);
  }
  for (SwitchId at : fabric.switches.ids()) {
    const std::optional<std::uint16_t>& sls = fabric.node(at).adaptive_sls;
    if (sls && !routing.groups.empty()) routing.groups.sls[at] = *sls;
    without_groups += !is_listed[at] && sls.value_or(0) != 0 ? 1U : 0U;
    untold += !is_listed[at] && !sls ? 1U : 0U;
    left_out += !is_listed[at] && !sls && listed_models.contains(fabric.node(at).device) ? 1U : 0U;
  }
  if (left_out > 0) {
    routing.provenance.unknowns.push_back(
        fmt::format("the adaptive groups leave out {} of a model that they list, as in a file cut short",
                    counted(left_out, "switch", "switches")));
  }
  if (!file.empty() && listed_models.empty())
    routing.provenance.warnings.push_back(printable(file) + ": it lists no switch");
  if (!routing.groups.empty() && std::ranges::max(routing.groups.sls) == 0) routing.groups = {};
  if (without_groups > 0) {
    routing.provenance.unknowns.push_back(
        fmt::format("{} adaptively, and the dump lacks the groups (.far), which ibdiagnet writes when run with -r",
                    counted(without_groups, "switch routes", "switches route")));
  }
  if (untold > 0 && (may_adapt || !file.empty())) routing.provenance.assumptions.emplace_back(assumes_static);
  if (untold < fabric.switches.size() && routing.remark.starts_with(imported_remark))
    routing.remark.replace(0, imported_remark.size(), imported_whole_remark);
}

}  // namespace weft
