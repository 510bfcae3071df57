#pragma once

// The hosts of a closed workload: they cut its messages into packets. All of them are in one shard, since a rank may
// have adapters on several switches.

#include "sim/core/shard_state.hpp"
#include "sim/schedule/playback.hpp"

namespace weft::sim {

class Adapters : public Carrier {
 public:
  explicit Adapters(ShardState& shard);

  void send(TaskId message, EndpointId from, EndpointId to, std::uint64_t flits) override;
  void resend(TaskId message) override;

  // Lets the ranks do all that is due.
  void run_ranks();
  // Sends a packet from a host's own port, whose link is free.
  void run(PortId port);
  void receive(PacketId packet);
  void lose(PacketId packet);

  // Since the run began.
  double cycle() const { return (epoch + shard_.now) / ticks_per_cycle; }

  Playback playback;
  double epoch = 0;               // the ticks by which the shard's clock is behind
  IdVector<PortId, double> held;  // the ticks for which a port sent while other packets waited for it

 private:
  struct Message {
    EndpointId from;
    EndpointId to;
    std::uint64_t unsent;
    std::uint64_t missing;
    bool has_left = false;
    bool is_timing_out = false;
  };
  struct Adapter {
    std::vector<TaskId> turns;
    double next_cycle = 0;  // at which it can send again
  };

  void enlist(TaskId id);
  void note_next_event();
  Tick tick_of(double cycle) const;

  ShardState& shard_;
  double rate_;
  IdVector<TaskId, Message> messages_;
  IdVector<EndpointId, Adapter> adapters_;
  IdVector<PacketId, TaskId> cargo_;
};

}  // namespace weft::sim
