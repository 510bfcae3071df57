// The order of operations, and of the steps of collectives.

#include "sim/schedule/playback.hpp"

#include <fmt/format.h>

#include <weft/threads.hpp>

namespace weft::sim {
namespace {

constexpr std::array<const char*, purpose_count> purpose_names{"other", "tensor", "expert", "pipeline", "data"};

std::string name_of(const Job& job, const Program& program, std::uint32_t index) {
  const Operation& operation = program.operations[index];
  const std::string place = program.names.empty() ? "" : program.names[index] + ": ";
  if (operation.kind == Operation::Kind::compute) return place + "compute";
  if (operation.kind == Operation::Kind::collective)
    return fmt::format("{}{} among {}", place, collectives()[operation.algorithm].name,
                       job.partitions[operation.peer].size);
  return place + (operation.kind == Operation::Kind::send ? "send" : "receive");
}

}  // namespace

Playback::Playback(const Scenario& scenario, const RunPlan& plan, Carrier* carrier, std::uint32_t most_ring_steps)
    : model_(scenario.model),
      plan_(plan),
      carrier_(carrier),
      cycle_nanoseconds_(scenario.network.cycle_nanoseconds),
      gap_(scenario.network.cycles(model_.message_gap)),
      scale_up_latency_(scenario.network.cycles(model_.scale_up_latency)),
      timeout_(scenario.network.cycles(model_.resend_timeout)),
      most_ring_steps_(most_ring_steps),
      adapters_(scenario.fabric->host_count) {
  for (const Job& job : plan.traffic->schedule->jobs) add_ranks(job);
  // Most schedules post all their receives at once. Memory that stays untouched costs nothing.
  tasks_.reserve(2 * due_.size());
}

void Playback::add_ranks(const Job& job) {
  constexpr std::uint32_t most_on_timeline = 32;
  const double scale_up_rate = model_.scale_up_gbps * cycle_nanoseconds_ / (8 * model_.flit_bytes);
  for (std::uint32_t number = 0; number < job.ranks; ++number) {
    const Program& program = job.programs[number / job.ranks_each()];
    Rank& rank = ranks_.emplace_back(Rank{&job, &program, number, program.awaited, std::vector<Cpu>(program.cpus),
                                          program.operations.size(), flows_.add_link(scale_up_rate)});
    flows_.add_link(scale_up_rate);
    if (plan_.keeps_timeline && number % ((job.ranks - 1) / most_on_timeline + 1) == 0)
      rank.starts.resize(program.operations.size());
    for (std::uint32_t index = 0; index < program.operations.size(); ++index) {
      const Operation& operation = program.operations[index];
      if (program.awaited[index] == 0)
        schedule({0, 0, index, static_cast<std::uint32_t>(ranks_.size() - 1), Event::ready});
      ++steps_;
      if (operation.kind != Operation::Kind::collective) continue;
      const Strands strands =
          collectives()[operation.algorithm].strands(call_of(job, operation, number, most_ring_steps_));
      steps_ += std::size_t{strands.count} * strands.steps;
    }
  }
}

void Playback::schedule(Event event) {
  event.order = scheduled_++;
  event.time <= now_ ? due_.push_back(event) : later_.push(event);
}

double Playback::next_time() {
  const double soonest = !due_.empty() ? now_ : later_.empty() ? FairShare::never_ends : later_.top().time;
  if (soonest <= now_) return now_;
  flows_.settle(now_);
  return std::min(soonest, flows_.next_end());
}

void Playback::run_until(double time) {
  while (true) {
    const double next = next_time();
    if (next > time || next == FairShare::never_ends) break;
    now_ = next;
    for (; !later_.empty() && later_.top().time <= now_; later_.pop()) due_.push_back(later_.top());
    while (const std::optional<std::uint32_t> ended = flows_.take_ended(now_)) {
      const TaskId message{*ended};
      if (tasks_[message].from != no_id<EndpointId>) note_left(message, now_);
      note_arrived(message, now_ + tasks_[message].latency);
    }
    for (; !due_.empty(); due_.pop_front()) handle(Event(due_.front()));
  }
  if (time < FairShare::never_ends) now_ = std::max(now_, time);
}

void Playback::handle(const Event& event) {
  const TaskId task{event.subject};
  switch (event.kind) {
    case Event::ready:
      return begin(event.rank, event.subject);
    case Event::cpu_done:
      return end_cpu_time(task);
    case Event::left:
      return leave(task);
    case Event::arrived:
      return arrive(task);
    case Event::timed_out:
      return carrier_->resend(task);
  }
}

void Playback::begin(std::uint32_t rank, std::uint32_t operation) {
  const Rank& own = ranks_[rank];
  const Operation& wanted = own.program->operations[operation];
  if (wanted.kind == Operation::Kind::collective) return begin_collective(rank, operation);
  Task task{.rank = rank, .operation = operation, .peer = wanted.peer, .tag = wanted.tag, .bytes = wanted.amount};
  if (wanted.kind == Operation::Kind::compute) return ask_for_cpu(add(task));
  const std::uint32_t peer = wanted.peer * own.job->ranks_each() + own.number % own.job->ranks_each();
  if (wanted.peer != Operation::any_rank) task.peer = rank - own.number + peer;
  if (wanted.kind == Operation::Kind::receive) return post_receive(task);
  post_send(task, own.job->placement.rail_of(own.number, wanted.nic), own.job->placement.rail_of(peer, wanted.nic));
}

void Playback::begin_collective(std::uint32_t rank, std::uint32_t operation) {
  Rank& own = ranks_[rank];
  const Operation& wanted = own.program->operations[operation];
  const std::uint32_t strands = own.awaited[operation] =
      collectives()[wanted.algorithm].strands(call_of(*own.job, wanted, own.number, most_ring_steps_)).count;
  Task strand{.kind = Task::Kind::strand, .rank = rank, .operation = operation};
  note_start(strand);
  for (std::uint32_t index = 0; index < strands; ++index) {
    // All members of a group run the same program.
    strand.tag = (std::uint64_t{operation} + 1) << 32U | index;
    next_step(add(strand));
  }
}

void Playback::next_step(TaskId strand) {
  Task task = tasks_[strand];
  Rank& own = ranks_[task.rank];
  const Operation& operation = operation_of(task);
  const Algorithm& algorithm = collectives()[operation.algorithm];
  const Call call = call_of(*own.job, operation, own.number, most_ring_steps_);
  const auto index = static_cast<std::uint32_t>(task.tag);
  exchange_.to.clear();
  exchange_.from.clear();
  exchange_.repeats = 1;
  while (exchange_.to.empty() && exchange_.from.empty()) {
    if (task.step == algorithm.strands(call).steps) {
      tasks_.give_back(strand);
      if (--own.awaited[task.operation] == 0) end_operation(task.rank, task.operation);
      return;
    }
    algorithm.step(call, index, task.step++, exchange_);
    note_progress();
  }
  tasks_[strand].step = task.step;
  tasks_[strand].pending = static_cast<std::uint32_t>(exchange_.to.size() + exchange_.from.size());
  std::tie(task.strand, task.bytes, task.repeats) = std::tuple(strand, exchange_.bytes, exchange_.repeats);
  const std::uint32_t stride = own.job->partitions[operation.peer].stride;
  const std::uint32_t channel = index % call.channels;
  const auto rail_at = [&](std::uint32_t member) {
    const std::uint32_t lead = member - member % call.per_server + call.lead(channel);
    return own.job->placement.rail_of(own.number + (lead - call.own) * stride, channel);
  };
  for (std::uint32_t member : exchange_.from) {
    task.peer = task.rank + (member - call.own) * stride;
    post_receive(task);
  }
  for (std::uint32_t member : exchange_.to) {
    task.peer = task.rank + (member - call.own) * stride;
    post_send(task, rail_at(own.job->placement.crosses_rails ? call.own : member), rail_at(member));
  }
}

void Playback::note_start(const Task& task) {
  if (task.strand != no_id<TaskId>) return;
  Rank& own = ranks_[task.rank];
  if (!own.starts.empty()) own.starts[task.operation] = now_;
  if (task.kind == Task::Kind::compute && operation_of(task).cpu == 0) {
    own.exposed.at(static_cast<std::size_t>(own.last_purpose)) += now_ - own.idle_since;
    own.computed += cycles(static_cast<double>(task.bytes));
    own.idle_since = now_ + cycles(static_cast<double>(task.bytes));
  }
  release(task.rank, task.operation, true);
}

void Playback::finish(const Task& task) {
  if (task.strand == no_id<TaskId>) return end_operation(task.rank, task.operation);
  if (--tasks_[task.strand].pending == 0) next_step(task.strand);
}

void Playback::end_operation(std::uint32_t rank, std::uint32_t operation) {
  Rank& own = ranks_[rank];
  const Operation& ended = own.program->operations[operation];
  --own.left;
  own.last_end = now_;
  if (ended.purpose != Purpose::other) own.last_purpose = ended.purpose;
  if (!own.starts.empty()) {
    timeline_.push_back({static_cast<std::size_t>(own.job - plan_.traffic->schedule->jobs.data()), own.number,
                         name_of(*own.job, *own.program, operation), own.starts[operation], now_,
                         ended.kind == Operation::Kind::compute ? std::nullopt : std::optional(ended.amount)});
  }
  note_progress();
  release(rank, operation, false);
}

void Playback::release(std::uint32_t rank, std::uint32_t operation, bool has_only_started) {
  Rank& own = ranks_[rank];
  for (const Order& order : own.program->orders_after(operation)) {
    if (order.needs_only_start == has_only_started && --own.awaited[order.later] == 0)
      schedule({now_, 0, order.later, rank, Event::ready});
  }
}

void Playback::note_progress() {
  constexpr std::size_t between_reports = 1024;
  if (++steps_done_ % between_reports != 0) return;
  stop_if_cancelled();
  if (plan_.progress) plan_.progress(steps_done_, steps_);
}

void Playback::require_ended() const {
  const auto is_receiving = [](const Rank& rank) { return rank.posted.first != no_id<TaskId>; };
  const auto never_ends = [](const Rank& rank, std::size_t operation, const std::string& cause) {
    return InputError(fmt::format("{}: the schedule never ends: operation {} of rank {} waits for {}", rank.job->name,
                                  operation + 1, rank.number, cause));
  };
  if (const auto rank = std::ranges::find_if(ranks_, is_receiving); rank != ranks_.end()) {
    const Task& receive = tasks_[rank->posted.first];
    throw never_ends(
        *rank, receive.operation,
        fmt::format("a message from rank {} with tag {} that does not come",
                    receive.peer == Operation::any_rank ? "any" : std::to_string(ranks_[receive.peer].number),
                    receive.tag == Operation::any_tag ? "any" : std::to_string(receive.tag)));
  }
  for (const Rank& rank : ranks_) {
    tasks_.each_in_list(rank.unexpected.first, [&](const Task& send) {
      if (waits_for_receiver(send))
        throw never_ends(ranks_[send.rank], send.operation,
                         fmt::format("rank {} to receive it, since it is larger than eager_bytes", rank.number));
    });
  }
  for (const Rank& rank : ranks_) {
    const auto stuck = std::ranges::find_if(rank.awaited, [](std::uint32_t count) { return count > 0; });
    if (rank.left > 0)
      throw never_ends(rank, static_cast<std::size_t>(stuck - rank.awaited.begin()), "a cycle of dependencies");
  }
}

void Playback::report(Point& point) const {
  auto first = ranks_.begin();
  for (const Job& job : plan_.traffic->schedule->jobs) {
    const std::span<const Rank> own(std::exchange(first, first + job.ranks), job.ranks);
    Point::Job& result = point.jobs.emplace_back(Point::Job{job.name, job.ranks});
    result.servers = job.placement.servers;
    result.ranks_per_server = job.placement.per_server;
    if (std::ranges::any_of(own, [](const Rank& rank) { return rank.left > 0; })) continue;
    const double end = std::ranges::max_element(own, {}, &Rank::last_end)->last_end;
    result.completion = end;
    if (!job.is_training) continue;
    std::array<double, purpose_count> exposed{};
    result.compute = 0;
    for (const Rank& rank : own) {
      *result.compute += rank.computed / job.ranks;
      for (std::size_t i = 0; i < purpose_count; ++i) exposed.at(i) += rank.exposed.at(i) / job.ranks;
      exposed.at(static_cast<std::size_t>(rank.last_purpose)) += (rank.last_end - rank.idle_since) / job.ranks;
      // A stage that is through waits for the others.
      exposed.at(static_cast<std::size_t>(job.programs.size() > 1 ? Purpose::pipeline : rank.last_purpose)) +=
          (end - rank.last_end) / job.ranks;
    }
    for (std::size_t i = 1; i < purpose_count; ++i) result.exposed.emplace_back(purpose_names.at(i), exposed.at(i));
  }
  if (std::ranges::all_of(point.jobs, [](const Point::Job& job) { return job.completion.has_value(); }))
    point.completion = std::ranges::max(point.jobs, {}, &Point::Job::completion).completion;
  point.offered = 1;
  point.state = point.completion ? State::steady : State::unsettled;
  point.payload_bytes = payload_;
  point.resent = resent_;
  point.timeline = timeline_;
}

}  // namespace weft::sim
