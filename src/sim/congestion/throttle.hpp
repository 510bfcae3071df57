#pragma once

#include <list>
#include <unordered_map>
#include <vector>

#include "sim/core/network.hpp"
#include "sim/core/parameters.hpp"

namespace weft::sim {

// AMLR's source control and InfiniBand's FECN/BECN differ only in these numbers. A congested port marks packets, their
// destination notifies their source, and that raises the flow's index into a table of gaps until a timer lowers it.
struct CongestionControl {
  bool marks_in_fabric = false;  // else only ports to hosts mark
  std::int32_t mark_from = 0;    // a backlog, in flits
  std::int32_t mark_until = 0;
  double marking = 1;
  unsigned increase = 1;
  bool from_own_rate =
      false;  // a notification slows a flow from the rate that it has had, not from what it was allowed
  bool warns_all = false;
  // For each index; empty if there is no control.
  std::vector<double> gaps;  // from one packet's start to the next, in packet times
  std::vector<Tick> timers;  // until the index falls

  bool enabled() const { return !gaps.empty(); }
};

CongestionControl amlr_control(const Model& model, const Network& network);
CongestionControl fecn_control(const Model& model, const Network& network);

// One host's slowed flows. Their packets wait aside, so they hold up no other flow.
class Throttle {
 public:
  struct Flow {
    // Packets that count as created at one time. Only a long backlog has runs of more than one.
    struct Run {
      Tick created;
      std::uint32_t count;
    };

    EndpointId destination;
    unsigned index;
    Tick timer_start;
    Tick next_send;
    std::list<Run> parked;
  };

  void slow_down(const CongestionControl& control, EndpointId destination, Tick now, Tick packet_time);
  // Down to one of `senders` equal shares. `phase` is random, so that the sources do not all resume at once.
  void limit_to_share(const CongestionControl& control, EndpointId destination, std::uint32_t senders, double phase,
                      Tick now, Tick packet_time);
  // Returns false, and keeps nothing, if the packet may go now.
  bool park(EndpointId destination, Tick created, Tick now);
  // The flow with the oldest packet that may go now; null if there is none.
  Flow* ready(Tick now);
  // When the first parked packet may go.
  Tick next_ready() const;
  void unpark(Flow& flow);
  // For a host that keeps its packets itself: when the next to there may go.
  Tick next_send(EndpointId destination) const;
  void turn_clock_back(Tick by);
  void note_sent(const CongestionControl& control, EndpointId destination, Tick now, Tick packet_time);

 private:
  // Together they bound the memory past saturation.
  static constexpr std::size_t most_flows = 256;
  static constexpr std::size_t most_runs = 256;
  static constexpr std::size_t most_recent = 256;

  Flow* find(EndpointId destination);
  // Null if the table is full.
  Flow* find_or_add(const CongestionControl& control, EndpointId destination, Tick now);
  double recent_gap(EndpointId destination, Tick now) const;

  std::unordered_map<EndpointId, Flow> flows_;
  std::vector<Flow*> waiting_;  // those with parked packets
  std::size_t runs_ = 0;
  std::vector<std::pair<EndpointId, Tick>> recent_;  // the last packets sent, in a ring
  std::size_t sent_ = 0;
};

std::span<const Parameter> fecn_parameters();

}  // namespace weft::sim
