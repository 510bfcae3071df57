// PortXmitWait counts at the victims of congestion, and hardly at its root, which sends all the time. So each port that
// waits blames the most occupied port that its routes go on to, and that one the next, until one is busy and waits for
// nothing. Without tables, only a port that waits for a host names its cause.
#include "diagnose/health.hpp"

#include <algorithm>
#include <bitset>
#include <map>

namespace weft {
namespace {

// A port waits if that takes this share of its own sending and waiting, and this share of the busiest port's.
constexpr double of_own_time = 0.1;
constexpr double of_longest_time = 0.01;
// It also has to be this share of the time over which it counted, where that is known. And it has to be this many
// ticks: the second where nothing says how much the ports have sent.
constexpr double of_all_time = 0.01;
constexpr std::uint64_t least_ticks = 10'000;
constexpr std::uint64_t least_ticks_alone = 100'000'000;
// A port that is less occupied than this share of the one that waits for it cannot be the cause.
constexpr double as_occupied = 0.7;
// A port that is this occupied, beside one that is full, is full too.
constexpr double as_full = 0.97;

using PortSet = std::bitset<no_route + 1>;

class BlameTracer {
 public:
  BlameTracer(const Fabric& fabric, const Routing* routing, const PortMap& ports, const PortReadings& readings)
      : fabric_(fabric),
        routing_(routing),
        ports_(ports),
        readings_(readings),
        group_ports_(routing == nullptr ? 0 : routing->groups.ports.size()) {
    const bool has_speeds = std::ranges::all_of(
        ports, [](const Sender& each) { return each.peer == no_id<SenderId> || each.speed.known(); });
    for (SenderId id : ports.ids()) {
      const PortCounters& own = readings[id];
      const double rate = has_speeds && ports[id].speed.known() ? gigabits_per_second(ports[id].speed) : 1;
      waited_.add(static_cast<double>(own[Counter::wait].value) * (own.tick + 1) / rate);
      occupied_.add(waited_[id] + 4 * static_cast<double>(own[Counter::data].value) / rate);
      // Bytes over Gb/s are 8 ns.
      constexpr double day = 86'400 / 8e-9;
      const bool is_brief = has_speeds && waited_[id] < of_all_time * day * own.days;
      if (is_brief && own[Counter::wait].state != Reading::State::stuck) waited_[id] = 0;
      knows_data_ |= own[Counter::data].value > 0;
    }
    longest_ = std::ranges::max(occupied_);
    for (SwitchId at : group_ports_.ids()) {
      for (const std::vector<Port>& group : routing->groups.ports[at]) {
        PortSet& set = group_ports_[at].emplace_back();
        for (Port port : group) set.set(port);
      }
    }
  }

  Congestion trace() const {
    Congestion congestion;
    IdVector<SenderId, SenderId> blamed(ports_.size(), no_id<SenderId>);
    for (SenderId id : ports_.ids()) {
      if (waits(id)) blamed[id] = cause_of(id);
    }
    std::map<SenderId, CongestionRoot> found;
    for (SenderId victim : ports_.ids()) {
      if (!waits(victim)) continue;
      if (routing_ == nullptr && leads_to_a_switch(victim)) {
        ++congestion.untraced_ports;
        continue;
      }
      std::vector<SenderId> chain{victim};
      while (blamed[chain.back()] != no_id<SenderId> && std::ranges::count(chain, blamed[chain.back()]) == 0)
        chain.push_back(blamed[chain.back()]);
      const SenderId cause = waits(chain.back()) ? chain.back() : full_host_behind(chain.back());
      CongestionRoot& root = found.try_emplace(cause, CongestionRoot{cause, waits(cause)}).first->second;
      root.victims.push_back(victim);
      root.waits += std::min(readings_[victim][Counter::wait].value, UINT64_MAX - root.waits);
      root.lost_time += waited_[victim];
    }
    for (auto& [port, root] : found) congestion.roots.push_back(std::move(root));
    std::ranges::stable_sort(congestion.roots, std::greater(), &CongestionRoot::lost_time);
    return congestion;
  }

 private:
  bool waits(SenderId id) const {
    return ports_[id].peer != no_id<SenderId> &&
           readings_[id][Counter::wait].value >= (knows_data_ ? least_ticks : least_ticks_alone) &&
           waited_[id] > of_own_time * occupied_[id] && waited_[id] > of_longest_time * longest_;
  }

  bool leads_to_a_switch(SenderId id) const { return fabric_.nodes[ports_[ports_[id].peer].node].is_switch(); }

  PortSet ways(SwitchId at, TargetId target) const {
    PortSet set = routing_->groups.empty()
                      ? PortSet()
                      : group_ports_[at][routing_->groups.numbers[routing_->groups.place(at, target)]];
    return set.set(routing_->tables.port(at, target));
  }

  // The routes to one host merge on their way, and the first link that they fill shields the rest from waiting.
  // Returns `full` itself unless every link from there to a host is as full.
  SenderId full_host_behind(SenderId full) const {
    SenderId at = full;
    for (std::size_t hops = 0; hops < fabric_.switches.size(); ++hops) {
      if (!leads_to_a_switch(at)) return at;
      at = cause_of(at);
      if (at == no_id<SenderId> || occupied_[at] < as_full * occupied_[full]) break;
    }
    return full;
  }

  // A port holds others up only if it is full or is held up itself. One that is merely busy comes after those.
  std::pair<bool, double> suspicion(SenderId id, SenderId waiter) const {
    const bool is_held_up = waits(id) && occupied_[id] >= as_occupied * occupied_[waiter];
    return {is_held_up || occupied_[id] >= as_full * longest_, occupied_[id]};
  }

  SenderId cause_of(SenderId waiter) const {
    const Sender& entry = ports_[ports_[waiter].peer];
    if (routing_ == nullptr || !leads_to_a_switch(waiter)) return no_id<SenderId>;
    const SwitchId next{raw(entry.node)};
    const ChannelId channel = ports_[waiter].channel;
    PortSet onward;
    for (EndpointId host : fabric_.hosts()) {
      for (TargetId target : fabric_.endpoints[host].targets) {
        if (channel == no_id<ChannelId> || ways(fabric_.channels[channel].from, target)[ports_[waiter].port])
          onward |= ways(next, target);
      }
    }
    SenderId cause = no_id<SenderId>;
    for (Port port : connected_ports(fabric_, next)) {
      const SenderId id = sender_at(fabric_, next, port);
      if (port == entry.port || !onward[port] || ports_[id].peer == no_id<SenderId>) continue;
      if (cause == no_id<SenderId> || suspicion(id, waiter) > suspicion(cause, waiter)) cause = id;
    }
    if (cause == no_id<SenderId>) return cause;
    return (knows_data_ ? occupied_[cause] >= as_occupied * occupied_[waiter] : waits(cause)) ? cause : no_id<SenderId>;
  }

  const Fabric& fabric_;
  const Routing* routing_;
  const PortMap& ports_;
  const PortReadings& readings_;
  IdVector<SwitchId, std::vector<PortSet>> group_ports_;
  IdVector<SenderId, double> waited_;
  IdVector<SenderId, double> occupied_;  // sending or waiting
  double longest_ = 0;
  bool knows_data_ = false;
};

}  // namespace

Congestion trace_congestion(const Fabric& fabric, const Routing* routing, const PortMap& ports,
                            const PortReadings& readings) {
  return BlameTracer(fabric, routing, ports, readings).trace();
}

}  // namespace weft
