#include "opensm/log.hpp"

#include <algorithm>

namespace weft::opensm {
namespace {

void write_line(osm_opensm_t& osm, int level, const char* label, std::string_view message) {
  // OpenSM formats each line into a buffer of 4,096 bytes.
  const int length = static_cast<int>(std::min<std::size_t>(message.size(), 3000));
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the format takes its length
  osm_log(&osm.log, static_cast<osm_log_level_t>(level), "weft: %s%.*s\n", label, length, message.data());
}

}  // namespace

void log_info(osm_opensm_t& osm, std::string_view message) noexcept { write_line(osm, OSM_LOG_INFO, "", message); }

void log_warning(osm_opensm_t& osm, std::string_view message) noexcept {
  write_line(osm, OSM_LOG_ERROR, "warning: ", message);
}

void log_error(osm_opensm_t& osm, std::string_view message) noexcept {
  write_line(osm, OSM_LOG_ERROR, "ERR: ", message);
}

}  // namespace weft::opensm
