#pragma once

#include <map>

#include <weft/formats.hpp>

#include "formats/text/file_kind.hpp"

namespace weft {

inline constexpr std::string_view how_ibdiagnet_writes_tables =
    "ibdiagnet writes them, as .fdbs, when run with -r --enable_output fdbs";

bool is_folder_or_archive(const std::string& source);

using FilesByKind = std::map<FileKind, std::vector<std::string>>;
FilesByKind files_by_kind(const std::string& folder);

// The file of the first of these kinds that has any, or an empty name. Throws InputError if it has two.
std::string only_file_of(FilesByKind& files, std::initializer_list<FileKind> kinds);
// Fills in what is not given yet. Anything may be missing.
DumpFiles with_any_files_in(const std::string& folder, DumpFiles given);
// The same, but it throws InputError if that leaves no fabric.
DumpFiles with_fabric_in(const std::string& folder, DumpFiles given);

// Whether the SLs or the lanes are only what an import takes them to be when it has no file of them.
bool is_guessed(const Routing& routing, Part part);

class Import {
 public:
  explicit Import(DumpFiles files);

  // With `meant`, the dumps need no fabric or tables of their own.
  SavedRouting read_unicast(const SavedRouting* meant);
  // Adds the multicast trees, and the doubts that follow from all the rest.
  void finish(SavedRouting& result) const;

  bool has_tables() const { return !files_.tables.empty() || !routing_folder_.empty(); }
  // Those for LIDs that the fabric lacks.
  std::uint64_t stray_entries() const { return stray_entries_; }

 private:
  void read_tables(SavedRouting& result);
  void read_sls_and_lanes(const Fabric& fabric, Routing& routing) const;

  DumpFiles files_;             // with each folder replaced by its files
  std::string cabling_beside_;  // the fabric's dump in such a folder
  std::string routing_folder_;  // given in the place of tables
  std::vector<std::filesystem::file_time_type> times_;
  std::uint64_t stray_entries_ = 0;
};

// Puts together what the file of groups, which may be an empty name, and the fabric's dump say about adaptive routing.
// What neither tells is unknown if something speaks for adaptive routing, and otherwise assumed. A routing without
// tables gets the file's static ports.
void import_groups(const std::string& file, const Fabric& fabric, Routing& routing);

}  // namespace weft
