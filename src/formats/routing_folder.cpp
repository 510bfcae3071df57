#include "formats/routing_folder.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <nlohmann/json.hpp>

#include "formats/ibdm.hpp"
#include "formats/lfts.hpp"
#include "formats/net_reader.hpp"
#include "formats/net_writer.hpp"
#include "formats/sl2vl.hpp"
#include "formats/sl_classes.hpp"
#include "formats/staged_folder.hpp"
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

// Returns the engine's name.
std::string read_manifest(const fs::path& folder) {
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
    return printable(manifest.at("engine").get<std::string>());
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
  const nlohmann::json manifest{
      {"format", format_name}, {"format_version", routing_folder_version}, {"engine", routing.engine}};
  const std::vector<FolderFile> files{
      {manifest_name, true, [&](Output& out) { out.print("{}\n", manifest.dump(2)); }},
      {"verdict.json", true, [&](Output& out) { out.write(verdict_json); }},
      {"fabric.net", true, [&](Output& out) { write_net(out, fabric); }},
      {"lfts.dump", true, [&](Output& out) { write_lfts(out, fabric, routing.tables); }},
      {"sl2vl.dump", true, [&](Output& out) { write_sl2vl(out, fabric, routing.lanes); }},
      {"path-sl.dump", true, [&](Output& out) { write_sl_classes(out, fabric, routing.sls); }},
      {"subnet.lst", with_ibdm_files, [&](Output& out) { write_subnet_list(out, fabric); }},
      {"fdbs", with_ibdm_files, [&](Output& out) { write_fdbs(out, fabric, routing.tables); }},
      {"mcfdbs", with_ibdm_files, [](Output&) {}},
      {"paths.psl", with_ibdm_files, [&](Output& out) { write_psl(out, fabric, routing.sls); }},
  };
  StagedFolder stage(folder);
  for (const FolderFile& file : files) {
    if (file.wanted) write_file(stage.path() / file.name, file.writer);
  }
  carry_over(folder, stage.path(), files);
  stage.publish();
}

SavedRouting load_routing_folder(const fs::path& folder) {
  SavedRouting saved;
  saved.routing.engine = read_manifest(folder);
  LineReader net = LineReader::open(folder / "fabric.net");
  saved.fabric = build_fabric(read_net(net));
  require_lids(saved.fabric);
  LineReader lfts = LineReader::open(folder / "lfts.dump");
  saved.routing.tables = read_lfts(lfts, saved.fabric);
  LineReader sl2vl = LineReader::open(folder / "sl2vl.dump");
  saved.routing.lanes = read_sl2vl(sl2vl, saved.fabric);
  LineReader sls = LineReader::open(folder / "path-sl.dump");
  saved.routing.sls = read_sl_classes(sls, saved.fabric);
  return saved;
}

}  // namespace weft
