#include "sim/traffic/adapters.hpp"

namespace weft::sim {

Adapters::Adapters(ShardState& shard)
    : playback(shard.scenario, shard.world.plan, this),
      held(shard.network.wires.size()),
      shard_(shard),
      rate_(shard.network.adapter_rate(shard.scenario.model)),
      adapters_(shard.network.hosts.size()) {}

Tick Adapters::tick_of(double cycle) const {
  return static_cast<Tick>(std::clamp<double>(std::ceil(cycle * ticks_per_cycle) - epoch, 0, never));
}

void Adapters::note_next_event() { shard_.next_chore = std::min(shard_.next_chore, tick_of(playback.next_time())); }

void Adapters::run_ranks() {
  playback.run_until(cycle());
  note_next_event();
}

void Adapters::send(TaskId message, EndpointId from, EndpointId to, std::uint64_t flits) {
  if (raw(message) >= messages_.size()) messages_.resize(2 * std::size_t{raw(message)} + 1);
  messages_[message] = {from, to, flits, flits};
  enlist(message);
}

void Adapters::resend(TaskId message) {
  messages_[message].is_timing_out = false;
  enlist(message);
}

void Adapters::enlist(TaskId id) {
  const EndpointId from = messages_[id].from;
  adapters_[from].turns.push_back(id);
  shard_.wake(&Slot::hosts, shard_.network.wires[shard_.network.hosts[from].exit].peer, shard_.now);
}

// The loop over ticks takes in all that it calls, and these would bring the whole playback with them.
[[gnu::noinline]] void Adapters::run(PortId port) {
  const PortState& own = shard_.ports[raw(port)];
  const EndpointId host{own.wire.owner};
  Adapter& adapter = adapters_[host];
  Throttle* throttle = shard_.scenario.control.enabled() ? &shard_.world.throttles[host] : nullptr;
  if (throttle != nullptr && notify(shard_, port)) return;
  const Tick paced = tick_of(adapter.next_cycle);
  Tick soonest = never;
  const auto turn = std::ranges::find_if(adapter.turns, [&](TaskId id) {
    soonest = std::min(soonest, std::max(paced, throttle != nullptr ? throttle->next_send(messages_[id].to) : 0));
    return soonest <= shard_.now;
  });
  if (turn == adapter.turns.end()) return shard_.wake(&Slot::hosts, port, soonest);

  const TaskId id = *turn;
  Message& message = messages_[id];
  const auto flits =
      static_cast<std::int32_t>(std::min(message.unsent, static_cast<std::uint64_t>(shard_.packet_flits)));
  const PacketId packet = inject_packet(shard_, port, message.to, flits);
  if (packet == no_id<PacketId>) return;
  cargo_.resize(shard_.packets.capacity());
  cargo_[packet] = id;
  if (throttle != nullptr)
    throttle->note_sent(shard_.scenario.control, message.to, shard_.now, shard_.link_time(own.wire, flits));
  // The part of a tick that it has had to wait is not lost.
  adapter.next_cycle = std::max(adapter.next_cycle, cycle() - 1.0 / ticks_per_cycle) + flits / rate_;
  adapter.turns.erase(turn);
  if ((message.unsent -= static_cast<std::uint64_t>(flits)) > 0) {
    adapter.turns.push_back(id);
  } else if (!std::exchange(message.has_left, true)) {
    playback.note_left(id, std::max(adapter.next_cycle, (epoch + own.link_free) / ticks_per_cycle));
    note_next_event();
  }
  shard_.wake(&Slot::hosts, port, own.link_free);
}

[[gnu::noinline]] void Adapters::receive(PacketId packet) {
  const TaskId id = cargo_[packet];
  if ((messages_[id].missing -= static_cast<std::uint64_t>(shard_.flits_of(shard_.packets[packet]))) > 0) return;
  playback.note_arrived(id, cycle());
  run_ranks();
}

// The connection stalls until its time-out, and then sends what is missing.
[[gnu::noinline]] void Adapters::lose(PacketId packet) {
  const TaskId id = cargo_[packet];
  Message& message = messages_[id];
  message.unsent += static_cast<std::uint64_t>(shard_.flits_of(shard_.packets[packet]));
  if (std::exchange(message.is_timing_out, true)) return;
  std::erase(adapters_[message.from].turns, id);
  playback.note_lost(id, cycle());
  note_next_event();
}

}  // namespace weft::sim
