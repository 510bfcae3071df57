#pragma once

// The library's only way to use threads. Callers combine results in a way that ignores order, such as integer sums, so
// that the thread count never shows in a result.

#include <cstddef>
#include <functional>

#include <weft/error.hpp>

namespace weft {

// Runs `work` with at most `threads` threads; 0 means one per core.
void with_threads(unsigned threads, const std::function<void()>& work);

// For long loops. The calls below do it for each task. Throws Cancelled if `run_cancellable` has been told to stop.
void stop_if_cancelled();

// How many threads the calls below may use here.
unsigned thread_count();

// Calls `task(i)` for each i below `count`. Tasks start in order, and none starts after one has thrown.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

// Cuts [0, count) into a few slices per thread and calls `work(begin, end)` on each, so a slice can own scratch space.
void parallel_slices(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace weft
