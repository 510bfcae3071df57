#pragma once

#include <weft/control.hpp>

#include "osm.hpp"

namespace weft::opensm {

// Every callback's work runs inside this, because an exception that reaches OpenSM's C code ends the subnet manager.
// It writes what the work has logged, and returns whether the work finished.
template <class Work>
bool guarded(osm_opensm_t& osm, Work work) noexcept try {
  control::Log log;
  const bool has_finished = log.guard([&] { work(log); });
  for (const auto& [level, text] : log.lines) {
    const char* label = std::array{"", "warning: ", "ERR: "}.at(static_cast<std::size_t>(level));
    // OpenSM formats each line into a buffer of 4,096 bytes.
    osm_log(&osm.log, *label == 0 ? OSM_LOG_INFO : OSM_LOG_ERROR, "weft: %s%.3000s\n", label, text.c_str());
  }
  return has_finished;
} catch (...) {
  return false;
}

}  // namespace weft::opensm
