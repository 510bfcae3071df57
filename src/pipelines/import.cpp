#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <weft/error.hpp>
#include <weft/formats.hpp>
#include <weft/verify.hpp>

#include "formats/ibdiagnet/groups.hpp"
#include "formats/tables/mcfdbs.hpp"
#include "formats/tables/psl.hpp"
#include "formats/tables/sl2vl.hpp"
#include "formats/tables/sl_classes.hpp"
#include "formats/tables/table_dump.hpp"
#include "formats/text/file_kind.hpp"
#include "pipelines/dump_folder.hpp"
#include "pipelines/import_groups.hpp"
#include "routing/carry_over.hpp"
#include "support/text.hpp"
#include "verify/transition.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

// Opens a file that must be of one of two kinds.
LineReader open_as(const std::string& path, FileKind wanted, FileKind also, FileKind* found = nullptr) {
  LineReader reader = LineReader::open(path);
  const FileKind kind = sniff(reader);
  if (kind != wanted && kind != also)
    reader.fail(fmt::format("expected {}, and {}", to_string(wanted),
                            reader.number() == 0 ? "the file is empty" : fmt::format("this is {}", to_string(kind))));
  if (found != nullptr) *found = kind;
  return reader;
}

struct TableFiles {
  std::string name;  // for the files of entries; empty if there are none
  std::string groups;
};

TableFiles read_tables(const DumpFiles& files, TableDump& dump, Provenance& provenance) {
  TableFiles found;
  for (const std::string& source : files.tables) {
    std::vector<std::string> paths{source};
    if (is_folder_or_archive(source)) {
      FilesByKind inside = files_by_kind(source);
      paths = tables_among(inside);
    }
    for (const std::string& path : paths) {
      if (holds_groups(path)) {
        if (!std::exchange(found.groups, path).empty())
          throw InputError(printable(path) + ": a second file of adaptive groups");
        continue;
      }
      LineReader reader = open_as(path, FileKind::lfts, FileKind::fdbs);
      dump.read(reader, provenance.warnings);
      if (found.name.empty()) found.name = printable(source) + (files.tables.size() > 1 ? " and the others" : "");
    }
  }
  if (!found.name.empty() || found.groups.empty())
    dump.require_whole(found.name.empty() ? printable(files.tables.front()) : found.name);
  if (dump.has_private_tables()) provenance.unknowns.emplace_back(unknown_private_tables);
  return found;
}

void assume(Routing& routing, std::string_view assumption, std::string_view why) {
  routing.provenance.assumptions.emplace_back(assumption);
  routing.remark += fmt::format("{}{}", routing.remark.empty() ? "" : ". ", why);
}

void import_tables(const DumpFiles& files, SavedRouting& result) {
  Routing& routing = result.routing;
  TableDump dump(result.fabric);
  const TableFiles found = read_tables(files, dump, routing.provenance);
  if (!found.name.empty()) {
    std::optional<Fabric> wider = dump.fabric_with_lmc();
    routing.tables = dump.tables_for(wider ? *wider : result.fabric, found.name, routing.provenance.warnings);
    if (wider) wider->spec = result.fabric.spec;
    if (wider) result.fabric = std::move(*wider);
  }
  import_groups(found.groups, files.may_adapt, result.fabric, routing);
}

// A channel of some group into a switch that has no entry for any.
ChannelId loose_end(const Fabric& fabric, const std::vector<MulticastGroup>& groups) {
  IdVector<SwitchId, bool> has_entry(fabric.switches.size());
  std::vector<ChannelId> channels;
  for (const MulticastGroup& group : groups) {
    for (const auto& [at, port] : group.ports) {
      has_entry[at] = true;
      if (const ChannelId out = fabric.channel_at(at, port); out != no_id<ChannelId>) channels.push_back(out);
    }
  }
  const auto loose = std::ranges::find_if(channels, [&](ChannelId out) { return !has_entry[fabric.heads[out]]; });
  return loose == channels.end() ? no_id<ChannelId> : *loose;
}

