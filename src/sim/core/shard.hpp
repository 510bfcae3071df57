#pragma once

// The event loop, for one part of the network.
//
// There is one event per packet and hop, and one for its credit. Whatever is certain once a packet has crossed a switch
// is computed at that moment: the queue behind the crossbar is only the time at which its link is next free. A packet
// that cannot cross waits on a list of its output lane, and an output is looked at only when a credit or a busy time
// that such a packet needs comes up.

#include <functional>

#include "sim/core/shard_state.hpp"

namespace weft::sim {

class Shard {
 public:
  Shard(World& world, ShardId id);

  // Takes the other shards' mail, and runs for at most the look-ahead.
  void run_until(Tick end);

  const Tally& tally() const { return state_.tally; }
  const std::vector<std::pair<unsigned, Point::Hop>>& trace() const { return state_.tracer.hops; }
  EndpointId traced_destination() const { return state_.tracer.destination; }
  const Pool<PacketId, Packet>& packets() const { return state_.packets; }
  std::int32_t flits_of(const Packet& packet) const { return state_.flits_of(packet); }
  // Every packet and credit that is on a wire or waits for a time, and not in a lane's queue.
  void each_under_way(const std::function<void(const Packet&)>& packet,
                      const std::function<void(LaneRef, std::int32_t)>& credit) const;

  operator ShardState&() { return state_; }

 private:
  void warm_cache();
  void take_mail();

  ShardState state_;
};

}  // namespace weft::sim
