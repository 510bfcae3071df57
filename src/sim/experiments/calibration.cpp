// Fits the hosts to a ping-pong and to a stream of messages.
//
// One way of a ping-pong takes the fabric's time, the host latency and two overheads. A stream adds to that, for each
// further message, the overhead or the adapter's time, whichever is longer. So each size's two figures give its two
// parameters, and the largest messages give the adapter's rate.

#include <fmt/format.h>

#include "formats/osu.hpp"
#include "sim/core/parameters.hpp"
#include "sim/experiments/experiment.hpp"
#include "sim/schedule/collectives.hpp"

namespace weft {
namespace {

using sim::BySize;

// Of two hosts on one switch.
double nanoseconds_for(const char* traffic, std::uint64_t bytes, const sim::Model& hosts, LinkSpeed speed) {
  const auto experiment = prepare_experiment(build_fabric(generate("dragonfly:a=1,h=0,p=2,speed=" + to_string(speed))),
                                             {.tune = [&](sim::Model& model, const Fabric&) { model = hosts; }});
  const Workload workload{
      .traffic = traffic, .message_bytes = std::max<std::uint64_t>(bytes, 1), .is_flow_level = true};
  return run_workload(*experiment, workload).points.front().completion.value() *
         experiment->scenario.network.cycle_nanoseconds;
}

LinkSpeed slowest_that_carries(double gigabits) {
  LinkSpeed speed;
  for (const char* name : {"4xQDR", "4xFDR", "4xEDR", "4xHDR", "4xNDR", "4xXDR"}) {
    speed = parse_link_speed(name).value();
    if (gigabits_per_second(speed) >= 0.98 * gigabits) return speed;
  }
  throw InputError(
      fmt::format("the bandwidth of {:.0f} Gb/s is more than one link carries: measure one adapter", gigabits));
}

// Leaves out each point that its neighbours give to within `slack` at its size.
BySize thinned(const BySize& curve, const std::function<double(double bytes)>& slack) {
  BySize kept = curve;
  for (std::size_t i = kept.points.size(); i-- > 0 && kept.points.size() > 1;) {
    BySize fewer = kept;
    fewer.points.erase(fewer.points.begin() + static_cast<std::ptrdiff_t>(i));
    if (std::ranges::all_of(curve.points, [&](const auto& point) {
          return std::abs(fewer.at(point.first) - point.second) <= slack(point.first);
        }))
      kept = std::move(fewer);
  }
  return kept;
}

}  // namespace

Calibration calibrate(const std::string& latency_file, const std::string& bandwidth_file) {
  constexpr double precision = 0.03;
  constexpr double clearly_slower = 1.12;
  const auto read = [](const std::string& file, OsuTest test) {
    LineReader reader = LineReader::open(file);
    return read_osu(reader, test);
  };
  const auto latencies = read(latency_file, OsuTest::latency);
  auto bandwidths = read(bandwidth_file, OsuTest::bandwidth);
  bandwidths.erase(0);
  BySize one_way;
  for (const auto& [bytes, microseconds] : latencies) one_way.points.emplace_back(bytes, 1000 * microseconds);

  sim::Model model;
  double gigabits = 0;
  for (const auto& [bytes, rate] : bandwidths)
    gigabits = std::max(gigabits, 8e-3 * rate * static_cast<double>(model.flits_for(bytes) * model.flit_bytes) /
                                      static_cast<double>(bytes));
  if (bandwidths.rbegin()->first < 1U << 16U || latencies.rbegin()->first < 1U << 16U)
    throw InputError("the adapter's rate shows only in large messages: measure up to 65,536 bytes or more");
  const LinkSpeed speed = slowest_that_carries(gigabits);
  model.adapter_gbps = std::round(gigabits * 10) / 10;
  model.overhead = model.host_latency = {};
  const sim::Model bare = model;
  const auto hosts_part = [&](std::uint64_t bytes) {
    return std::max(0.0, one_way.at(static_cast<double>(bytes)) - nanoseconds_for("ping-pong", bytes, bare, speed) / 2);
  };

  BySize overhead;
  const double gap = model.message_gap.value;
  for (const auto& [bytes, rate] : bandwidths) {
    const auto size = static_cast<double>(bytes);
    const double window = sim::stream_window * size * 1000 / rate;
    const double interval = (window - one_way.at(size) - one_way.at(0)) / (sim::stream_window - 1);
    const double on_the_wire = 8.0 * static_cast<double>(model.flits_for(bytes) * model.flit_bytes) / gigabits + gap;
    // Where the adapter sets the pace, the stream does not show the overhead.
    const double hidden = overhead.points.empty() ? 0 : std::min(overhead.points.back().second, on_the_wire);
    const double own = interval > clearly_slower * on_the_wire ? interval - gap : hidden;
    overhead.points.emplace_back(size, std::floor(std::clamp(own, 0.0, hosts_part(bytes) / 2)));
  }
  model.overhead = thinned(overhead, [&](double bytes) { return precision * overhead.at(bytes); });
  BySize rest;
  for (const auto& [bytes, microseconds] : latencies)
    rest.points.emplace_back(
        bytes, std::round(std::max(0.0, hosts_part(bytes) - 2 * model.overhead.at(static_cast<double>(bytes)))));
  model.host_latency = thinned(rest, [&](double bytes) { return precision * one_way.at(bytes); });

  std::map<std::uint64_t, Calibration::Size> sizes;
  for (const auto& [bytes, measured] : latencies)
    sizes[bytes].latency = {measured, nanoseconds_for("ping-pong", bytes, model, speed) / 2000};
  for (const auto& [bytes, measured] : bandwidths)
    sizes[bytes].bandwidth = {measured, 1000.0 * sim::stream_window * static_cast<double>(bytes) /
                                            nanoseconds_for("stream", bytes, model, speed)};
  Calibration calibration{
      fmt::format("base = ib\ndefault_speed = {}\nadapter_gbps = {}\noverhead = {}\nhost_latency = {}\n",
                  to_string(speed), model.adapter_gbps, sim::value_text(model.overhead),
                  sim::value_text(model.host_latency)),
      speed};
  for (const auto& [bytes, size] : sizes) calibration.sizes.push_back({bytes, size.latency, size.bandwidth});
  return calibration;
}

}  // namespace weft
