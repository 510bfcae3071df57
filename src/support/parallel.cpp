#include "support/parallel.hpp"

// TBB has no static library, and ThreadSanitizer cannot see how its threads hand work over.
#if defined(WEFT_STATIC) || defined(__SANITIZE_THREAD__)
#define WEFT_PLAIN_THREADS
#else
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#endif

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <utility>
#include <vector>
#include <weft/error.hpp>

namespace weft {
namespace {

// That of the call which this thread is working for. Each task takes it along to the thread that runs it.
thread_local const std::atomic<bool>* stop_flag = nullptr;

// Until the end of its scope.
template <class Value>
class Changed {
 public:
  Changed(Value& place, Value value) : place_(place), before_(std::exchange(place, value)) {}
  Changed(const Changed&) = delete;
  ~Changed() { place_ = before_; }

 private:
  Value& place_;
  Value before_;
};

}  // namespace

void run_cancellable(const std::atomic<bool>& stop, const std::function<void()>& work) {
  const Changed in_use(stop_flag, &stop);
  work();
}

void stop_if_cancelled() {
  if (stop_flag != nullptr && *stop_flag) throw Cancelled();
}

#ifdef WEFT_PLAIN_THREADS

namespace {

thread_local unsigned allowed_threads = std::max(1U, std::thread::hardware_concurrency());

// Calls inside a task stay on its thread.
void run_tasks(std::size_t count, const std::function<void(std::size_t)>& work) {
  const std::size_t threads = std::min<std::size_t>(count, allowed_threads);
  const auto every_nth = [&](std::size_t first) {
    with_threads(threads > 1 ? 1 : allowed_threads, [&] {
      for (std::size_t i = first; i < count; i += threads) work(i);
    });
  };
  std::vector<std::future<void>> others;
  for (std::size_t first = 1; first < threads; ++first)
    others.push_back(std::async(std::launch::async, every_nth, first));
  every_nth(0);
  for (std::future<void>& other : others) other.get();
}

void run_isolated(const std::function<void()>& work) { work(); }

}  // namespace

void with_threads(unsigned threads, const std::function<void()>& work) {
  const unsigned cores = std::max(1U, std::thread::hardware_concurrency());
  const Changed allowed(allowed_threads, threads == 0 ? cores : std::min(threads, cores));
  work();
}

unsigned thread_count() { return allowed_threads; }

#else

namespace {

void run_tasks(std::size_t count, const std::function<void(std::size_t)>& work) {
  tbb::parallel_for(std::size_t{0}, count, work);
}

void run_isolated(const std::function<void()>& work) { tbb::this_task_arena::isolate(work); }

}  // namespace

void with_threads(unsigned threads, const std::function<void()>& work) {
  const auto cores = static_cast<unsigned>(tbb::info::default_concurrency());
  tbb::task_arena(static_cast<int>(threads == 0 ? cores : std::min(threads, cores))).execute(work);
}

unsigned thread_count() { return static_cast<unsigned>(tbb::this_task_arena::max_concurrency()); }

#endif

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  run_tasks(count, [&task, flag = stop_flag](std::size_t i) {
    const Changed in_use(stop_flag, flag);
    stop_if_cancelled();
    task(i);
  });
}

void parallel_slices(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t slices = std::min<std::size_t>(count, thread_count() == 1 ? 1 : 8 * thread_count());
  parallel_for(slices, [&](std::size_t slice) { work(count * slice / slices, count * (slice + 1) / slices); });
}

void parallel_queue(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  parallel_for(std::min<std::size_t>(count, thread_count()), [&](std::size_t) {
    try {
      // Isolated, so that a task waiting for its own parallel work does not start another long one meanwhile.
      for (std::size_t i = next++; i < count; i = next++) run_isolated([&] { work(i); });
    } catch (...) {
      next = count;
      throw;
    }
  });
}

}  // namespace weft
