#include <fstream>

#include <weft/formats.hpp>

#include <weft/text.hpp>
#include "formats/fabric/fabric_reader.hpp"
#include "formats/folder/manifest.hpp"
#include "formats/folder/staged_folder.hpp"
#include "formats/ibdiagnet/ibdiagnet.hpp"
#include "formats/tables/table_dump.hpp"
#include "formats/tables/table_files.hpp"

namespace weft {
namespace fs = std::filesystem;
namespace {

constexpr std::array table_names{"verdict.json", "lfts.dump", "sl2vl.dump"};

struct FolderFile {
  std::string name;
  bool wanted;
  Writer writer;
};

// The files in there that an earlier run wrote. Any other is the user's.
std::vector<std::string> own_files(const fs::path& folder) {
  const auto is_incidental = [](const fs::directory_entry& entry) {
    // The plugin's state folder has these before its first routing.
    constexpr std::array of_the_plugin{"status.json", "drain", "drain.lock", "rebalance"};
    return is_temporary_folder(entry) || is_own_output(entry) ||
           std::ranges::count(of_the_plugin, entry.path().filename().string()) > 0;
  };
  if (!is_routing_folder(folder) &&
      (!fs::exists(folder) || std::all_of(fs::directory_iterator(folder), {}, is_incidental))) {
    return {};
  }
  Manifest manifest;
  try {
    while_unchanged(folder, [&] { manifest = read_manifest(folder); });
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}. Weft will not replace it: choose a new or empty folder", error.what()));
  }
  std::vector<std::string> names{manifest_name, "fabric.net", "path-sl.dump"};
  if (!manifest.has("only_sls")) names.insert(names.end(), table_names.begin(), table_names.end());
  if (manifest.has("backbone")) names.emplace_back("backbone.dump");
  if (manifest.has("compact")) names.emplace_back("tables.bin");
  if (manifest.has("ranks")) names.emplace_back("ranks.dump");
  if (manifest.has("groups")) names.emplace_back("groups.far");
  if (manifest.has("multicast")) names.emplace_back("mcfdbs");
  for (const char* name : export_names) {
    std::error_code missing;
    if (manifest.exports.contains(name) &&
        fs::file_size(published_file(folder, name), missing) == manifest.exports[name])
      names.emplace_back(name);
  }
  return names;
}

void require_own(const fs::path& folder, const std::vector<std::string>& own, const std::string& name) {
  const fs::file_status status = fs::symlink_status(folder / name);
  if (!fs::exists(status) || (!fs::is_directory(status) && std::find(own.begin(), own.end(), name) != own.end()))
    return;
  throw InputError(printable((folder / name).string()) +
                   " was not written by Weft, and would be replaced: move it, or choose another folder");
}

Manifest manifest_of(const Fabric& fabric, const Routing& routing, Storage form) {
  Manifest manifest{routing.engine, routing.remark, {}, fabric.spec, routing.provenance, fabric.warnings};
  if (!routing.backbone.empty()) manifest.parts.emplace_back("backbone");
  if (routing.multicast) manifest.parts.emplace_back("multicast");
  if (!routing.groups.empty()) manifest.parts.emplace_back("groups");
  if (!routing.ranks.empty()) manifest.parts.emplace_back("ranks");
  // That is all that the first release can read of a compact folder, and all that it needs after a downgrade.
  if (routing.tables.empty() || form == Storage::compact) manifest.parts.emplace_back("only_sls");
  if (form == Storage::compact) manifest.parts.emplace_back("compact");
  return manifest;
}

// A stage of an update may have only a part of a backbone. That is stored as the multicast entries that it stands for.
std::optional<Routing> with_tree_as_entries(const Fabric& fabric, const Routing& routing) {
  if (std::count(routing.backbone.begin(), routing.backbone.end(), no_id<ChannelId>) <= fabric.piece_count) return {};
  Routing stored = routing;
  stored.multicast = multicast_groups(fabric, routing);
  stored.backbone = {};
  return stored;
}

void save_as(Storage form, const fs::path& folder, const Fabric& fabric, const Routing& given,
             const std::string& verdict_json) {
  require_writable_folder(folder);
  const std::optional<Routing> restated = with_tree_as_entries(fabric, given);
  const Routing& routing = restated ? *restated : given;
  const bool with_tables = !routing.tables.empty() && form != Storage::compact;
  const bool with_ibdm_files = form == Storage::text_with_exports;
  const std::vector<FolderFile> files{
      {"verdict.json", with_tables, [&](Output& out) { out.write(verdict_json); }},
      {"fabric.net", true, [&](Output& out) { write_net(out, fabric); }},
      {"lfts.dump", with_tables, [&](Output& out) { write_lfts(out, fabric, routing.tables); }},
      {"sl2vl.dump", with_tables, [&](Output& out) { write_sl2vl(out, fabric, routing.lanes); }},
      {"path-sl.dump", true, [&](Output& out) { write_sl_classes(out, fabric, routing.sls); }},
      {"subnet.lst", with_ibdm_files, [&](Output& out) { write_subnet_list(out, fabric); }},
      {"fdbs", with_ibdm_files, [&](Output& out) { write_fdbs(out, fabric, routing.tables); }},
      {"mcfdbs", with_ibdm_files || routing.multicast,
       [&](Output& out) {
         write_mcfdbs(out, fabric, multicast_groups(fabric, routing).value_or(std::vector<MulticastGroup>{}));
       }},
      {"backbone.dump", !routing.backbone.empty(), [&](Output& out) { write_backbone(out, fabric, routing.backbone); }},
      {"ranks.dump", !routing.ranks.empty(), [&](Output& out) { write_ranks(out, fabric, routing.ranks); }},
      {"groups.far", !routing.groups.empty(), [&](Output& out) { write_groups(out, fabric, routing); }},
      {"tables.bin", form == Storage::compact, [&](Output& out) { write_compact_tables(out, fabric, routing); }},
      {"paths.psl", with_ibdm_files, [&](Output& out) { write_psl(out, fabric, routing.sls); }},
  };
  const std::vector<std::string> own = own_files(folder);
  for (const FolderFile& file : files) {
    if (file.wanted) require_own(folder, own, file.name);
  }
  StagedFolder fresh(folder);
  for (const FolderFile& file : files) {
    if (file.wanted) write_file(fresh.path() / file.name, file.writer);
  }
  Manifest manifest = manifest_of(fabric, routing, form);
  for (const char* name : export_names) {
    if (with_ibdm_files) manifest.exports[name] = fs::file_size(fresh.path() / name);
  }
  write_file(fresh.path() / manifest_name, [&](Output& out) { out.write(manifest_text(manifest)); });
  fresh.publish(own);
}

}  // namespace

