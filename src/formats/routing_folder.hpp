#pragma once

// The folder that `route -o` writes and later commands read; see docs/formats.md.

#include <filesystem>
#include <string>

#include "routing/routing.hpp"

namespace weft {

inline constexpr int routing_folder_version = 1;

struct SavedRouting {
  Fabric fabric;
  Routing routing;
};

// Throws InputError if the folder cannot be written, or saving there would replace something that Weft did not write.
void require_replaceable(const std::filesystem::path& folder, bool with_ibdm_files = false);
// Whether a routing folder may have a file of this name.
bool is_routing_file(std::string_view name);

// The routing appears whole or not at all. Files that Weft did not write stay untouched.
void save_routing_folder(const std::filesystem::path& folder, const Fabric& fabric, const Routing& routing,
                         const std::string& verdict_json, bool with_ibdm_files);
// The same with the tables in binary, and nothing for other programs to read.
void save_compact_folder(const std::filesystem::path& folder, const Fabric& fabric, const Routing& routing);

bool is_routing_folder(const std::filesystem::path& folder);
// A routing saved without tables, as the first release's plugin state is, loads only if they are not needed.
SavedRouting load_routing_folder(const std::filesystem::path& folder, bool needs_tables = true);

}  // namespace weft