// Reads whichever of the path SLs, the SL-to-VL tables and the multicast tables are given.
void import_given(const DumpFiles& files, const Fabric& fabric, Routing& routing) {
  if (!files.path_sls.empty()) {
    FileKind kind = FileKind::psl;
    LineReader reader = open_as(files.path_sls, FileKind::psl, FileKind::sl_classes, &kind);
    std::erase(routing.provenance.assumptions, assumes_sl0);
    routing.sls = kind == FileKind::psl
                      ? read_psl(reader, fabric, routing.provenance.warnings, routing.provenance.assumptions)
                      : read_sl_classes(reader, fabric);
  }
  if (!files.sl2vl.empty()) {
    LineReader reader = open_as(files.sl2vl, FileKind::sl2vl, FileKind::sl2vl);
    std::erase(routing.provenance.assumptions, assumes_vl_is_sl);
    routing.lanes = read_sl2vl(reader, fabric);
    reader.warn_of_skipped(routing.provenance.warnings);
  }
  if (files.multicast.empty()) return;
  LineReader reader = LineReader::open(files.multicast);
  if (const FileKind kind = sniff(reader); kind != FileKind::mcfdbs && reader.number() > 0)
    reader.fail(fmt::format("expected an mcfdbs file, and this is {}", to_string(kind)));
  routing.multicast = read_mcfdbs(reader, fabric);
  reader.warn_of_skipped(routing.provenance.warnings);
  const bool is_empty = routing.multicast->empty();
  const ChannelId loose = loose_end(fabric, *routing.multicast);
  if (!is_empty && loose == no_id<ChannelId>) return;
  // A saved routing's own trees must not stand in for those that the switches hold.
  routing.backbone = {};
  routing.ranks = {};
  if (!is_empty && check(fabric, routing, {.needs_loads = false}).multicast == MulticastVerdict::loop) return;
  routing.multicast.reset();
  routing.provenance.warnings.push_back(
      fmt::format("{}: {}, so multicast is UNCHECKED", reader.name(),
                  is_empty ? "it lists no group"
                           : fmt::format("a group leads to switch {}, which has no table, as in a file cut short",
                                         describe(fabric, fabric.heads[loose]))));
}

void finish_import(const DumpFiles& files, SavedRouting& result) {
  auto& [fabric, routing] = result;
  if (!files.multicast.empty() && routing.multicast && !lanes_by_turn(fabric, routing.lanes))
    assume(routing, assumes_multicast_on_sl0, "An mcfdbs file has no SLs, so multicast is assumed to use SL 0");
  const auto is_unknown = [&, &own = fabric](const Channel& each) {
    return own.vls_at(each.from, each.from_port) == 0;
  };
  if (!files.sl2vl.empty() && routing.lanes.vl_span() > 1 &&
      std::any_of(fabric.channels.begin(), fabric.channels.end(), is_unknown)) {
    routing.provenance.warnings.emplace_back(
        "whether each link can carry these VLs is unchecked, since the fabric's dump does not say; that of "
        "ibnetdiscover -f does");
  }
  for (const std::string& warning : routing.provenance.warnings) {
    if (std::find(fabric.warnings.begin(), fabric.warnings.end(), warning) == fabric.warnings.end())
      fabric.warnings.push_back(warning);
  }
}

void name_missing_files(const DumpFiles& files, Routing& routing) {
  std::vector<std::string> missing;
  for (const auto& [path, what] : {std::pair(&files.path_sls, "path SLs (.psl)"),
                                   {&files.sl2vl, "SL-to-VL tables (.slvl)"},
                                   {&files.multicast, "multicast tables (.mcfdbs)"}}) {
    if (path->empty()) missing.emplace_back(what);
  }
  if (!missing.empty())
    routing.provenance.warnings.push_back("the dump has no " + join(missing, " and no ") +
                                          "; ibdiagnet writes them when run with -r");
}

// OpenSM rewrites its dumps at each sweep, and files of two sweeps describe no routing at all.
std::vector<fs::file_time_type> times_of(const DumpFiles& files) {
  std::vector<std::string> paths = files.tables;
  paths.insert(paths.end(), {files.fabric, files.path_sls, files.sl2vl, files.multicast});
  std::vector<fs::file_time_type> times;
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored)) times.push_back(fs::last_write_time(path, ignored));
  }
  return times;
}

std::uint64_t paths_with_another_sl(const Fabric& fabric, const PathSls& one, const PathSls& other) {
  CarriedOver same{.routing = {.sls = one}};
  same.known_endpoint.assign(fabric.endpoints.size(), true);
  same.known_target.assign(fabric.owner.size(), true);
  return pairs_with_another_sl(fabric, same, other, true);
}