void require_replaceable(const fs::path& folder, bool with_ibdm_files) {
  require_writable_folder(folder);
  const std::vector<std::string> own = own_files(folder);
  for (const char* name : with_ibdm_files ? std::span<const char* const>(export_names) : std::span<const char* const>())
    require_own(folder, own, name);
}

bool is_routing_file(std::string_view name) {
  constexpr std::array others{manifest_name, "fabric.net", "path-sl.dump", "backbone.dump",
                              "ranks.dump",  "tables.bin", "groups.far"};
  const auto is_among = [&](const auto& names) { return std::find(names.begin(), names.end(), name) != names.end(); };
  return is_among(others) || is_among(table_names) || is_among(export_names);
}

void save_routing_folder(const fs::path& folder, const Proven<Stage>& proven, const std::string& verdict_json,
                         Storage form) {
  save_as(form, folder, proven.fabric(), proven.routing(), verdict_json);
}

void save_as_found(const fs::path& folder, const Fabric& fabric, const Routing& routing,
                   const std::string& verdict_json, Storage form) {
  if (routing.provenance.is_imported || check(fabric, routing).fit_to_install())
    return save_as(form, folder, fabric, routing, verdict_json);
  Routing found = routing;
  found.provenance.is_imported = true;
  save_as(form, folder, fabric, found, verdict_json);
}

