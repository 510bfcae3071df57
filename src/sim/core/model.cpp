#include <weft/model.hpp>

#include <weft/text.hpp>

namespace weft::sim {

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
  return model;
}

}  // namespace weft::sim
