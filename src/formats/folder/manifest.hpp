#pragma once

// The manifest of a routing folder; see docs/formats.md.

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace weft {

// The input files of ibdmchk.
inline constexpr std::array export_names{"subnet.lst", "fdbs", "mcfdbs", "paths.psl"};

struct Manifest {
  std::string engine;
  std::string remark;
  std::vector<std::string> parts;  // listed, so that a lost file is an error and not a smaller routing
  std::string spec{};
  std::vector<std::string> assumptions{};
  std::vector<std::string> warnings{};
  std::vector<std::string> table_warnings{};        // those of `warnings` that are not about the fabric
  std::map<std::string, std::uintmax_t> exports{};  // by name and size, which tells them from a user's own
  std::string settings{};
  std::vector<std::pair<std::uint64_t, std::uint8_t>> drained{};
  std::vector<std::string> unknowns{};

  bool has(std::string_view part) const;
};

std::string manifest_text(const Manifest& manifest);
// Fills in what earlier releases did not store. Throws InputError if it is missing, damaged or of another format.
Manifest read_manifest(const std::filesystem::path& folder);

}  // namespace weft
