// Loads under adaptive groups. The traffic to one host moves a hop at a time, and each switch splits what has come in
// evenly over its ways, without the one that leads back.

#include <algorithm>
#include <cmath>
#include <mutex>

#include <weft/analysis.hpp>

#include <weft/threads.hpp>

namespace weft {
namespace {

// Sums in fixed point, so that the order of the threads cannot show.
constexpr double parts_per_route = 1U << 20U;
// Packets that circle among the groups are followed this far.
constexpr std::size_t most_adaptive_hops = 64;

class Spreader {
 public:
  Spreader(const Fabric& fabric, const Routing& routing)
      : fabric_(fabric),
        routing_(routing),
        total_(fabric.channels.size()),
        arriving_(fabric.channels.size()),
        leaving_(fabric.channels.size()),
        is_due_(fabric.switches.size()) {}

  // `senders` counts the hosts of each switch.
  void send(const IdVector<SwitchId, double>& senders, TargetId target, Sl sl) {
    for (SwitchId at : senders.ids()) {
      if (senders[at] > 0) split(at, senders[at], target, sl);
    }
    const std::size_t most_hops = routing_.groups.empty() ? fabric_.switches.size() : most_adaptive_hops;
    for (std::size_t hop = 0; !due_.empty(); ++hop) {
      std::swap(arriving_, leaving_);
      const std::vector<SwitchId> reached = std::exchange(due_, {});
      for (SwitchId at : reached) is_due_[at] = false;
      for (SwitchId at : reached) {
        if (hop < most_hops) split(at, 0, target, sl);
        for (ChannelId back : fabric_.leaving(at)) arriving_[back] = 0;
      }
    }
  }

  const IdVector<ChannelId, std::uint64_t>& total() const { return total_; }

 private:
  void split(SwitchId at, double own, TargetId target, Sl sl) {
    std::array<bool, no_route + 1> is_way{};
    double ways = 0;
    each_way(fabric_, routing_, at, no_route, target, sl, [&](Port port) {
      is_way[port] = true;
      ++ways;
    });
    const auto share_from = [&](ChannelId back) {
      const double open = ways - (is_way[fabric_.exit_ports[back]] ? 1 : 0);
      return open > 0 ? arriving_[back] / open : 0;
    };
    double share = own / ways;
    for (ChannelId back : fabric_.leaving(at)) share += arriving_[back] > 0 ? share_from(back) : 0;
    for (ChannelId out : fabric_.leaving(at)) {
      const double flow = is_way[fabric_.exit_ports[out]] ? share - share_from(out) : 0;
      if (flow * parts_per_route < 0.5) continue;
      leaving_[fabric_.channels[out].reverse] = flow;
      total_[out] += static_cast<std::uint64_t>(std::llround(flow * parts_per_route));
      if (!is_due_[fabric_.heads[out]]) due_.push_back(fabric_.heads[out]);
      is_due_[fabric_.heads[out]] = true;
    }
  }

  const Fabric& fabric_;
  const Routing& routing_;
  IdVector<ChannelId, std::uint64_t> total_;
  // Of this hop and the next, each under the channel that leads back.
  IdVector<ChannelId, double> arriving_;
  IdVector<ChannelId, double> leaving_;
  IdVector<SwitchId, bool> is_due_;
  std::vector<SwitchId> due_;
};

}  // namespace

IdVector<ChannelId, double> spread_load(const Fabric& fabric, const Routing& routing,
                                        const std::vector<EndpointId>& hosts) {
  IdVector<ChannelId, std::uint64_t> total(fabric.channels.size());
  std::mutex merging;
  parallel_slices(hosts.size(), [&](std::size_t begin, std::size_t end) {
    Spreader spreader(fabric, routing);
    std::vector<IdVector<SwitchId, double>> senders(routing.sls.highest() + 1U);
    for (EndpointId destination : std::span(hosts).subspan(begin, end - begin)) {
      const TargetId target = fabric.endpoints[destination].targets.first;
      for (auto& on_one_sl : senders) on_one_sl.assign(fabric.switches.size(), 0);
      for (EndpointId source : hosts)
        senders[routing.sls.sl(source, target)][fabric.endpoints[source].at] += source == destination ? 0 : 1;
      for (std::size_t sl = 0; sl < senders.size(); ++sl) spreader.send(senders[sl], target, static_cast<Sl>(sl));
    }
    const std::scoped_lock lock(merging);
    for (ChannelId id : total.ids()) total[id] += spreader.total()[id];
  });
  IdVector<ChannelId, double> loads;
  for (std::uint64_t parts : total) loads.add(static_cast<double>(parts) / parts_per_route);
  return loads;
}

}  // namespace weft
