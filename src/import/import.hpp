#pragma once

// Puts the dumps of a routing together, and notes what they leave open.

#include <weft/formats.hpp>

namespace weft {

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

}  // namespace weft
