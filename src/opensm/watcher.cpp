#include "watcher.hpp"

#include "log.hpp"

namespace weft::opensm {
namespace {

constexpr std::uint32_t milliseconds_between_looks = 500;

}  // namespace

Watcher::Watcher(osm_opensm_t& osm) : osm_(osm) {
  cl_timer_init(
      &timer_, [](void* context) { static_cast<Watcher*>(context)->look(); }, this);
}

Watcher::~Watcher() {
  {
    const std::scoped_lock lock(looking_);
    is_ending_ = true;
  }
  cl_timer_destroy(&timer_);
}

void Watcher::watch(const PluginOptions& options) {
  const std::scoped_lock lock(looking_);
  files_.reset(options);
  cl_timer_start(&timer_, milliseconds_between_looks);
}

void Watcher::look() {
  const std::scoped_lock lock(looking_);
  if (is_ending_ || osm_exit_flag != 0) return;
  guarded(osm_, [&](control::Log&) {
    if (osm_.subn.sm_state != IB_SMINFO_STATE_MASTER || !files_.has_news()) return;
    osm_.subn.force_heavy_sweep = TRUE;
    osm_opensm_sweep(&osm_);
  });
  cl_timer_start(&timer_, milliseconds_between_looks);
}

}  // namespace weft::opensm
