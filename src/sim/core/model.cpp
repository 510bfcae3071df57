#include <weft/model.hpp>

#include <algorithm>
#include <cmath>

#include <weft/text.hpp>

namespace weft::sim {

double BySize::at(double bytes) const {
  if (points.empty()) return 0;
  if (bytes >= points.back().first) return points.back().second;
  const auto above = std::ranges::upper_bound(points, bytes, {}, &std::pair<double, double>::first);
  if (above == points.begin()) return above->second;
  const auto below = above - 1;
  return std::lerp(below->second, above->second, (bytes - below->first) / (above->first - below->first));
}

std::uint64_t Model::flits_for(std::uint64_t bytes) const {
  const std::uint64_t payload = std::max(1U, payload_bytes());
  const std::uint64_t full = (std::max<std::uint64_t>(bytes, 1) - 1) / payload;
  const std::uint64_t last = (bytes - full * payload + header_bytes + flit_bytes - 1) / flit_bytes;
  return full * flits() + (packet_flits != 0 ? packet_flits : std::max<std::uint64_t>(last, 1));
}

Model preset_model(std::string_view name, ShapeKind shape) {
  Model model;
  if (one_of("model", name, {"ib", "booksim"}) == 0) return model;
  const bool grouped = shape == ShapeKind::dragonfly || shape == ShapeKind::dragonfly_plus;
  model.packet_flits = 1;
  model.header_bytes = 0;
  model.link_speeds = false;
  model.link_latency = {grouped ? 10.0 : 1.0};
  model.global_latency = {100};
  model.injection_latency = {2};
  model.ejection_latency = {1};
  model.switch_latency = {2};
  model.credit_delay = {2};
  model.allocation_delay = {0.5};
  model.virtual_output_queues = false;
  model.buffer_flits = grouped ? 256 : 64;
  model.buffer_per_lane = true;
  model.output_queue = 4096;
  model.self_traffic = model.spread_injection = model.coin_for_ties = model.two_choices = true;
  model.overhead = model.host_latency = {{{0, 0}}};
  model.message_gap = {};
  model.eager_bytes = 1e15;
  model.queue_pairs = 1;
  model.scale_up_gbps = 0;
  return model;
}

}  // namespace weft::sim
