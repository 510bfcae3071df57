#include "sim/throttle.hpp"

#include <algorithm>

namespace weft::sim {
namespace {

std::int32_t share_of_buffer(const Network& network, double share) {
  return static_cast<std::int32_t>(share * network.port_flits());
}

Tick packet_times(const Network& network, double count) { return network.ticks({count * network.packet_flits}); }

void run_timer(const CongestionControl& control, Throttle::Flow& flow, Tick now) {
  const Tick expiries = (now - flow.timer_start) / control.timer;
  flow.index -= std::min(flow.index, expiries);
  flow.timer_start += expiries * control.timer;
}

}  // namespace

CongestionControl amlr_control(const Model& model, const Network& network) {
  CongestionControl control;
  control.mark_from = share_of_buffer(network, model.amlr_mark);
  control.mark_until = control.mark_from / 2;
  control.timer = packet_times(network, model.amlr_recovery);
  // Slow enough that every host together cannot fill one link.
  control.gaps = {1};
  while (control.gaps.back() < 2.0 * static_cast<double>(network.hosts.size()))
    control.gaps.push_back(control.gaps.back() * model.amlr_slowdown);
  return control;
}

CongestionControl fecn_control(const Model& model, const Network& network) {
  CongestionControl control;
  control.marks_in_fabric = true;
  control.mark_from = control.mark_until = share_of_buffer(network, model.fecn_threshold);
  control.marking = model.fecn_marking;
  control.increase = model.fecn_increase;
  control.timer = packet_times(network, model.fecn_timer);
  for (unsigned index = 0; index <= model.fecn_limit; ++index) control.gaps.push_back(1 + index * model.fecn_step);
  return control;
}

Throttle::Flow* Throttle::find(EndpointId destination) {
  const auto found =
      std::find_if(flows_.begin(), flows_.end(), [&](const Flow& flow) { return flow.destination == destination; });
  return found == flows_.end() ? nullptr : &*found;
}

void Throttle::slow_down(const CongestionControl& control, EndpointId destination, Tick now) {
  std::erase_if(flows_, [&](Flow& flow) {
    run_timer(control, flow, now);
    return flow.index == 0 && flow.parked.empty();
  });
  Flow* flow = find(destination);
  if (flow == nullptr && flows_.size() == most_flows) return;
  if (flow == nullptr) flow = &flows_.emplace_back(Flow{destination, 0, now, now, {}});
  flow->index = std::min(flow->index + control.increase, static_cast<unsigned>(control.gaps.size() - 1));
}

bool Throttle::park(EndpointId destination, Tick created, Tick now) {
  Flow* flow = find(destination);
  if (flow == nullptr || (flow->parked.empty() && flow->next_send <= now)) return false;
  if (runs_ >= most_runs && flow->parked.size() > 1) {
    ++flow->parked.back().count;
  } else {
    flow->parked.push_back({created, 1});
    ++runs_;
  }
  return true;
}

Throttle::Flow* Throttle::ready(Tick now) {
  Flow* oldest = nullptr;
  for (Flow& flow : flows_) {
    if (flow.parked.empty() || flow.next_send > now) continue;
    if (oldest == nullptr || flow.parked.front().created < oldest->parked.front().created) oldest = &flow;
  }
  return oldest;
}

Tick Throttle::next_ready() const {
  Tick first = never;
  for (const Flow& flow : flows_) first = flow.parked.empty() ? first : std::min(first, flow.next_send);
  return first;
}

void Throttle::unpark(Flow& flow) {
  if (--flow.parked.front().count > 0) return;
  flow.parked.pop_front();
  --runs_;
}

void Throttle::note_sent(const CongestionControl& control, EndpointId destination, Tick now, Tick packet_time) {
  Flow* flow = find(destination);
  if (flow == nullptr) return;
  run_timer(control, *flow, now);
  flow->next_send = now + static_cast<Tick>(std::min(1e9, control.gaps[flow->index] * packet_time));
}

}  // namespace weft::sim
