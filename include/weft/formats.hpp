#pragma once

// Fabrics and routings from and to files: an administrator's dumps, and Weft's own folders.

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include <weft/fabric.hpp>
#include <weft/files.hpp>
#include <weft/routing.hpp>
#include <weft/verify.hpp>

namespace weft {

// `source` is a file, `-` for standard input, a spec, a routing folder, or a folder or archive of dumps. A spec with
// more than `most_hosts` is refused unbuilt.
Fabric load_fabric(const std::string& source, std::size_t most_hosts);

// The same for something that `delivered` is to be compared with. A list of cables then takes from that fabric what its
// names and ports stand for.
Fabric load_plan(const std::string& source, const Fabric& delivered);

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

// `compact` has the tables in binary, and nothing for other programs to read. The exports are ibdmchk's input files.
enum class Storage : std::uint8_t { text, text_with_exports, compact };

// The routing appears whole or not at all. Files that Weft did not write stay untouched. A `Proven<Routing>` is a
// `Proven<Stage>` too.
void save_routing_folder(const std::filesystem::path& folder, const Proven<Stage>& proven,
                         const std::string& verdict_json, Storage form = Storage::text);
// The same for any routing, as evidence. One that cannot be proven is marked as imported, and so is not Weft's own.
void save_as_found(const std::filesystem::path& folder, const Fabric& fabric, const Routing& routing,
                   const std::string& verdict_json, Storage form = Storage::text);
// Removes the files that Weft wrote, and the folder if no other is left.
void remove_routing_folder(const std::filesystem::path& folder);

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

  bool is_empty() const { return tables.empty() && (fabric + path_sls + sl2vl + multicast).empty(); }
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

struct FoundRouting {
  SavedRouting saved;
  std::optional<Deviation> deviation{};  // if dumps were read back into a routing folder
};

// What `weft check` makes of a source, which may be of any kind, and of further dumps.
FoundRouting load_with_dumps(const std::string& source, DumpFiles files);

// Whether this is a routing folder, or a folder or archive of dumps with forwarding tables among them.
bool holds_routing(const std::string& source);
// Any of those.
SavedRouting load_routing(const std::string& folder, bool needs_tables = true);

// A folder's routing on a fabric that is cabled alike. Speeds and names are that fabric's, and so are the VLs of its
// links where it states them. Throws InputError if its hosts or cables are others.
SavedRouting load_routing_on(Fabric fabric, const std::string& folder);

// Gives nodes the names in a file of `0xGUID "name"` lines, as the InfiniBand tools take it.
void apply_node_name_map(Fabric& fabric, const std::string& file);

// In ibnetdiscover's format, which ibsim loads too.
void write_net(Output& out, const Fabric& fabric);

// With the records in a random order.
void write_shuffled_net(Output& out, const Fabric& fabric, std::uint64_t seed);

// The routing of the fabric that this machine is attached to, as the standard tools read it. They set nothing.
// Path SLs and SL-to-VL tables take far more queries, so they are asked for only if one lane shows a loop.
SavedRouting read_live_routing();

// Throws InputError if the plan cannot be written, or would replace one of the `inputs` or a file that is not Weft's.
void require_replaceable_plan(const std::filesystem::path& folder, const std::vector<std::string>& inputs);

// Stages of two plans must never be mixed, and none may be missing. So all are written aside before an earlier plan is
// touched. Then stage-1 is the first to go and the last to come: a plan that has it is whole. Stages are counted from 0
// here.
void save_plan(const std::filesystem::path& folder, std::size_t stages,
               const std::function<void(std::size_t stage, const std::filesystem::path&)>& save_stage);

}  // namespace weft
