#include "sim/congestion/throttle.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace weft::sim {
namespace {

std::int32_t share_of_buffer(const Network& network, double share) {
  return static_cast<std::int32_t>(std::min(1e8, share * network.port_flits()));
}

Tick packet_times(const Network& network, double count) { return network.ticks({count * network.packet_flits}); }

Tick after(Tick now, double ticks) { return now + static_cast<Tick>(std::min(1e9, ticks)); }

unsigned index_of_gap(const CongestionControl& control, double gap) {
  return static_cast<unsigned>(std::lower_bound(control.gaps.begin(), control.gaps.end() - 1, gap) -
                               control.gaps.begin());
}

void run_timer(const CongestionControl& control, Throttle::Flow& flow, Tick now) {
  for (; flow.index > 0 && now - flow.timer_start >= control.timers[flow.index]; --flow.index)
    flow.timer_start += control.timers[flow.index];
  if (flow.index == 0) flow.timer_start = now;
}

}  // namespace

CongestionControl amlr_control(const Model& model, const Network& network) {
  CongestionControl control;
  const auto inputs = std::count_if(network.wires.begin(), network.wires.end(), [](const Wire& wire) {
    return wire.kind != PortKind::unused && wire.kind != PortKind::of_host;
  });
  control.mark_from = share_of_buffer(
      network, model.amlr_mark * static_cast<double>(inputs) / static_cast<double>(network.port_zero.size()));
  control.mark_until = control.mark_from / 2;
  control.from_own_rate = control.warns_all = true;
  // Under uniform traffic a queue to a host passes the mark now and then by chance. A flow that is never held below an
  // equal share among all hosts loses little by that. At a real hot spot the pauses after each warning do the rest.
  control.gaps = {1};
  const double longest = model.amlr_slowest * static_cast<double>(network.hosts.size());
  while (control.gaps.back() < longest)
    control.gaps.push_back(std::min(longest, control.gaps.back() * model.amlr_slowdown));
  // A flow hears of congestion only through its own packets, so a slow one must also recover slowly.
  const Tick answer_time = 2 * network.transit + 2 * static_cast<Tick>(control.mark_from);
  for (double gap : control.gaps)
    control.timers.push_back(packet_times(network, model.amlr_recovery * gap) + answer_time);
  return control;
}

CongestionControl fecn_control(const Model& model, const Network& network) {
  CongestionControl control;
  control.marks_in_fabric = true;
  // A hot spot may fill only one lane of each input, which is less of the buffer the more lanes there are.
  control.mark_from = control.mark_until =
      share_of_buffer(network, model.fecn_threshold * std::min(1.0, 3.0 / network.lanes));
  control.marking = model.fecn_marking;
  control.increase = model.fecn_increase;
  // When all hosts send to one, each may send once in as many packet times as there are hosts. Two flows on one link
  // need a gap of 2. A table that rises by a constant factor serves both. On a small fabric it ends a little below
  // the number of hosts, so that chance marks never hold a flow of uniform traffic below its share; at a hot spot the
  // queue adds the rest. On a large one that queue would not fit into a switch, so it ends well above.
  const auto hosts = static_cast<double>(network.hosts.size());
  const double for_size = std::clamp(hosts / 600, 1.0, 1.8);
  const double round_trip = 2.0 * network.transit / packet_times(network, 1);
  const double longest = std::max(1.0, model.fecn_slowest * for_size * hosts) + round_trip;
  for (unsigned index = 0; index <= model.fecn_limit; ++index)
    control.gaps.push_back(model.fecn_step > 0 ? 1 + index * model.fecn_step
                                               : std::pow(longest, 1.0 * index / model.fecn_limit));
  const double timer = model.fecn_timer > 0 ? model.fecn_timer : model.fecn_recovery * longest / model.fecn_limit;
  control.timers.assign(model.fecn_limit + 1, std::max<Tick>(1, packet_times(network, timer)));
  return control;
}

Throttle::Flow* Throttle::find(EndpointId destination) {
  const auto found = flows_.find(destination);
  return found == flows_.end() ? nullptr : &found->second;
}

double Throttle::recent_gap(EndpointId destination, Tick now) const {
  Tick oldest = now;
  unsigned packets = 0;
  for (const auto& [to, time] : recent_) {
    oldest = std::min(oldest, time);
    packets += to == destination ? 1U : 0U;
  }
  return 1.0 * (now - oldest) / std::max(1U, packets);
}

Throttle::Flow* Throttle::find_or_add(const CongestionControl& control, EndpointId destination, Tick now) {
  if (Flow* flow = find(destination)) {
    run_timer(control, *flow, now);
    return flow;
  }
  if (flows_.size() == most_flows) {
    for (auto& [to, flow] : flows_) run_timer(control, flow, now);
    std::erase_if(flows_, [](const auto& each) { return each.second.index == 0 && each.second.parked.empty(); });
  }
  return flows_.size() == most_flows ? nullptr : &(flows_[destination] = {destination, 0, now, now, {}});
}

