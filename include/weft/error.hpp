#pragma once

// What the library throws. It neither prints nor exits.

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

}  // namespace weft
