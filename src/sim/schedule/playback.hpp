#pragma once

// Ranks as they work through their programs, on hosts that follow the LogGOPS model. It knows nothing of the fabric: a
// carrier takes the messages from adapter to adapter, as packets or as flows. Times are in cycles.
//
// A send takes its CPU, and its bytes move as soon as its adapter has a queue pair for it. If there is only one, the
// send waits for that before it takes its CPU, as in LogGOPSim. What the hosts add to its latency is counted after the
// fabric, which comes to the same. A message is matched when it starts, so none overtakes another.

#include <deque>

#include <weft/sim.hpp>

#include "sim/core/scenario.hpp"
#include "sim/schedule/collectives.hpp"
#include "sim/schedule/fair_share.hpp"

namespace weft::sim {

enum class TaskId : std::uint32_t {};

class Carrier {
 public:
  Carrier() = default;
  Carrier(const Carrier&) = delete;
  Carrier& operator=(const Carrier&) = delete;
  virtual ~Carrier() = default;

  virtual void send(TaskId message, EndpointId from, EndpointId to, std::uint64_t flits) = 0;
  // The time-out of a message that it has reported lost is over.
  virtual void resend(TaskId message) = 0;
};

class Playback {
 public:
  // Without a carrier, messages take no time in the fabric.
  Playback(const Scenario& scenario, const RunPlan& plan, Carrier* carrier, std::uint32_t most_ring_steps = UINT32_MAX);

  void run_until(double time);
  // Infinite if nothing is left to happen but what the carrier brings.
  double next_time();
  double now() const { return now_; }

  // The carrier's reports. The first two come once for each message.
  void note_left(TaskId message, double time) { at(time + gap_, Event::left, message); }
  void note_arrived(TaskId message, double time) { at(time + tasks_[message].delay, Event::arrived, message); }
  void note_lost(TaskId message, double time);
  // In place of the first two.
  void carry_as_flow(TaskId message, double flits, std::span<const FairShare::Use> links, double latency);
  FairShare& flows() { return flows_; }

  // Throws InputError, naming an operation, if a rank has not ended.
  void require_ended() const;
  // The jobs, the timeline and the completion.
  void report(Point& point) const;

 private:
  struct TaskList {
    TaskId first = no_id<TaskId>;
    TaskId last = no_id<TaskId>;
  };
  struct Task {
    enum class Kind : std::uint8_t { compute, send, receive, strand };
    Kind kind = Kind::compute;
    std::uint8_t holds = 0;    // a send is freed once its CPU, its adapter and its receiver are done with it
    bool is_admitted = false;  // by its adapter
    bool has_arrived = false;
    std::uint32_t rank = 0;  // counted over all jobs
    std::uint32_t operation = 0;
    TaskId strand = no_id<TaskId>;
    std::uint32_t peer = 0;
    std::uint64_t tag = 0;
    std::uint64_t bytes = 0;
    std::uint32_t repeats = 1;
    TaskId next = no_id<TaskId>;          // in the one list that holds it
    TaskId match = no_id<TaskId>;         // of a send its receive, and the other way round
    EndpointId from = no_id<EndpointId>;  // none inside a server
    EndpointId to = no_id<EndpointId>;
    std::uint32_t step = 0;     // of a strand
    std::uint32_t pending = 0;  // the tasks of that step
    double overhead = 0;
    double delay = 0;
    double latency = 0;  // of a flow

    bool takes(const Task& send) const {
      return (peer == send.rank || peer == Operation::any_rank) && (tag == send.tag || tag == Operation::any_tag);
    }
  };
  struct Cpu {
    TaskList waiting;
    bool is_busy = false;
  };
  struct Adapter {
    std::vector<TaskId> sending;
    std::deque<TaskId> waiting;
    double next_send = 0;
    double next_receive = 0;
  };
  struct Rank {
    const Job* job;
    const Program* program;
    std::uint32_t number;                // in its job
    std::vector<std::uint32_t> awaited;  // by an operation others, or once it has started its strands
    std::vector<Cpu> cpus;
    std::size_t left;
    LinkId scale_up;  // out of it; the next link leads in
    TaskList posted{};
    TaskList unexpected{};
    double last_end = 0;
    // Of a GPU.
    double computed = 0;
    double idle_since = 0;
    Purpose last_purpose = Purpose::other;
    std::array<double, purpose_count> exposed{};
    std::vector<double> starts{};  // of its operations, if it is on the timeline
  };
  struct Event {
    enum Kind : std::uint8_t { ready, cpu_done, left, arrived, timed_out };
    double time;
    std::uint64_t order;
    std::uint32_t subject;  // a task, or for `ready` an operation
    std::uint32_t rank;
    Kind kind;

    bool operator>(const Event& other) const { return std::tie(time, order) > std::tie(other.time, other.order); }
  };

  // Operations; see playback.cpp.
  void add_ranks(const Job& job);
  void at(double time, Event::Kind kind, TaskId task) { schedule({time, 0, raw(task), 0, kind}); }
  void schedule(Event event);
  void handle(const Event& event);
  void begin(std::uint32_t rank, std::uint32_t operation);
  void begin_collective(std::uint32_t rank, std::uint32_t operation);
  void next_step(TaskId strand);
  void note_start(const Task& task);
  void finish(const Task& task);
  void end_operation(std::uint32_t rank, std::uint32_t operation);
  void release(std::uint32_t rank, std::uint32_t operation, bool has_only_started);
  void note_progress();
  const Operation& operation_of(const Task& task) const {
    return ranks_[task.rank].program->operations[task.operation];
  }

  // CPUs, adapters and messages; see messages.cpp.
  TaskId add(const Task& task);
  void append(TaskList& list, TaskId id);
  template <class Fits>
  TaskId take_first(TaskList& list, Fits fits);
  Cpu& cpu_of(const Task& task) { return ranks_[task.rank].cpus[operation_of(task).cpu]; }
  void ask_for_cpu(TaskId id);
  void serve(Cpu& cpu);
  void end_cpu_time(TaskId id);
  void post_send(Task send, std::uint32_t own_rail, std::uint32_t peers_rail);
  bool admits(const Task& send) const;
  bool try_to_admit(TaskId id);
  void launch(TaskId id);
  void transmit(TaskId id);
  void post_receive(const Task& receive);
  void pair_up(TaskId send, TaskId receive);
  void leave(TaskId id);
  void arrive(TaskId id);
  bool waits_for_receiver(const Task& send) const;
  void let_go(TaskId send);
  double cycles(double nanoseconds) const { return nanoseconds / cycle_nanoseconds_; }

  const Model& model_;
  const RunPlan& plan_;
  Carrier* carrier_;
  double cycle_nanoseconds_;
  double gap_;
  double scale_up_latency_;
  double timeout_;
  std::uint32_t most_ring_steps_;

  std::vector<Rank> ranks_;
  IdVector<EndpointId, Adapter> adapters_;
  Pool<TaskId, Task> tasks_;
  FairShare flows_;
  double now_ = 0;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> later_;
  std::deque<Event> due_;
  std::uint64_t scheduled_ = 0;
  Exchange exchange_;

  std::size_t steps_ = 0;
  std::size_t steps_done_ = 0;
  std::uint64_t resent_ = 0;
  double payload_ = 0;
  std::vector<Point::Span> timeline_;
};

}  // namespace weft::sim
