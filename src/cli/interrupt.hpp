#pragma once

#include <functional>

namespace weft::cli {

// For work that has temporary files. Ctrl-C, or a signal to end or hang up, stops it by an exception, so that it
// removes them, and then ends the program as that signal would have. A second one ends it at once.
void tidily(const std::function<void()>& work);

}  // namespace weft::cli