void remove_routing_folder(const fs::path& folder) {
  const std::vector<std::string> own = own_files(folder);
  if (own.empty()) return;
  StagedFolder(folder).publish(own);
  if (fs::is_empty(folder)) fs::remove(folder);
}

bool is_routing_folder(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(published_file(folder, manifest_name), ignored) || fs::exists(folder / manifest_name, ignored);
}

SavedRouting load_routing_folder(const fs::path& folder, bool needs_tables) {
  Manifest manifest;
  std::map<std::string, LineReader> files;
  std::ifstream compact;
  const std::string compact_name = printable((folder / "tables.bin").string());
  // An open file stays what it is, so only the opening must fall between two writers.
  while_unchanged(folder, [&] {
    manifest = read_manifest(folder);
    files.clear();
    const bool with_tables = !manifest.has("only_sls");
    for (const auto& [name, wanted] : {std::pair("fabric.net", true),
                                       {"path-sl.dump", true},
                                       {"lfts.dump", with_tables},
                                       {"sl2vl.dump", with_tables},
                                       {"backbone.dump", manifest.has("backbone")},
                                       {"ranks.dump", manifest.has("ranks")},
                                       {"groups.far", manifest.has("groups")},
                                       {"mcfdbs", manifest.has("multicast")}}) {
      if (wanted) files.emplace(name, LineReader::open(published_file(folder, name)));
    }
    if (!manifest.has("compact")) return;
    compact = std::ifstream(published_file(folder, "tables.bin"), std::ios::binary);
    if (!compact) throw InputError(compact_name + ": cannot open");
  });
  if (needs_tables && manifest.has("only_sls") && !manifest.has("compact"))
    throw InputError(printable(folder.string()) + ": this is the plugin's state, which holds SLs but no tables");
  SavedRouting saved{build_fabric(read_net(files.at("fabric.net"))),
                     {.engine = manifest.engine, .remark = manifest.remark, .provenance = manifest.provenance}};
  require_lids(saved.fabric);
  saved.fabric.spec = manifest.spec;
  std::vector<std::string>& warnings = saved.fabric.warnings;
  for (const std::string& warning : manifest.warnings) {
    if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end()) warnings.push_back(warning);
  }
  const auto read = [&](const char* name, auto& part, auto reader_of_format) {
    if (files.contains(name)) part = reader_of_format(files.at(name), saved.fabric);
  };
  read("path-sl.dump", saved.routing.sls, read_sl_classes);
  read("lfts.dump", saved.routing.tables, read_lfts);
  read("sl2vl.dump", saved.routing.lanes, read_sl2vl);
  read("backbone.dump", saved.routing.backbone, read_backbone);
  read("ranks.dump", saved.routing.ranks, read_ranks);
  if (manifest.has("compact")) read_compact_tables(compact, compact_name, saved.fabric, saved.routing);
  read("mcfdbs", saved.routing.multicast, read_mcfdbs);
  read("groups.far", saved.routing.groups, [&](LineReader& reader, const Fabric& fabric) {
    GroupDump dump = read_groups(reader, fabric);
    if (dump.knowledge.overall() != Certainty::known || dump.entries != saved.routing.tables)
      reader.fail("the file is damaged or cut short, or its static ports are not those of the folder's tables");
    return std::move(dump.groups);
  });
  const AdaptiveGroups& groups = saved.routing.groups;
  if (manifest.overlooks_hashing && (groups.empty() || std::ranges::min(groups.sls) != UINT16_MAX))
    saved.routing.provenance.knowledge.assume(Part::groups, "no switch uses hash-based forwarding or self-healing");
  return saved;
}

}  // namespace weft
