#pragma once

// Fabrics and routings from and to files: an administrator's dumps, and Weft's own folders.

#include <cstddef>
#include <filesystem>
#include <string>

#include <weft/fabric.hpp>
#include <weft/routing.hpp>

namespace weft {

// `source` is a file, `-` for standard input, a spec, a routing folder, or a folder or archive of dumps. A spec with
// more than `most_hosts` is refused unbuilt.
Fabric load_fabric(const std::string& source, std::size_t most_hosts);

// As `load_fabric`, for work that needs forwarding tables, and so hosts, and a LID for every port.
Fabric load_routable_fabric(const std::string& source);

// The folder that `route -o` writes and later commands read; see docs/formats.md.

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

// The files that an administrator has. All but the first two may be empty.
struct DumpFiles {
  std::string fabric;
  // Also ibdiagnet's file of adaptive groups. A folder brings all that it holds, such as what its switches adapt on.
  std::vector<std::string> tables;
  std::string path_sls{};
  std::string sl2vl{};
  std::string multicast{};
};

// Fills in what is not given yet from a folder or archive, such as OpenSM's or ibdiagnet's. Throws InputError if two
// could serve.
DumpFiles with_files_in(const std::filesystem::path& folder, DumpFiles given);

// The routing's provenance says what the dumps leave open.
SavedRouting import_routing(const DumpFiles& files);

// How dumps from the switches differ from a saved routing.
struct Deviation {
  std::uint64_t entries = 0;  // that were compared
  std::uint64_t entries_differing = 0;
  std::uint64_t sls_differing = 0;  // pairs of a host and another's LID
  bool lanes_differ = false;

  bool any() const { return entries_differing > 0 || sls_differing > 0 || lanes_differ; }
};

// Puts the given dumps in the place of the saved routing's own parts.
Deviation read_back(const DumpFiles& files, SavedRouting& saved);

// Whether this is a routing folder, or a folder or archive of dumps with forwarding tables among them.
bool holds_routing(const std::string& source);
// Any of those.
SavedRouting load_routing(const std::string& folder);

// A folder's routing on a fabric that is cabled alike. Speeds and names are that fabric's, and so are the VLs of its
// links where it states them. Throws InputError if its hosts or cables are others.
SavedRouting load_routing_on(Fabric fabric, const std::string& folder);

// Gives nodes the names in a file of `0xGUID "name"` lines, as the InfiniBand tools take it.
void apply_node_name_map(Fabric& fabric, const std::string& file);

}  // namespace weft
