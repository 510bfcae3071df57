// A message's way through CPUs and adapters, and how it finds its receive.

#include "sim/schedule/playback.hpp"

namespace weft::sim {

TaskId Playback::add(const Task& task) {
  const TaskId id = tasks_.take();
  tasks_[id] = task;
  return id;
}

void Playback::append(TaskList& list, TaskId id) {
  tasks_[id].next = no_id<TaskId>;
  (list.first == no_id<TaskId> ? list.first : tasks_[list.last].next) = id;
  list.last = id;
}

template <class Fits>
TaskId Playback::take_first(TaskList& list, Fits fits) {
  TaskId before = no_id<TaskId>;
  for (TaskId id = list.first; id != no_id<TaskId>; before = std::exchange(id, tasks_[id].next)) {
    if (!fits(tasks_[id])) continue;
    (before == no_id<TaskId> ? list.first : tasks_[before].next) = tasks_[id].next;
    if (id == list.last) list.last = before;
    return id;
  }
  return no_id<TaskId>;
}

void Playback::ask_for_cpu(TaskId id) {
  Cpu& cpu = cpu_of(tasks_[id]);
  append(cpu.waiting, id);
  serve(cpu);
}

void Playback::serve(Cpu& cpu) {
  while (!cpu.is_busy && cpu.waiting.first != no_id<TaskId>) {
    const TaskId id = std::exchange(cpu.waiting.first, tasks_[cpu.waiting.first].next);
    const Task& task = tasks_[id];
    const bool needs_adapter = task.kind == Task::Kind::send && task.from != no_id<EndpointId> && !task.is_admitted;
    if (needs_adapter && !try_to_admit(id) && model_.queue_pairs == 1) continue;
    cpu.is_busy = true;
    double end = now_ + cycles(static_cast<double>(task.bytes));
    if (task.kind == Task::Kind::receive) {
      const Task& send = tasks_[task.match];
      double handed_over = now_;
      if (send.to != no_id<EndpointId>)
        handed_over = adapters_[send.to].next_receive = std::max(now_, adapters_[send.to].next_receive) + gap_;
      end = handed_over + send.overhead;
    } else {
      note_start(task);
    }
    if (task.kind == Task::Kind::send) {
      launch(id);
      end = now_ + task.overhead;
    }
    at(end, Event::cpu_done, id);
  }
}

void Playback::end_cpu_time(TaskId id) {
  const Task task = tasks_[id];
  Cpu& cpu = cpu_of(task);
  cpu.is_busy = false;
  serve(cpu);
  task.kind == Task::Kind::send ? let_go(id) : tasks_.give_back(id);
  if (task.kind == Task::Kind::receive) {
    if (waits_for_receiver(tasks_[task.match])) finish(tasks_[task.match]);
    let_go(task.match);
  }
  if (task.kind != Task::Kind::send || !waits_for_receiver(task)) finish(task);
}

// A collective has buffers ready for all that it will get.
bool Playback::waits_for_receiver(const Task& send) const {
  return send.strand == no_id<TaskId> && static_cast<double>(send.bytes) > model_.eager_bytes;
}

void Playback::let_go(TaskId send) {
  if (--tasks_[send].holds == 0) tasks_.give_back(send);
}

void Playback::post_send(Task send, std::uint32_t own_rail, std::uint32_t peers_rail) {
  const Placement& placement = ranks_[send.rank].job->placement;
  const std::uint32_t server = ranks_[send.rank].number / placement.per_server;
  const std::uint32_t peers_server = ranks_[send.peer].number / placement.per_server;
  const EndpointId from = placement.servers[server][own_rail];
  const EndpointId to = placement.servers[peers_server][peers_rail];
  if (from != to && (server != peers_server || model_.scale_up_gbps == 0))
    std::tie(send.from, send.to) = std::pair(from, to);
  send.kind = Task::Kind::send;
  send.holds = send.from == no_id<EndpointId> ? 2 : 3;
  ask_for_cpu(add(send));
}

// Messages between two ranks keep their order. One of a single packet need not wait for large ones to others.
bool Playback::admits(const Task& send) const {
  const std::vector<TaskId>& sending = adapters_[send.from].sending;
  const bool slips_in = model_.queue_pairs > 1 && send.bytes * send.repeats <= model_.payload_bytes();
  return sending.size() < model_.queue_pairs + (slips_in ? 1 : 0) && std::ranges::none_of(sending, [&](TaskId other) {
           return tasks_[other].rank == send.rank && tasks_[other].peer == send.peer;
         });
}

// Otherwise it waits there.
bool Playback::try_to_admit(TaskId id) {
  Task& send = tasks_[id];
  Adapter& adapter = adapters_[send.from];
  send.is_admitted = admits(send);
  send.is_admitted ? adapter.sending.push_back(id) : adapter.waiting.push_back(id);
  return send.is_admitted;
}

void Playback::launch(TaskId id) {
  Task& send = tasks_[id];
  const bool is_local = send.from == no_id<EndpointId>;
  const auto bytes = static_cast<double>(send.bytes);
  send.overhead = cycles(model_.overhead.at(bytes));
  const double once = send.overhead + (is_local ? 0 : cycles(model_.host_latency.at(bytes)));
  send.delay = once + (send.repeats - 1) * (once + send.overhead + (is_local ? 0 : gap_));

  const TaskId receive = take_first(ranks_[send.peer].posted, [&](const Task& wanted) { return wanted.takes(send); });
  receive == no_id<TaskId> ? append(ranks_[send.peer].unexpected, id) : pair_up(id, receive);

  if (send.is_admitted) transmit(id);
  if (!is_local) return;
  if (send.rank == send.peer || model_.scale_up_gbps == 0) return note_arrived(id, now_);
  const std::array<FairShare::Use, 2> links{
      {{ranks_[send.rank].scale_up}, {LinkId{raw(ranks_[send.peer].scale_up) + 1}}}};
  carry_as_flow(id, bytes * send.repeats / model_.flit_bytes, links, scale_up_latency_);
}

void Playback::transmit(TaskId id) {
  Task& send = tasks_[id];
  double& next_send = adapters_[send.from].next_send;
  send.delay += std::max(0.0, next_send - now_);
  next_send = std::max(next_send, now_) + gap_;
  payload_ += static_cast<double>(send.bytes * send.repeats);
  if (carrier_ != nullptr) return carrier_->send(id, send.from, send.to, model_.flits_for(send.bytes) * send.repeats);
  note_left(id, now_);
  note_arrived(id, now_);
}

void Playback::carry_as_flow(TaskId message, double flits, std::span<const FairShare::Use> links, double latency) {
  tasks_[message].latency = latency * tasks_[message].repeats;
  flows_.start(raw(message), flits, links, latency);
}

void Playback::note_lost(TaskId message, double time) {
  ++resent_;
  at(time + timeout_, Event::timed_out, message);
}

void Playback::post_receive(const Task& receive) {
  const TaskId id = add(receive);
  tasks_[id].kind = Task::Kind::receive;
  note_start(tasks_[id]);
  const TaskId send =
      take_first(ranks_[receive.rank].unexpected, [&](const Task& sent) { return receive.takes(sent); });
  send == no_id<TaskId> ? append(ranks_[receive.rank].posted, id) : pair_up(send, id);
}

void Playback::pair_up(TaskId send, TaskId receive) {
  tasks_[send].match = receive;
  tasks_[receive].match = send;
  if (tasks_[send].has_arrived) ask_for_cpu(receive);
}

void Playback::leave(TaskId id) {
  // Far down the list are mostly more messages to the same peers.
  constexpr std::size_t most_looked_at = 64;
  Adapter& adapter = adapters_[tasks_[id].from];
  std::erase(adapter.sending, id);
  let_go(id);
  for (std::size_t i = 0; i < std::min(adapter.waiting.size(), most_looked_at);) {
    const TaskId next = adapter.waiting[i];
    if (!admits(tasks_[next])) {
      if (adapter.sending.size() >= model_.queue_pairs) return;
      ++i;
      continue;
    }
    adapter.waiting.erase(adapter.waiting.begin() + static_cast<std::ptrdiff_t>(i));
    try_to_admit(next);
    model_.queue_pairs == 1 ? ask_for_cpu(next) : transmit(next);
  }
}

void Playback::arrive(TaskId id) {
  Task& send = tasks_[id];
  send.has_arrived = true;
  ranks_[send.peer].last_end = now_;
  if (send.match != no_id<TaskId>) ask_for_cpu(send.match);
}

}  // namespace weft::sim
