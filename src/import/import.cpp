// Puts the dumps of a routing together, and notes what they leave open.

#include "import/import.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <weft/text.hpp>
#include "fabric/lids.hpp"
#include "formats/ibdiagnet/ibdiagnet.hpp"
#include "formats/tables/table_dump.hpp"
#include "formats/tables/table_files.hpp"
#include "formats/text/dump_time.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_kind(const LineReader& reader, FileKind wanted, FileKind found) {
  reader.fail(fmt::format("expected {}, and {}", to_string(wanted),
                          reader.number() == 0 ? "the file is empty" : fmt::format("this is {}", to_string(found))));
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

void import_multicast(const std::string& file, const Fabric& fabric, Routing& routing) {
  LineReader reader = LineReader::open(file);
  if (const FileKind kind = sniff(reader); kind != FileKind::mcfdbs && reader.number() > 0)
    refuse_kind(reader, FileKind::mcfdbs, kind);
  routing.multicast = read_mcfdbs(reader, fabric);
  reader.warn_of_skipped(routing.provenance.warnings);
  const bool is_empty = routing.multicast->empty();
  const ChannelId loose = loose_end(fabric, *routing.multicast);
  if (!is_empty && loose == no_id<ChannelId>) return;
  // A saved routing's own trees must not stand in for those that the switches hold.
  routing.backbone = {};
  routing.ranks = {};
  if (!is_empty && check(fabric, routing).multicast == MulticastVerdict::loop) return;
  routing.multicast.reset();
  routing.provenance.warnings.push_back(
      fmt::format("{}: {}, so multicast is UNCHECKED", reader.name(),
                  is_empty ? "it lists no group"
                           : fmt::format("a group leads to switch {}, which has no table, as in a file cut short",
                                         describe(fabric, fabric.heads[loose]))));
}

void give_each_sl_its_vl(const Fabric& fabric, Routing& routing) {
  const Sl highest = routing.sls.highest();
  const SlToVl table = SlToVl::from([&](unsigned sl) { return sl <= highest ? sl % data_vl_count : 0; });
  for (SwitchId at : fabric.switches.ids()) {
    each_turn(fabric, at,
              [&](Port in, const Channel& out) { routing.lanes.set_turn(fabric, at, in, out.from_port, table); });
  }
}

std::string remark_on_missing_files(const Routing& routing) {
  const bool lacks_sls = is_guessed(routing, Part::sls);
  std::vector<std::string> missing;
  if (lacks_sls) missing.emplace_back("path SLs (.psl)");
  if (is_guessed(routing, Part::lanes)) missing.emplace_back("SL-to-VL tables (.slvl)");
  if (!routing.has_trees()) missing.emplace_back("multicast tables (.mcfdbs)");
  if (missing.empty()) return "";
  return fmt::format(
      "the dump has no {}. ibdiagnet writes each if it runs with -r, and --enable_output names that ending, and the "
      "plugin's audit mode saves them{}",
      join(missing, " and no "), lacks_sls ? ". The verdicts assume that every path has SL 0" : "");
}

std::vector<std::string> paths_of(const DumpFiles& files) {
  std::vector<std::string> paths = files.tables;
  paths.insert(paths.end(), {files.fabric, files.path_sls, files.sl2vl, files.multicast});
  return paths;
}

// OpenSM rewrites its dumps at each sweep, and files of two sweeps describe no routing at all.
std::vector<fs::file_time_type> times_of(const DumpFiles& files) {
  std::vector<fs::file_time_type> times;
  for (const std::string& path : paths_of(files)) {
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored)) times.push_back(fs::last_write_time(path, ignored));
  }
  return times;
}

}  // namespace

bool is_guessed(const Routing& routing, Part part) {
  const Knowledge::Doubt guess{part, Certainty::assumed,
                               std::string(part == Part::sls ? assumes_sl0 : assumes_vl_is_sl)};
  return std::ranges::count(routing.provenance.knowledge.doubts(), guess) > 0;
}

Import::Import(DumpFiles files) : files_(std::move(files)) {
  for (const std::string& source : std::exchange(files_.tables, {})) {
    if (is_routing_folder(source)) {
      if (!std::exchange(routing_folder_, source).empty()) throw InputError(printable(source) + ": a second routing");
    } else if (is_folder_or_archive(source)) {
      const DumpFiles inside =
          with_any_files_in(source, {cabling_beside_, {}, files_.path_sls, files_.sl2vl, files_.multicast});
      if (inside.tables.empty())
        throw InputError(fmt::format("{}: no file in it holds forwarding tables; {}", printable(source),
                                     how_ibdiagnet_writes_tables));
      cabling_beside_ = inside.fabric;
      files_ = {files_.fabric, files_.tables, inside.path_sls, inside.sl2vl, inside.multicast};
      files_.tables.insert(files_.tables.end(), inside.tables.begin(), inside.tables.end());
    } else {
      files_.tables.push_back(source);
    }
  }
  if (!routing_folder_.empty() && !files_.tables.empty())
    throw InputError(printable(routing_folder_) + " holds a whole routing, so no other tables go with it");
  times_ = times_of(files_);
}

