#pragma once

// The ports and hosts of one run, which all its shards share.

#include <deque>

#include <weft/sim.hpp>

#include "sim/congestion/notifier.hpp"
#include "sim/core/scenario.hpp"
#include "sim/stats/tally.hpp"

namespace weft::sim {

// One cache line.
struct alignas(64) PortState {
  Wire wire;
  PortId zero{};  // its switch's port 0
  Tick link_free = 0;
  Tick output_free = 0;  // the crossbar's output, and room in the queue behind it
  Tick input_free = 0;   // the crossbar's input
  Tick wake_at = never;
  std::int32_t waiting_flits = 0;
  std::int32_t turn_flits = 0;  // what the lane whose turn it is may still send
  std::uint32_t minimal_packets = 0;
  std::uint16_t waiting_lanes = 0;
  Vl turn = 0;
  bool marking = false;
};

struct alignas(32) LaneState {
  Tick input_free = 0;  // FIFO inputs only; `never` while a packet is at the front
  PacketQueue behind_front;
  Tick output_free = 0;
  std::int32_t credits = 0;
  std::uint32_t flits_sent = 0;
  PacketQueue waiting;  // for this output, oldest first
};

// The source queue is not stored: a host draws its next packet only once the one before has left, however far behind
// the clock that puts it. So memory stays bounded past saturation.
struct Host {
  Random random{0};
  Tick due = never;
  EndpointId destination{};
  double gap_scale = 0;
  std::uint32_t sent_in_window = 0;
};

// The notice that has arrived on a local link, and the one that may be on its way.
struct Notices {
  std::vector<PortReport> heard;  // by the sender's port number
  std::vector<PortReport> coming;
  Tick arrival = 0;
};

class Adapters;
class Shard;

// The state of one run. Each shard writes only the entries of its own ports and hosts.
struct World {
  World(const Scenario& shared, RunPlan own, Window measured);

  const Scenario& scenario;
  RunPlan plan;
  Window window;
  IdVector<PortId, PortState> ports;
  std::vector<LaneState> lanes;
  IdVector<EndpointId, Host> hosts;
  IdVector<EndpointId, Throttle> throttles;
  IdVector<EndpointId, Notifier> notifiers;
  IdVector<PortId, PortReport> reports;
  IdVector<PortId, Notices> notices;
  // For a sample of the destinations, the newest packet that each has had from each source.
  IdVector<EndpointId, std::vector<Tick>> newest;
  std::vector<std::unique_ptr<Shard>> shards;
  std::size_t windows_done = 0;
  Adapters* adapters = nullptr;              // of a closed workload
  std::vector<std::uint64_t> earlier_flits;  // that lanes have sent, before their own counts were last cleared

  double flits_sent(PortId port, unsigned lane) const {
    const std::size_t index = scenario.network.lane_index(port, lane);
    return static_cast<double>(lanes[index].flits_sent + (earlier_flits.empty() ? 0 : earlier_flits[index]));
  }
};

}  // namespace weft::sim
