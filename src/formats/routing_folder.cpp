#include "formats/routing_folder.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <nlohmann/json.hpp>

#include "formats/backbone_file.hpp"
#include "formats/ibdm.hpp"
#include "formats/lfts.hpp"
#include "formats/mcfdbs.hpp"
#include "formats/net_reader.hpp"
#include "formats/net_writer.hpp"
#include "formats/sl2vl.hpp"
#include "formats/sl_classes.hpp"
#include "formats/staged_folder.hpp"
#include "formats/table_dump.hpp"
#include "routing/multicast.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace weft {
namespace fs = std::filesystem;
namespace {

constexpr const char* manifest_name = "manifest.json";
constexpr const char* format_name = "weft-routing";

struct FolderFile {
  std::string name;
  bool wanted;
  Writer writer;
};

struct Manifest {
  std::string engine;
  std::string remark;
  std::vector<std::string> parts;  // listed, so that a lost file is an error and not a smaller routing
};

Manifest read_manifest(const fs::path& folder) {
  const fs::path path = folder / manifest_name;
  const std::string name = printable(path.string());
  std::ifstream file(path);
  if (!file) {
    throw InputError(
        fmt::format("{}: {}", printable(folder.string()),
                    fs::exists(folder) ? "not a routing folder: it has no readable manifest.json" : "no such folder"));
  }
  try {
    const nlohmann::json manifest = nlohmann::json::parse(file);
    if (manifest.at("format") != format_name) throw InputError(name + ": not the manifest of a routing folder");
    const auto version = manifest.at("format_version").get<std::int64_t>();
    if (version != routing_folder_version) {
      throw InputError(fmt::format("{}: format version {} needs another Weft; this one reads version {}", name, version,
                                   routing_folder_version));
    }
    return {printable(manifest.at("engine").get<std::string>()), printable(manifest.value("remark", "")),
            manifest.value("with", std::vector<std::string>{})};
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("{}: {}", name, printable(error.what())));
  }
}

void carry_over(const fs::path& earlier, const fs::path& stage, const std::vector<FolderFile>& own) {
  if (!fs::exists(earlier)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(earlier)) {
    const fs::path name = entry.path().filename();
    if (std::any_of(own.begin(), own.end(), [&](const FolderFile& file) { return file.name == name; })) continue;
    fs::copy(entry.path(), stage / name, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  }
}

}  // namespace

void require_replaceable(const fs::path& folder) {
  if (!fs::exists(folder) || (fs::is_directory(folder) && fs::is_empty(folder))) return;
  try {
    read_manifest(folder);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}. Weft will not replace it: choose a new or empty folder", error.what()));
  }
}

void save_routing_folder(const fs::path& folder, const Fabric& fabric, const Routing& routing,
                         const std::string& verdict_json, bool with_ibdm_files) {
  require_replaceable(folder);
  const bool with_tables = !routing.tables.empty();
  std::vector<std::string> parts;
  if (!routing.backbone.empty()) parts.emplace_back("backbone");
  if (routing.multicast) parts.emplace_back("multicast");
  if (!with_tables) parts.emplace_back("only_sls");
  const nlohmann::json manifest{{"format", format_name},
                                {"format_version", routing_folder_version},
                                {"engine", routing.engine},
                                {"remark", routing.remark},
                                {"with", parts}};
  const std::vector<FolderFile> files{
      {manifest_name, true,
       [&](Output& out) { out.print("{}\n", manifest.dump(2, ' ', false, nlohmann::json::error_handler_t::replace)); }},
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
      {"paths.psl", with_ibdm_files, [&](Output& out) { write_psl(out, fabric, routing.sls); }},
  };
  StagedFolder stage(folder);
  for (const FolderFile& file : files) {
    if (file.wanted) write_file(stage.path() / file.name, file.writer);
  }
  carry_over(folder, stage.path(), files);
  stage.publish();
}

bool is_routing_folder(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / manifest_name, ignored);
}

SavedRouting load_routing_folder(const fs::path& folder, bool needs_tables) {
  const Manifest manifest = read_manifest(folder);
  const auto has = [&](const char* part) {
    return std::find(manifest.parts.begin(), manifest.parts.end(), part) != manifest.parts.end();
  };
  if (needs_tables && has("only_sls"))
    throw InputError(printable(folder.string()) + ": this is the plugin's state, which holds SLs but no tables");
  LineReader net = LineReader::open(folder / "fabric.net");
  SavedRouting saved{build_fabric(read_net(net)), {.engine = manifest.engine, .remark = manifest.remark}};
  require_lids(saved.fabric);
  const auto read = [&](const char* name, auto reader_of_format) {
    LineReader reader = LineReader::open(folder / name);
    return reader_of_format(reader, saved.fabric);
  };
  saved.routing.sls = read("path-sl.dump", read_sl_classes);
  if (has("only_sls")) return saved;
  saved.routing.tables = read("lfts.dump", read_lfts);
  saved.routing.lanes = read("sl2vl.dump", read_sl2vl);
  if (has("backbone")) saved.routing.backbone = read("backbone.dump", read_backbone);
  if (has("multicast")) saved.routing.multicast = read("mcfdbs", read_mcfdbs);
  return saved;
}

}  // namespace weft
