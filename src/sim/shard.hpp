#pragma once

// The event loop, for one part of the network.
//
// There is one event per packet and hop, and one for its credit. Whatever is certain once a packet has crossed a switch
// is computed at that moment: the queue behind the crossbar is only the time at which its link is next free. A packet
// that cannot cross waits on a list of its output lane, and an output is looked at only when a credit or a busy time
// that such a packet needs comes up.

#include <deque>

#include "sim/notifier.hpp"
#include "sim/outbox.hpp"
#include "sim/point.hpp"
#include "sim/pool.hpp"
#include "sim/scenario.hpp"
#include "sim/tally.hpp"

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
  std::uint64_t drawn = 0;
  std::uint64_t received = 0;
  std::uint32_t sent_in_window = 0;
};

// The notice that has arrived on a local link, and the one that may be on its way.
struct Notices {
  std::vector<PortReport> heard;  // by the sender's port number
  std::vector<PortReport> coming;
  Tick arrival = 0;
};

class Shard;

// The state of one run. Each shard writes only the entries of its own ports and hosts.
struct World {
  World(const Scenario& shared, const RunPlan& own, Window measured);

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
};

class Shard {
 public:
  Shard(World& world, ShardId id);

  // Takes the other shards' mail, and runs for at most the look-ahead.
  void run_until(Tick end);

  const Tally& tally() const { return tally_; }
  const std::vector<std::pair<unsigned, Point::Hop>>& trace() const { return trace_; }
  EndpointId traced_destination() const { return traced_destination_; }
  const Pool<PacketId, Packet>& packets() const { return packets_; }
  std::int32_t flits_of(const Packet& packet) const { return packet.is(Packet::notification) ? 1 : packet_flits_; }
  // Every packet and credit that is on a wire or waits for a time, and not in a lane's queue.
  void each_under_way(const std::function<void(const Packet&)>& packet,
                      const std::function<void(LaneRef, std::int32_t)>& credit) const;

 private:
  friend class Senses;

  enum class EventId : std::uint32_t {};
  struct Event {
    EventId next;
    std::uint32_t subject;
  };
  // A credit's subject is its lane, plus this if it is for a single flit.
  static constexpr std::uint32_t one_flit = 1U << 31U;
  struct CreditLetter {
    Tick arrival;
    std::uint32_t subject;
  };

  // One tick of the timing wheel. Its lists are handled in this order, so packets that have waited go first.
  struct Slot {
    EventId credits = no_id<EventId>;
    EventId outputs = no_id<EventId>;
    PacketId fronts = no_id<PacketId>;
    PacketId arrivals = no_id<PacketId>;
    PacketId deliveries = no_id<PacketId>;
    EventId hosts = no_id<EventId>;
  };

  Slot& slot(Tick time) { return wheel_[time & wheel_mask_]; }
  LaneState& lane_of(PortId port, unsigned lane) { return lanes_[std::size_t{raw(port)} * lane_count_ + lane]; }
  void schedule(PacketId& list, PacketId id) { packets_[id].next = std::exchange(list, id); }
  void schedule(EventId& list, std::uint32_t subject) {
    const EventId id = events_.take();
    events_[id] = {std::exchange(list, id), subject};
  }
  void wake(EventId Slot::*list, PortId id, Tick time) {
    PortState& port = ports_[raw(id)];
    if (time >= port.wake_at) return;
    port.wake_at = std::min(time, now_ + wheel_mask_);
    schedule(slot(port.wake_at).*list, raw(id));
  }
  Tick link_time(const Wire& wire, bool notification) const {
    return notification ? std::max<Tick>(ticks_per_cycle, wire.packet_time / static_cast<Tick>(packet_flits_))
                        : wire.packet_time;
  }

  // switching.cpp
  void warm_cache();
  void take_mail();
  void run_tick();
  void take_credit(std::uint32_t subject);
  void arrive(PacketId id);
  LaneRef route(Packet& packet);
  void request_output(PacketId id);
  void append(PacketQueue& queue, PacketId id);
  void serve(PortId id);
  PacketId take_waiting(PortState& port, LaneState& lane, Tick& retry);
  void forward(PacketId id, LaneRef out);
  void release_input(const Packet& packet, Tick gone);
  void eject(PacketId id, Tick arrival);

  // hosts.cpp
  void start_hosts();
  void draw_packet(EndpointId id, Host& host);
  void take_packet(EndpointId id, Host& host);
  // Whether the host has received what its next packet depends on.
  bool may_take(const Host& host) const {
    const std::uint64_t batch = world_.plan.traffic->batch;
    return batch == 0 || (host.drawn - 1) / batch <= host.received / batch;
  }
  // A closed workload has no source queue to wait in.
  Tick creation_time(const Host& host) const { return world_.plan.traffic->packets_each == 0 ? host.due : now_; }
  void run_host(PortId id);
  void run_throttled_host(PortId id);
  bool inject(PortId id, EndpointId destination, Tick created, bool notification);
  void deliver(PacketId id);

  // congestion.cpp
  std::int32_t flits_in(const PortState& port, Tick time) const;
  std::int32_t queued_flits(const PortState& port) const;
  std::int32_t backlog(PortId id) const;
  PortReport update_report(PortId id);
  void survey();
  void send_notice(PortId id, const std::vector<PortReport>& reports);
  void mark_if_congested(Packet& packet, LaneRef out);

  // observing.cpp
  void observe_hop(Packet& packet, LaneRef out);
  void observe_order(const Packet& packet);

  World& world_;
  const Scenario& scenario_;
  const Network& network_;
  ShardId id_;
  // Copies of what every hop reads.
  PortState* ports_;
  LaneState* lanes_;
  unsigned lane_count_;
  std::int32_t packet_flits_;
  bool fifo_inputs_;
  bool observed_;  // some hops need more than forwarding
  Tick wheel_mask_;

  Tick now_ = 0;
  Tick next_survey_ = never;
  std::uint64_t injected_before_ = 0;
  std::vector<Slot> wheel_;
  Pool<PacketId, Packet> packets_;
  Pool<EventId, Event> events_;
  Random random_;
  Tally tally_;
  std::vector<std::pair<unsigned, Point::Hop>> trace_;
  EndpointId traced_destination_ = no_id<EndpointId>;
  std::vector<PortReport> survey_scratch_;
  std::string traced_reason_;
  Outbox<Packet> packet_mail_;
  Outbox<CreditLetter> credit_mail_;
};

}  // namespace weft::sim