void assume_vl_is_sl(const Fabric& fabric, Routing& routing) {
  const Sl highest = routing.sls.highest();
  const SlToVl table = SlToVl::from([&](unsigned sl) { return sl <= highest ? sl % data_vl_count : 0; });
  for (SwitchId at : fabric.switches.ids()) {
    each_turn(fabric, at,
              [&](Port in, const Channel& out) { routing.lanes.set_turn(fabric, at, in, out.from_port, table); });
  }
  assume(routing, assumes_vl_is_sl,
         "There are no SL-to-VL tables, so the verdicts assume that each SL has the VL of its own number");
}

}  // namespace

SavedRouting import_routing(const DumpFiles& files) {
  const std::vector<fs::file_time_type> times = times_of(files);
  SavedRouting result{load_routable_fabric(files.fabric),
                      {.engine = "imported", .remark = std::string(imported_remark)}};
  import_tables(files, result);
  auto& [fabric, routing] = result;
  import_given(files, fabric, routing);
  if (files.path_sls.empty()) {
    assume(routing, assumes_sl0,
           "There are no path SLs, so the verdicts assume that every path has SL 0; an engine that hands out others, "
           "such as lash, dfsssp, nue or torus-2QoS, may be safe although a loop is shown. The plugin's audit mode "
           "saves them");
  }
  if (files.sl2vl.empty() && routing.sls.highest() > 0) assume_vl_is_sl(fabric, routing);
  if (files.may_adapt) name_missing_files(files, routing);
  finish_import(files, result);
  if (times_of(files) != times)
    throw InputError("the dumps changed while they were read: copy them, and check the copy");
  return result;
}

Deviation read_back(const DumpFiles& files, SavedRouting& saved) {
  auto& [fabric, routing] = saved;
  Deviation deviation;
  if (!files.tables.empty()) {
    TableDump dump(fabric);
    const TableFiles found = read_tables(files, dump, routing.provenance);
    if (!found.name.empty()) {
      deviation.entries = std::uint64_t{fabric.switches.size()} * fabric.owner.size();
      deviation.entries_differing = dump.entries_differing_from(routing.tables);
      routing.tables = dump.tables_for(fabric, found.name, routing.provenance.warnings);
    }
    if (!found.groups.empty()) import_groups(found.groups, true, fabric, routing);
  }
  const PathSls sls = routing.sls;
  const LaneMaps lanes = routing.lanes;
  // What the folder only assumed is nothing to differ from.
  const auto assumed = [&, &own = routing](std::string_view what) {
    return std::find(own.provenance.assumptions.begin(), own.provenance.assumptions.end(), what) !=
           own.provenance.assumptions.end();
  };
  const bool knew_sls = !assumed(assumes_sl0);
  // A routing on one lane leaves the site's own SLs and VLs in force.
  const bool set_lanes = !routing.needs_only_tables() && !assumed(assumes_vl_is_sl);
  const bool had_no_lanes = !knew_sls && lanes.is_single_lane();
  import_given(files, fabric, routing);
  if (files.sl2vl.empty() && had_no_lanes && routing.sls.highest() > 0) assume_vl_is_sl(fabric, routing);
  if (set_lanes) {
    deviation.sls_differing = knew_sls ? paths_with_another_sl(fabric, sls, routing.sls) : 0;
    deviation.lanes_differ = !same_lanes(fabric, lanes, routing.lanes);
  }
  if (deviation.any()) {
    routing.engine = "imported";
    if (imported_part(routing.remark).empty()) routing.remark = imported_remark;
    routing.backbone = {};
    routing.ranks = {};
  }
  finish_import(files, saved);
  return deviation;
}

SavedRouting load_routing(const std::string& folder) {
  return is_routing_folder(folder) || !is_folder_or_archive(folder) ? load_routing_folder(folder)
                                                                    : import_routing(with_files_in(folder, {}));
}

void require_same_cabling(const Fabric& given, const Fabric& saved, const std::string& folder) {
  const auto same = [&](const Channel& a, const Channel& b) {
    return given.node(a.from).guid == saved.node(b.from).guid && given.node(a.to).guid == saved.node(b.to).guid &&
           a.from_port == b.from_port;
  };
  if (given.host_count == saved.host_count &&
      std::equal(given.channels.begin(), given.channels.end(), saved.channels.begin(), saved.channels.end(), same))
    return;
  throw InputError(
      fmt::format("{} holds the routing of another fabric; give the folder in place of the fabric to use that one",
                  printable(folder)));
}

}  // namespace weft