void Throttle::slow_down(const CongestionControl& control, EndpointId destination, Tick now, Tick packet_time) {
  Flow* flow = find_or_add(control, destination, now);
  if (flow == nullptr) return;
  if (control.from_own_rate)
    flow->index = std::max(flow->index, index_of_gap(control, recent_gap(destination, now) / packet_time));
  flow->index = std::min(flow->index + control.increase, static_cast<unsigned>(control.gaps.size() - 1));
  // The new gap already holds for the next packet.
  if (!control.from_own_rate)
    flow->next_send = std::max(flow->next_send, after(now, control.gaps[flow->index] * packet_time));
}

void Throttle::limit_to_share(const CongestionControl& control, EndpointId destination, std::uint32_t senders,
                              double phase, Tick now, Tick packet_time) {
  Flow* flow = find_or_add(control, destination, now);
  if (flow == nullptr) return;
  flow->index = std::max(flow->index, index_of_gap(control, senders));
  flow->timer_start = now;
  flow->next_send = after(now, (0.25 + phase) * control.gaps[flow->index] * packet_time);
}

bool Throttle::park(EndpointId destination, Tick created, Tick now) {
  Flow* flow = find(destination);
  if (flow == nullptr || (flow->parked.empty() && flow->next_send <= now)) return false;
  if (runs_ >= most_runs && flow->parked.size() > 1) {
    ++flow->parked.back().count;
  } else {
    if (flow->parked.empty()) waiting_.push_back(flow);
    flow->parked.push_back({created, 1});
    ++runs_;
  }
  return true;
}

Throttle::Flow* Throttle::ready(Tick now) {
  Flow* oldest = nullptr;
  for (Flow* flow : waiting_) {
    if (flow->next_send <= now && (oldest == nullptr || flow->parked.front().created < oldest->parked.front().created))
      oldest = flow;
  }
  return oldest;
}

Tick Throttle::next_ready() const {
  Tick first = never;
  for (const Flow* flow : waiting_) first = std::min(first, flow->next_send);
  return first;
}

Tick Throttle::next_send(EndpointId destination) const {
  const auto found = flows_.find(destination);
  return found == flows_.end() ? 0 : found->second.next_send;
}

void Throttle::turn_clock_back(Tick by) {
  for (auto& [to, flow] : flows_) {
    turn_back(flow.timer_start, by);
    turn_back(flow.next_send, by);
  }
  for (auto& [to, time] : recent_) turn_back(time, by);
}

void Throttle::unpark(Flow& flow) {
  if (--flow.parked.front().count > 0) return;
  flow.parked.pop_front();
  --runs_;
  if (flow.parked.empty()) std::erase(waiting_, &flow);
}

void Throttle::note_sent(const CongestionControl& control, EndpointId destination, Tick now, Tick packet_time) {
  Flow* flow = find(destination);
  if (control.from_own_rate) {
    if (recent_.size() < most_recent) recent_.emplace_back();
    recent_[sent_++ % most_recent] = {destination, now};
  }
  if (flow == nullptr) return;
  run_timer(control, *flow, now);
  flow->next_send = after(now, control.gaps[flow->index] * packet_time);
  if (flow->index == 0 && flow->parked.empty()) flows_.erase(destination);
}

std::span<const Parameter> fecn_parameters() {
  static constexpr auto own = std::to_array<Parameter>({
      {"fecn_threshold", &Model::fecn_threshold, 0, 64,
       "a root of congestion marks packets from this backlog on, in buffers, or in sets of three lanes if that is "
       "less"},
      {"fecn_marking", &Model::fecn_marking, 0, 1, "the share of packets that it then marks"},
      {"fecn_increase", &Model::fecn_increase, 1, 255, "what a BECN adds to its flow's index"},
      {"fecn_limit", &Model::fecn_limit, 1, 4095, "the highest index"},
      {"fecn_slowest", &Model::fecn_slowest, 0.01, 64,
       "a flow's gap at that index, in packet times for each host; a large fabric gets up to 1.8 times that"},
      {"fecn_recovery", &Model::fecn_recovery, 0.01, 1000,
       "the index falls from there to 0 within this many of those gaps"},
      {"fecn_step", &Model::fecn_step, 0, 64,
       "if above 0, the table is linear, with this many packet times of pause for each unit of the index"},
      {"fecn_timer", &Model::fecn_timer, 0, longest_time, "if above 0, the packet times until the index falls by one"},
  });
  return own;
}

}  // namespace weft::sim
