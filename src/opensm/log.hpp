#pragma once

#include <exception>
#include <string_view>

#include "formats/text/output.hpp"
#include "opensm/osm.hpp"

namespace weft::opensm {

void log_info(osm_opensm_t& osm, std::string_view message) noexcept;
void log_warning(osm_opensm_t& osm, std::string_view message) noexcept;
void log_error(osm_opensm_t& osm, std::string_view message) noexcept;

// Every callback's work runs inside this, because an exception that reaches OpenSM's C code ends the subnet manager.
// Returns whether the work finished.
template <class Work>
bool guarded(osm_opensm_t& osm, Work work) noexcept {
  try {
    work();
    return true;
  } catch (const std::filesystem::filesystem_error& error) {
    log_error(osm, plain_words(error));
  } catch (const std::exception& error) {
    log_error(osm, error.what());
  } catch (...) {
    log_error(osm, "unknown failure");
  }
  return false;
}

}  // namespace weft::opensm
