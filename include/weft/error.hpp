#pragma once

// What the library throws, and how its calls are stopped. It neither prints nor exits.

#include <atomic>
#include <functional>
#include <stdexcept>

namespace weft {

// The input is wrong. The message names the place and the cause. The command exits with status 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The input is sound but the request cannot be met. The command exits with status 1.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Of a routing that was to be saved or installed.
struct Unproven : Refusal {
  Unproven() : Refusal("nothing was written, since the routing is not proven safe") {}
};

struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("cancelled") {}
};

// Runs `work`. Soon after another thread sets `stop`, the library's calls inside it throw Cancelled.
void run_cancellable(const std::atomic<bool>& stop, const std::function<void()>& work);

}  // namespace weft
