#pragma once

// The manifest of a routing folder; see docs/formats.md.

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <weft/routing.hpp>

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

}  // namespace weft
