// Folders and archives of dumps, such as OpenSM's and ibdiagnet's.

#include "import/import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include <weft/text.hpp>
#include "formats/text/archive.hpp"

namespace weft {
namespace {

// ibdiagnet writes dozens of files, and some of them look like the ones that matter.
template <class Open>
FileKind kind_in_folder(const std::filesystem::path& file, Open open) try {
  constexpr std::array endings{".db_csv", ".ibnetdiscover", ".net_dump",  ".lst", ".fdbs",
                               ".mcfdbs", ".psl",           ".slvl",      ".far", ".pm",
                               ".cables", ".net_dump_ext",  ".iblinkinfo"};
  if (file.filename().string().starts_with('.') ||
      (file.filename().string().starts_with("ibdiagnet") && std::ranges::count(endings, file.extension()) == 0))
    return FileKind::unknown;
  LineReader reader = open();
  return sniff(reader);
} catch (const InputError&) {
  // It is no text. A damaged archive throws again as soon as it is asked for more.
  return FileKind::unknown;
}

}  // namespace

bool is_folder_or_archive(const std::string& source) {
  std::error_code ignored;
  return std::filesystem::is_directory(source, ignored) || is_archive(source);
}

FilesByKind files_by_kind(const std::string& folder) {
  FilesByKind files;
  if (is_archive(folder)) {
    each_member(folder, [&](const std::string& path, std::unique_ptr<std::istream> content) {
      files[kind_in_folder(path, [&] { return LineReader(path, std::move(content)); })].push_back(path);
    });
  } else {
    for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder)) {
      if (entry.is_regular_file())
        files[kind_in_folder(entry.path(), [&] { return LineReader::open(entry.path()); })].push_back(entry.path());
    }
  }
  for (auto& [kind, paths] : files) std::ranges::sort(paths);
  return files;
}

std::string only_file_of(FilesByKind& files, std::initializer_list<FileKind> kinds) {
  for (FileKind kind : kinds) {
    if (files[kind].size() > 1) {
      throw InputError(printable(
          fmt::format("{} and {} are both {}: keep one dump in a folder or archive, or name the files one by one",
                      files[kind][0], files[kind][1], to_string(kind))));
    }
    if (!files[kind].empty()) return files[kind].front();
  }
  return "";
}

DumpFiles with_any_files_in(const std::string& folder, DumpFiles given) {
  using enum FileKind;
  FilesByKind files = files_by_kind(folder);
  const auto fill = [&](std::string& path, std::initializer_list<FileKind> kinds) {
    if (path.empty()) path = only_file_of(files, kinds);
  };
  // The most telling first.
  fill(given.fabric, {db_csv, net, net_dump, subnet_list, port_list, link_info, cable_list});
  fill(given.path_sls, {sl_classes, psl});
  fill(given.sl2vl, {sl2vl});
  fill(given.multicast, {mcfdbs});
  if (!given.tables.empty()) return given;
  given.tables = files[files[lfts].empty() ? fdbs : lfts];
  if (const std::string file = only_file_of(files, {groups}); !file.empty()) given.tables.push_back(file);
  return given;
}

DumpFiles with_fabric_in(const std::string& folder, DumpFiles given) {
  given = with_any_files_in(folder, std::move(given));
  if (given.fabric.empty())
    throw InputError(printable(folder) + ": not a routing folder, and no file in it holds a fabric");
  return given;
}

DumpFiles with_files_in(const std::filesystem::path& folder, DumpFiles given) {
  given = with_fabric_in(folder, std::move(given));
  if (!given.tables.empty()) return given;
  throw InputError(fmt::format(
      "{}: not a routing folder, and no file in it holds forwarding tables; {}, and OpenSM when run with -D 0x43",
      printable(folder.string()), how_ibdiagnet_writes_tables));
}

bool holds_routing(const std::string& source) {
  if (is_routing_folder(source)) return true;
  const DumpFiles files = is_folder_or_archive(source) ? with_fabric_in(source, {}) : DumpFiles{};
  if (files.tables.size() != 1) return !files.tables.empty();
  // Adaptive groups come with static ports, but only of the switches that adapt.
  LineReader reader = LineReader::open(files.tables.front());
  return sniff(reader) != FileKind::groups ||
         import_routing(files).routing.provenance.knowledge.of(Part::tables) != Certainty::unknown;
}

}  // namespace weft
