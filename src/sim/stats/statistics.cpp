#include "sim/stats/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "support/estimate.hpp"

namespace weft::sim {
namespace {

double ratio(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

double percentile(const Sample& sample, double share) {
  double left = share * static_cast<double>(sample.packets());
  for (std::size_t bucket = 0; bucket < sample.histogram.size(); ++bucket) {
    left -= static_cast<double>(sample.histogram[bucket]);
    if (left <= 0) return middle_of_bucket(bucket) / ticks_per_cycle;
  }
  return 0;
}

double load_of(const World& world, std::uint64_t packets, double ticks) {
  return static_cast<double>(packets) * world.scenario.network.packet_flits * ticks_per_cycle /
         (ticks * senders_capacity(world));
}

// Batches are long, so their means are nearly independent although single packets are not.
struct Batches {
  std::array<double, batch_count> accepted{};
  std::array<double, batch_count> latency{};
  std::array<double, batch_count> worst{};
};

Batches batches_of(const World& world, const Tally& tally) {
  constexpr std::size_t bins_each = bin_count / batch_count;
  const double capacity = load_of(world, 1, 1.0 * world.window.length / batch_count);
  Batches batches;
  for (std::size_t i = 0; i < batch_count; ++i) {
    Bin all;
    for (const Bin& bin : std::span(tally.bins).subspan(i * bins_each, bins_each)) all.merge(bin);
    batches.accepted.at(i) = capacity * static_cast<double>(all.packets);
    batches.latency.at(i) = ratio(all.latency, all.packets) / ticks_per_cycle;
    batches.worst.at(i) = all.worst;
  }
  return batches;
}

// Where links are nearly full, only a large sample that has kept up with its sources rules out a small overload.
bool hides_overload(const World& world, const Tally& tally, const Point& point) {
  const auto created = static_cast<double>(tally.created_in_window);
  const double left_behind = created - static_cast<double>(tally.packets_that(Tally::arrived));
  return point.peak_use > 0.9 && (left_behind > 0.01 * created || (world.scenario.kind.adaptive && created < 10'000));
}

// What the busiest link is offered, as a share of its rate. It is exact where the routes and the demand are known.
double pressure_on_links(const World& world, const Point& point) {
  const double measured = std::max(point.peak_use, point.peak_host_use);
  // With every link half idle there is no doubt, which spares large networks the work.
  if (measured < 0.5) return measured;
  double highest = 0;
  for (const Pattern* traffic : {world.plan.traffic, world.plan.then}) {
    if (traffic == nullptr) continue;
    const std::optional<double> limit = bottleneck_load(world.scenario, *traffic);
    highest = std::max(highest, limit ? world.plan.load / *limit : std::min(1.0, measured / 0.9));
  }
  return highest;
}

double margin_of_batches(std::span<const double> bins, std::size_t count) {
  const std::size_t each = bins.size() / count;
  std::vector<double> means;
  means.reserve(count);
  for (std::size_t i = 0; i < count; ++i) means.push_back(estimate(bins.subspan(i * each, each)).mean);
  return estimate(means).margin;
}

// A queue at a utilisation u forgets its state in about 1 / (1 - u)^2 packet times, which is 4 times its squared mean
// wait. A run that is not many times as long can look calm and be far off, and no test on its own batches shows it.
void set_latency_interval(const World& world, const Tally& tally, double pressure, Point& point) {
  constexpr double least_memories = 20;
  // Runs with a low mean also have a low variance, so a wide interval must be wider still.
  constexpr double skew = 8;
  std::vector<double> bins;
  for (const Bin& bin : tally.bins) {
    if (bin.packets > 0) bins.push_back(ratio(bin.latency, bin.packets) / ticks_per_cycle);
  }
  if (bins.size() < batch_count) return;
  const double margin = std::max(
      {margin_of_batches(bins, batch_count), margin_of_batches(bins, batch_count / 2), correlated_margin(bins)});
  point.latency_margin = std::min(point.latency_mean, margin * (1 + skew * margin / point.latency_mean));
  const Network& network = world.scenario.network;
  const double packet_cycles = network.packet_flits / point.sender_rate;
  const double mean_wait =
      std::max(0.0, point.latency_p99 - 1.0 * network.transit / ticks_per_cycle) / std::log(100) / packet_cycles;
  const double memory = std::max(4 * mean_wait * mean_wait, std::pow(1 - pressure, -2)) * packet_cycles;
  point.has_latency_interval = point.state == State::steady && world.plan.then == nullptr &&
                               world.plan.outage == nullptr && bins.size() == bin_count &&
                               static_cast<double>(point.cycles) >= least_memories * memory;
}

// The trend of the worst latency shows a single overloaded link, which the mean may hide.
State judge(const World& world, const Tally& tally, const Batches& batches, const Point& point) {
  const Trend mean = trend(batches.latency);
  const Trend worst = trend(batches.worst);
  const bool queues_are_long = batches.worst.back() > 4.0 * world.scenario.network.transit;
  const bool grows = (mean.significance > 6 && mean.rise > 0.3) || (worst.significance > 8 && worst.rise > 0.4);
  const bool short_of_load = falls_short(world, tally, 0.01);
  if (queues_are_long && (grows || (short_of_load && mean.significance > 3) || falls_short(world, tally, 0.05)))
    return State::saturated;
  const bool drifts = std::abs(mean.significance) > 4 && std::abs(mean.rise) > 0.05;
  const bool is_too_short = point.packets < 10 * batch_count || hides_overload(world, tally, point);
  return !point.drained || short_of_load || drifts || is_too_short ? State::unsettled : State::steady;
}

}  // namespace

bool falls_short(const World& world, const Tally& tally, double tolerance) {
  const double offered = world.plan.load / load_of(world, 1, world.window.length);
  return static_cast<double>(tally.packets_that(Tally::arrived)) < offered * (1 - tolerance) - 4 * std::sqrt(offered);
}

void summarise_packets(const World& world, const Tally& tally, Point& point) {
  const Sample sample = tally.sample_that(point.drained ? Tally::created : Tally::arrived);
  point.packets = sample.packets();
  point.latency_mean = ratio(sample.latency, point.packets) / ticks_per_cycle;
  point.latency_p50 = percentile(sample, 0.5);
  point.latency_p99 = percentile(sample, 0.99);
  point.routers_mean = ratio(sample.routers, point.packets);
  for (std::size_t level = 0; level < sample.by_level.size(); ++level)
    point.level_shares.at(level) = ratio(sample.by_level.at(level), point.packets);
  point.marked = ratio(tally.marked, tally.packets_that(Tally::arrived));
  if (tally.order_checked > 0) point.out_of_order = ratio(tally.out_of_order, tally.order_checked);
  point.injected = tally.injected;
  point.delivered = tally.ejected - tally.dropped;
  point.dropped = tally.dropped;
  const auto packet_flits = static_cast<std::uint64_t>(world.scenario.network.packet_flits);
  for (const Sample& each : tally.samples) point.flit_hops += each.routers * packet_flits;
  const Sample arrived = tally.sample_that(Tally::arrived);
  point.notification_overhead =
      ratio(tally.notification_flits, tally.notification_flits + (arrived.routers - arrived.packets()) * packet_flits);
}

void summarise(const World& world, const Tally& tally, Point& point) {
  summarise_packets(world, tally, point);
  const Batches batches = batches_of(world, tally);
  const Estimate accepted = estimate(batches.accepted);
  point.offered = world.plan.load;
  point.accepted = accepted.mean;
  point.accepted_margin = accepted.margin;
  point.state = judge(world, tally, batches, point);
  const double pressure = point.state == State::saturated ? 1 : pressure_on_links(world, point);
  if (pressure > 1 + 1e-9) point.state = State::saturated;
  if (pressure > 1 - 1e-9 && point.state == State::steady) point.state = State::unsettled;
  set_latency_interval(world, tally, pressure, point);
  for (std::size_t i = 0; i < tally.classes.size(); ++i) {
    const Bin& own = tally.classes[i];
    point.classes.push_back({world.plan.traffic->classes[i], load_of(world, own.packets, world.window.length),
                             ratio(own.latency, own.packets) / ticks_per_cycle});
  }
  const double width = 1.0 * world.window.length / bin_count;
  const double one_packet = load_of(world, 1, width);
  for (const Bin& bin : tally.bins) {
    point.series.push_back({(world.window.start + width * static_cast<double>(point.series.size())) / ticks_per_cycle,
                            one_packet * static_cast<double>(bin.packets),
                            ratio(bin.latency, bin.packets) / ticks_per_cycle, ratio(bin.detoured, bin.packets)});
  }
  if (!point.deadlock.empty()) point.state = State::deadlocked;
}

}  // namespace weft::sim
