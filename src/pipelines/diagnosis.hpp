// From the names that `health` and `path` are given to what they work on.
#pragma once

#include <weft/pipelines.hpp>

#include "diagnose/health.hpp"
#include "diagnose/paths.hpp"

namespace weft {

// The source's own tables if it has any. Otherwise those of `auto`, with a warning.
SavedRouting routing_or_stand_in(const std::string& source);

// Those of a folder's or an archive's dumps, or of one file. None if the source holds only cabling.
Counters load_counters(const std::string& source, bool required);

// There and back. Servers with equally many ports are paired rail by rail.
std::vector<Path> paths_between(const Fabric& fabric, const Routing& routing, const std::string& source,
                                const std::string& destination);

}  // namespace weft
