#include "jobs/import.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "formats/file_kind.hpp"
#include "formats/mcfdbs.hpp"
#include "formats/psl.hpp"
#include "formats/sl2vl.hpp"
#include "formats/sl_classes.hpp"
#include "formats/table_dump.hpp"
#include "jobs/load.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

std::map<FileKind, std::vector<std::string>> files_by_kind(const fs::path& folder) {
  std::map<FileKind, std::vector<std::string>> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.is_regular_file() || entry.path().filename().string().starts_with('.')) continue;
    try {
      LineReader reader = LineReader::open(entry.path());
      files[sniff(reader)].push_back(entry.path());
    } catch (const InputError&) {
      files[FileKind::unknown].push_back(entry.path());
    }
  }
  for (auto& [kind, paths] : files) std::sort(paths.begin(), paths.end());
  return files;
}

std::vector<std::string> tables_among(std::map<FileKind, std::vector<std::string>>& files) {
  return files[files[FileKind::lfts].empty() ? FileKind::fdbs : FileKind::lfts];
}

// Opens a file that must be of one of two kinds. An mcfdbs file is empty until some host joins a group.
LineReader open_as(const std::string& path, FileKind wanted, FileKind also, FileKind* found = nullptr) {
  LineReader reader = LineReader::open(path);
  const FileKind kind = sniff(reader);
  if (kind != wanted && kind != also)
    reader.fail(fmt::format("expected {}, and {}", to_string(wanted),
                            reader.number() == 0 ? "the file is empty" : fmt::format("this is {}", to_string(kind))));
  if (found != nullptr) *found = kind;
  return reader;
}

void import_tables(const DumpFiles& files, SavedRouting& result) {
  std::vector<std::string> warnings;
  TableDump dump(result.fabric);
  for (const std::string& source : files.tables) {
    std::vector<std::string> paths{source};
    if (fs::is_directory(source)) {
      auto found = files_by_kind(source);
      paths = tables_among(found);
    }
    for (const std::string& path : paths) {
      LineReader reader = open_as(path, FileKind::lfts, FileKind::fdbs);
      dump.read(reader, warnings);
    }
  }
  const std::string name = printable(files.tables.front()) + (files.tables.size() > 1 ? " and the others" : "");
  dump.require_whole(name);
  std::optional<Fabric> wider = dump.fabric_with_lmc();
  result.routing.tables = dump.tables_for(wider ? *wider : result.fabric, name, warnings);
  if (wider) result.fabric = std::move(*wider);
  result.fabric.warnings.insert(result.fabric.warnings.end(), warnings.begin(), warnings.end());
}

LaneMaps vl_is_sl(const Fabric& fabric, Sl highest) {
  LaneMaps lanes;
  const SlToVl table = SlToVl::from([&](unsigned sl) { return sl <= highest ? sl % data_vl_count : 0; });
  for (SwitchId at : fabric.switches.ids())
    each_turn(fabric, at, [&](Port in, const Channel& out) { lanes.set_turn(fabric, at, in, out.from_port, table); });
  return lanes;
}

}  // namespace

DumpFiles with_files_in(const fs::path& folder, DumpFiles given) {
  auto files = files_by_kind(folder);
  const auto fill = [&](std::string& path, FileKind kind) {
    if (!path.empty() || files[kind].empty()) return;
    if (files[kind].size() > 1)
      throw InputError(printable(fmt::format("{} and {} are both {}: name the files one by one", files[kind][0],
                                             files[kind][1], to_string(kind))));
    path = files[kind].front();
  };
  for (FileKind kind : {FileKind::net, FileKind::subnet_list, FileKind::port_list, FileKind::link_info})
    fill(given.fabric, kind);
  for (FileKind kind : {FileKind::sl_classes, FileKind::psl}) fill(given.path_sls, kind);
  fill(given.sl2vl, FileKind::sl2vl);
  fill(given.multicast, FileKind::mcfdbs);
  if (given.tables.empty()) given.tables = tables_among(files);
  if (given.fabric.empty() || given.tables.empty()) {
    throw InputError(
        fmt::format("{}: not a routing folder, and no file in it holds {}", printable(folder.string()),
                    given.fabric.empty() ? "a fabric" : "forwarding tables; OpenSM dumps them when run with -D 0x43"));
  }
  return given;
}

SavedRouting import_routing(const DumpFiles& files) {
  SavedRouting result{load_routable_fabric(files.fabric),
                      {.engine = "imported", .remark = std::string(imported_remark)}};
  import_tables(files, result);
  auto& [fabric, routing] = result;
  if (files.path_sls.empty()) {
    routing.remark +=
        ". There are no path SLs, so the verdicts assume that every path has SL 0; an engine that hands out others, "
        "such as lash, dfsssp, "
        "nue or torus-2QoS, may be safe although a loop is shown. The plugin's audit mode saves them";
  } else {
    FileKind kind = FileKind::psl;
    LineReader reader = open_as(files.path_sls, FileKind::psl, FileKind::sl_classes, &kind);
    routing.sls = kind == FileKind::psl ? read_psl(reader, fabric, fabric.warnings) : read_sl_classes(reader, fabric);
  }
  if (!files.sl2vl.empty()) {
    LineReader reader = open_as(files.sl2vl, FileKind::sl2vl, FileKind::sl2vl);
    routing.lanes = read_sl2vl(reader, fabric);
    reader.warn_of_skipped(fabric.warnings);
  } else if (routing.sls.highest() > 0) {
    routing.lanes = vl_is_sl(fabric, routing.sls.highest());
    routing.remark +=
        ". There are no SL-to-VL tables, so the verdicts assume that each SL has the VL of its own number";
  }
  if (!files.multicast.empty()) {
    LineReader reader = LineReader::open(files.multicast);
    if (const FileKind kind = sniff(reader); kind != FileKind::mcfdbs && reader.number() > 0)
      reader.fail(fmt::format("expected an mcfdbs file, and this is {}", to_string(kind)));
    routing.multicast = read_mcfdbs(reader, fabric);
    reader.warn_of_skipped(fabric.warnings);
    if (routing.multicast->empty()) routing.multicast.reset();
    if (routing.multicast && !routing.lanes.is_single_lane())
      routing.remark += ". An mcfdbs file has no SLs, so multicast is assumed to use SL 0";
  }
  return result;
}

SavedRouting load_routing(const std::string& folder) {
  return is_routing_folder(folder) || !fs::is_directory(folder) ? load_routing_folder(folder)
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
