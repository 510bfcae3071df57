#pragma once

#include <deque>
#include <vector>

#include "sim/network.hpp"

namespace weft::sim {

// AMLR's source control and InfiniBand's FECN/BECN differ only in these numbers. A congested port marks packets, their
// destination notifies their source, and that raises the flow's index into a table of gaps until a timer lowers it.
struct CongestionControl {
  bool marks_in_fabric = false;  // else only ports to hosts mark
  std::int32_t mark_from = 0;    // a backlog, in flits
  std::int32_t mark_until = 0;
  double marking = 1;
  unsigned increase = 1;
  Tick timer = 0;
  std::vector<double> gaps;  // from one packet's start to the next, in packet times; empty if there is no control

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
    std::deque<Run> parked;
  };

  void slow_down(const CongestionControl& control, EndpointId destination, Tick now);
  // Returns false, and keeps nothing, if the packet may go now.
  bool park(EndpointId destination, Tick created, Tick now);
  // The flow with the oldest packet that may go now; null if there is none.
  Flow* ready(Tick now);
  // When the first parked packet may go.
  Tick next_ready() const;
  void unpark(Flow& flow);
  void note_sent(const CongestionControl& control, EndpointId destination, Tick now, Tick packet_time);

  // These wait for the link and go first.
  std::vector<EndpointId> to_notify;

 private:
  // Together they bound the memory past saturation.
  static constexpr std::size_t most_flows = 128;
  static constexpr std::size_t most_runs = 256;

  Flow* find(EndpointId destination);

  std::vector<Flow> flows_;
  std::size_t runs_ = 0;
};

}  // namespace weft::sim
