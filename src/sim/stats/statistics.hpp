#pragma once

#include <vector>

#include "sim/core/shard.hpp"
#include "sim/core/world.hpp"

namespace weft::sim {

class PortCounter {
 public:
  // A prime, so that the samples do not keep step with the packets.
  static constexpr Tick period = 61;

  explicit PortCounter(const World& world) : world_(world), waited_(world.ports.size()) {}

  // Takes the state at `now` for that of the `elapsed` ticks before.
  void sample(Tick now, Tick elapsed);
  std::vector<Point::PortCount> counts() const;

 private:
  const World& world_;
  IdVector<PortId, std::uint64_t> waited_;
};

// Call these two at the end of the window: the use of each link, and what each host has sent.
void measure_links(const Scenario& scenario, double cycles, const std::function<double(PortId, unsigned lane)>& flits,
                   Point& point);
void measure_sources(const World& world, Point& point);

struct LinkTotals {
  double flits = 0;
  double held = 0;  // the cycles for which it held messages back
};
// The load of a closed workload, and the links that cost it most, from the totals of each port.
void measure_closed(const Scenario& scenario, const RunPlan& plan, double cycles, std::span<const LinkTotals> totals,
                    Point& point);

// Flits per cycle, if every sender filled its link.
double senders_capacity(const World& world);
// Whether so few packets have arrived that no drain can make the run steady.
bool falls_short(const World& world, const Tally& tally, double tolerance);
// Latencies and counts. `point.drained` must be set.
void summarise_packets(const World& world, const Tally& tally, Point& point);
// Those, the loads and the state. `point.drained` and `point.deadlock` must be set.
void summarise(const World& world, const Tally& tally, Point& point);

void collect_trace(const World& world, Point& point);
void observe_hop(ShardState& shard, Packet& packet, LaneRef out);
void observe_class(ShardState& shard, const Packet& packet, Tick arrival);

// Working out the demand takes time for each pair of hosts.
inline constexpr std::size_t most_hosts_with_demand = 20'000;

// The offered load that fills the first link, worked out from the routes and not from a run. Of an adaptive routing or
// a program's own policy it counts only the links to hosts. Nothing if the fabric is too large or the workload closed.
std::optional<double> bottleneck_load(const Scenario& scenario, const Pattern& traffic);

// `work` is how many times a channel may be looked at. Nothing if that is too few for one pass, or as above.
std::optional<Ceiling> ceiling_of(const Scenario& scenario, const Pattern& traffic, double work);

}  // namespace weft::sim
