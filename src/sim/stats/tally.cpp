#include "sim/stats/tally.hpp"

#include <algorithm>

namespace weft::sim {

double middle_of_bucket(std::size_t bucket) {
  const std::size_t shift = std::max<std::size_t>(bucket >> 7U, 1) - 1;
  return static_cast<double>((bucket - (shift << 7U)) << shift) + static_cast<double>((1ULL << shift) - 1) / 2;
}

void Sample::merge(const Sample& other) {
  for (std::size_t level = 0; level < by_level.size(); ++level) by_level[level] += other.by_level[level];
  latency += other.latency;
  routers += other.routers;
  histogram.resize(std::max(histogram.size(), other.histogram.size()));
  for (std::size_t bucket = 0; bucket < other.histogram.size(); ++bucket) histogram[bucket] += other.histogram[bucket];
}

void Bin::merge(const Bin& other) {
  packets += other.packets;
  latency += other.latency;
  detoured += other.detoured;
  worst = std::max(worst, other.worst);
}

Sample Tally::sample_that(InWindow what) const {
  Sample sample = samples[what];
  sample.merge(samples[created | arrived]);
  return sample;
}

void Tally::start_window() {
  Tally fresh{
      .injected = injected, .ejected = ejected, .dropped = dropped, .classes = std::vector<Bin>(classes.size())};
  for (const Sample& sample : samples) fresh.samples[0].routers += sample.routers;
  *this = std::move(fresh);
}

void Tally::merge(const Tally& other) {
  for (std::size_t i = 0; i < samples.size(); ++i) samples[i].merge(other.samples[i]);
  for (std::size_t i = 0; i < bins.size(); ++i) bins[i].merge(other.bins[i]);
  for (auto count :
       {&Tally::created_in_window, &Tally::hosts_behind, &Tally::injected, &Tally::ejected, &Tally::notification_flits,
        &Tally::marked, &Tally::order_checked, &Tally::out_of_order, &Tally::dropped}) {
    this->*count += other.*count;
  }
  classes.resize(std::max(classes.size(), other.classes.size()));
  for (std::size_t i = 0; i < other.classes.size(); ++i) classes[i].merge(other.classes[i]);
}

}  // namespace weft::sim
