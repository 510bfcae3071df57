#pragma once

// The files that only a routing folder has.

#include <array>
#include <map>

#include <weft/files.hpp>
#include <weft/routing.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// The input files of ibdmchk.
inline constexpr std::array export_names{"subnet.lst", "fdbs", "mcfdbs", "paths.psl"};

struct Manifest {
  std::string engine;
  std::string remark;
  std::vector<std::string> parts;  // listed, so that a lost file is an error and not a smaller routing
  std::string spec{};
  Provenance provenance{};
  std::vector<std::string> warnings{};
  std::map<std::string, std::uintmax_t> exports{};  // by name and size, which tells them from a user's own
  // Weft 0.1 read the SLs that are adaptive, and overlooked hash-based forwarding and self-healing on the others.
  bool overlooks_hashing = false;

  bool has(std::string_view part) const;
};

std::string manifest_text(const Manifest& manifest);
// Fills in what earlier releases did not store. Throws InputError if it is missing, damaged or of another format.
Manifest read_manifest(const std::filesystem::path& folder);

// A line for each switch but the roots: its GUID and the port to its parent.
void write_backbone(Output& out, const Fabric& fabric, const Backbone& backbone);
// Throws InputError unless it is a spanning tree of each piece.
Backbone read_backbone(LineReader& reader, const Fabric& fabric);

// A line for each channel: its switch's GUID, its port, and the rank of its buffer on each lane.
void write_ranks(Output& out, const Fabric& fabric, const std::vector<std::uint32_t>& ranks);
std::vector<std::uint32_t> read_ranks(LineReader& reader, const Fabric& fabric);

}  // namespace weft
