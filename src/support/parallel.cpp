#include "support/parallel.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <utility>
#include <weft/error.hpp>

namespace weft {
namespace {

// That of the call which this thread is working for. Each task takes it along to the thread that runs it.
thread_local const std::atomic<bool>* stop_flag = nullptr;

class FlagInUse {
 public:
  explicit FlagInUse(const std::atomic<bool>* flag) : outer_(std::exchange(stop_flag, flag)) {}
  FlagInUse(const FlagInUse&) = delete;
  ~FlagInUse() { stop_flag = outer_; }

 private:
  const std::atomic<bool>* outer_;
};

}  // namespace

void run_cancellable(const std::atomic<bool>& stop, const std::function<void()>& work) {
  const FlagInUse in_use(&stop);
  work();
}

void stop_if_cancelled() {
  if (stop_flag != nullptr && *stop_flag) throw Cancelled();
}

void with_threads(unsigned threads, const std::function<void()>& work) {
  const auto cores = static_cast<unsigned>(tbb::info::default_concurrency());
  tbb::task_arena(static_cast<int>(threads == 0 ? cores : std::min(threads, cores))).execute(work);
}

unsigned thread_count() { return static_cast<unsigned>(tbb::this_task_arena::max_concurrency()); }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  const auto work = [&task, flag = stop_flag](std::size_t i) {
    const FlagInUse in_use(flag);
    stop_if_cancelled();
    task(i);
  };
#ifdef __SANITIZE_THREAD__
  // ThreadSanitizer cannot see how TBB's threads hand work over, and would report each time as a race.
  const auto every_other = [&](std::size_t first) {
    for (std::size_t i = first; i < count; i += 2) work(i);
  };
  std::future<void> odd =
      std::async(count > 1 && thread_count() > 1 ? std::launch::async : std::launch::deferred, every_other, 1);
  every_other(0);
  odd.get();
#else
  tbb::parallel_for(std::size_t{0}, count, work);
#endif
}

void parallel_slices(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t slices = std::min<std::size_t>(count, thread_count() == 1 ? 1 : 4 * thread_count());
  parallel_for(slices, [&](std::size_t slice) { work(count * slice / slices, count * (slice + 1) / slices); });
}

void parallel_queue(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  parallel_for(std::min<std::size_t>(count, thread_count()), [&](std::size_t) {
    try {
      // Isolated, so that a task waiting for its own parallel work does not start another long one meanwhile.
      for (std::size_t i = next++; i < count; i = next++) tbb::this_task_arena::isolate([&] { work(i); });
    } catch (...) {
      next = count;
      throw;
    }
  });
}

}  // namespace weft