void Import::read_tables(SavedRouting& result) {
  auto& [fabric, routing] = result;
  TableDump dump(fabric);
  std::string name;
  std::string groups;
  for (const std::string& path : files_.tables) {
    LineReader reader = LineReader::open(path);
    const FileKind kind = sniff(reader);
    if (kind == FileKind::groups) {
      if (!std::exchange(groups, path).empty())
        throw InputError(printable(path) + ": a second file of adaptive groups");
      continue;
    }
    if (kind != FileKind::lfts && kind != FileKind::fdbs) refuse_kind(reader, FileKind::lfts, kind);
    dump.read(reader, routing.provenance.warnings);
    name = name.empty() ? printable(path) : printable(files_.tables.front()) + " and the others";
  }
  if (!name.empty()) {
    dump.require_whole(name);
    if (dump.has_private_tables()) routing.provenance.knowledge.lack(Part::groups, unknown_private_tables);
    std::optional<Fabric> wider = dump.fabric_with_lmc();
    routing.tables = dump.tables_for(wider ? *wider : fabric, name, routing.provenance);
    stray_entries_ = dump.stray_entries(wider ? *wider : fabric);
    if (wider) wider->spec = fabric.spec;
    if (wider) fabric = std::move(*wider);
  }
  import_groups(groups, fabric, routing);
}

SavedRouting Import::read_unicast(const SavedRouting* meant) {
  SavedRouting result;
  if (!routing_folder_.empty()) {
    result = meant != nullptr ? load_routing(routing_folder_)
                              : load_routing_on(load_routable_fabric(files_.fabric), routing_folder_);
  } else if (files_.tables.empty()) {
    if (meant == nullptr) throw InputError("there are no forwarding tables to import");
    result = *meant;
  } else {
    result.routing = {.engine = "imported", .provenance = {.is_imported = true}};
    if (meant != nullptr && cabling_beside_.empty()) {
      result.fabric = meant->fabric;
      result.routing.tables = meant->routing.tables;
    } else {
      result.fabric = load_routable_fabric(meant != nullptr ? cabling_beside_ : files_.fabric);
    }
    if (meant != nullptr) learn_from(meant->fabric, result.fabric);
    if (meant == nullptr && !cabling_beside_.empty()) learn_from(load_routable_fabric(cabling_beside_), result.fabric);
    read_tables(result);
    Knowledge& knowledge = result.routing.provenance.knowledge;
    knowledge.assume(Part::sls, assumes_sl0);
    knowledge.assume(Part::lanes, assumes_vl_is_sl);
    if (result.fabric.inactive_cables > 0) knowledge.assume(Part::tables, "the links that were not active come up");
  }
  read_sls_and_lanes(result.fabric, result.routing);
  return result;
}

void Import::read_sls_and_lanes(const Fabric& fabric, Routing& routing) const {
  if (!files_.path_sls.empty()) {
    LineReader reader = LineReader::open(files_.path_sls);
    const FileKind kind = sniff(reader);
    if (kind != FileKind::psl && kind != FileKind::sl_classes) refuse_kind(reader, FileKind::psl, kind);
    routing.provenance.knowledge.learn(Part::sls);
    routing.sls =
        kind == FileKind::psl ? read_psl(reader, fabric, routing.provenance) : read_sl_classes(reader, fabric);
  }
  if (files_.sl2vl.empty()) return;
  LineReader reader = LineReader::open(files_.sl2vl);
  if (const FileKind kind = sniff(reader); kind != FileKind::sl2vl) refuse_kind(reader, FileKind::sl2vl, kind);
  routing.provenance.knowledge.learn(Part::lanes);
  routing.lanes = read_sl2vl(reader, fabric);
  reader.warn_of_skipped(routing.provenance.warnings);
}

void Import::finish(SavedRouting& result) const {
  auto& [fabric, routing] = result;
  Knowledge& knowledge = routing.provenance.knowledge;
  const bool guesses_lanes = is_guessed(routing, Part::lanes);
  if (guesses_lanes && routing.sls.highest() > 0) give_each_sl_its_vl(fabric, routing);
  if (!files_.multicast.empty()) {
    import_multicast(files_.multicast, fabric, routing);
    if (routing.multicast && !lanes_by_turn(fabric, routing.lanes))
      knowledge.assume(Part::multicast, assumes_multicast_on_sl0);
  }
  const auto is_untold = [&, &own = fabric](const Channel& each) { return own.vls_at(each.from, each.from_port) == 0; };
  if ((guesses_lanes || !files_.sl2vl.empty()) && std::ranges::any_of(fabric.channels, is_untold))
    knowledge.assume(Part::link_vls, assumes_links_run_vls);
  if (const std::string days = different_days(paths_of(files_)); !days.empty()) {
    routing.provenance.warnings.push_back(days);
    knowledge.assume(Part::tables, "nothing has changed between the days of the files");
  }
  if (routing.provenance.is_imported) routing.remark = remark_on_missing_files(routing);
  for (const std::string& warning : routing.provenance.warnings) add_once(fabric.warnings, warning);
  if (times_of(files_) != times_)
    throw InputError("the dumps changed while they were read: copy them, and check the copy");
}

SavedRouting import_routing(const DumpFiles& files) {
  Import dumps(files);
  SavedRouting result = dumps.read_unicast(nullptr);
  dumps.finish(result);
  return result;
}

}  // namespace weft
