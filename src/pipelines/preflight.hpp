#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft {

struct Finding {
  enum class Level : std::uint8_t { ok, warning, fault };
  Level level;
  std::string text;
};

// Reads OpenSM's configuration, its program and the plugin, and runs none of them. An empty `plugin` is looked for
// where OpenSM's loader would.
std::vector<Finding> preflight(const std::string& config, const std::string& opensm, std::string plugin);

}  // namespace weft
