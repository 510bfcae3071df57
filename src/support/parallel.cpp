// One pool of threads serves every call. A call offers its tasks as a batch and works on them itself, so it ends even
// if no thread comes to help. Tasks may make such calls in turn.

#include <weft/threads.hpp>

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace weft {
namespace {

// Those that this process may run on, which under Slurm or in a container are fewer than the machine has.
unsigned cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<unsigned>(CPU_COUNT(&allowed))
                                                             : std::max(1U, std::thread::hardware_concurrency());
}

// The threads of one `with_threads`.
struct Team {
  unsigned size = cores();
  unsigned helpers = 0;  // from the pool
};

struct Batch;

// What a task inherits from the call that it belongs to.
struct Context {
  Team* team = nullptr;
  const std::atomic<bool>* stop = nullptr;
  const Batch* batch = nullptr;
};
thread_local Context context;

// Until the end of its scope.
class Entered {
 public:
  explicit Entered(Context inner) : outer_(std::exchange(context, inner)) {}
  Entered(const Entered&) = delete;
  ~Entered() { context = outer_; }

 private:
  Context outer_;
};

struct Batch {
  const std::function<void(std::size_t)>& task;
  std::size_t count;
  Context caller;
  std::atomic<std::size_t> next = 0;
  unsigned helpers = 0;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure{};

  bool is_part_of(const Batch& outer) const {
    return caller.batch != nullptr && (caller.batch == &outer || caller.batch->is_part_of(outer));
  }

  void work() noexcept try {
    const Entered entered({caller.team, caller.stop, this});
    for (std::size_t i = next++; i < count; i = next++) {
      stop_if_cancelled();
      task(i);
    }
  } catch (...) {
    next = count;
    if (!has_failed.exchange(true)) failure = std::current_exception();
  }
};

class Pool {
 public:
  void run(Batch& batch) {
    Lock lock(mutex_);
    for (; threads_ + 1 < batch.caller.team->size; ++threads_) std::thread([this] { serve(); }).detach();
    open_.push_back(&batch);
    announce();
    lock.unlock();
    batch.work();
    lock.lock();
    std::erase(open_, &batch);
    // Only with what it waits for: any other task might take far longer.
    while (batch.helpers > 0) help_or_wait(lock, &batch);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void announce() {
    ++news_;
    woken_.notify_all();
  }

  [[noreturn]] void serve() {
    for (Lock lock(mutex_);;) help_or_wait(lock, nullptr);
  }

  void help_or_wait(Lock& lock, const Batch* awaited) {
    const auto found = std::ranges::find_if(open_, [&](const Batch* each) {
      const Team& team = *each->caller.team;
      return each->next < each->count &&
             (awaited != nullptr ? each->is_part_of(*awaited) : team.helpers + 1 < team.size);
    });
    if (found == open_.end()) return wait(lock);
    Batch& batch = **found;
    const unsigned joins = awaited == nullptr ? 1 : 0;
    batch.caller.team->helpers += joins;
    ++batch.helpers;
    lock.unlock();
    batch.work();
    lock.lock();
    batch.caller.team->helpers -= joins;
    --batch.helpers;
    announce();
  }

  // The simulator's batches follow each other within microseconds, which is less than it takes to wake a thread.
  void wait(Lock& lock) {
    constexpr int spins = 400;
    const unsigned seen = news_;
    lock.unlock();
    for (int i = 0; i < spins && (news_ == seen || !lock.try_lock()); ++i) std::this_thread::yield();
    if (!lock) lock.lock();
    woken_.wait(lock, [&] { return news_ != seen; });
  }

  std::mutex mutex_;
  std::condition_variable woken_;
  std::atomic<unsigned> news_ = 0;
  std::vector<Batch*> open_;
  unsigned threads_ = 0;
};

}  // namespace

void run_cancellable(const std::atomic<bool>& stop, const std::function<void()>& work) {
  const Entered entered({context.team, &stop, context.batch});
  work();
}

void stop_if_cancelled() {
  if (context.stop != nullptr && *context.stop) throw Cancelled();
}

void with_threads(unsigned threads, const std::function<void()>& work) {
  Team team;
  if (threads != 0) team.size = std::min(threads, team.size);
  const Entered entered({&team, context.stop, nullptr});
  work();
}

unsigned thread_count() { return context.team != nullptr ? context.team->size : cores(); }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  if (context.team == nullptr) return with_threads(0, [&] { parallel_for(count, task); });
  // Never destroyed, since its threads never end.
  static Pool& pool = *new Pool;
  Batch batch{task, count, context};
  count > 1 && thread_count() > 1 ? pool.run(batch) : batch.work();
  if (batch.failure) std::rethrow_exception(batch.failure);
}

void parallel_slices(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t slices = std::min<std::size_t>(count, thread_count() == 1 ? 1 : 8 * thread_count());
  parallel_for(slices, [&](std::size_t slice) { work(count * slice / slices, count * (slice + 1) / slices); });
}

}  // namespace weft
