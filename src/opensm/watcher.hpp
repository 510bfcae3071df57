#pragma once

#include <mutex>

#include <weft/control.hpp>

#include "osm.hpp"

namespace weft::opensm {

// Asks for a heavy sweep when a file that steers the routing has changed.
class Watcher {
 public:
  explicit Watcher(osm_opensm_t& osm);
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  ~Watcher();

  // Call it just before those files are read.
  void watch(const PluginOptions& options);

 private:
  void look();

  osm_opensm_t& osm_;
  std::mutex looking_;
  control::FileWatch files_;
  bool is_ending_ = false;
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): cl_timer_init sets it
  cl_timer_t timer_{};
};

}  // namespace weft::opensm
