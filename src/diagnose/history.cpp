#include "diagnose/health.hpp"

#include "formats/text/dump_time.hpp"

namespace weft {
namespace {

// A fault that comes back within this time is the same one, and one that has not is listed as fixed.
constexpr std::chrono::days memory(7);
// Twice the rate.
constexpr double clearly_more_harm = 3;

}  // namespace

// One for each end, since the cable may have lost the other by the next dump.
std::vector<History::Key> History::keys_of(const Fault& fault) {
  std::vector<Key> keys;
  for (const Spot* spot : {&fault.near, &fault.far}) {
    if (spot->guid != 0 && spot->port != 0) keys.emplace_back(fault.kind, spot->guid, spot->port, "");
  }
  if (keys.empty())
    keys.emplace_back(fault.kind, fault.near.guid, 0, fault.subject + '\n' + fault.near.name + '\n' + fault.far.name);
  return keys;
}

void History::follow(DumpTime time, Diagnosis& diagnosis) {
  const std::int64_t seconds = time.time_since_epoch().count();
  std::map<Key, std::size_t> numbers;
  for (std::size_t i = 0; i < tracks_.size(); ++i) {
    for (const Key& key : keys_of(tracks_[i].fault)) numbers.emplace(key, i);
  }
  std::map<std::size_t, FaultTrend> seen;
  for (Fault& fault : diagnosis.faults) {
    const std::vector<Key> keys = keys_of(fault);
    const auto known = std::ranges::find_if(keys, [&](const Key& key) { return numbers.contains(key); });
    const std::size_t number = known == keys.end() ? tracks_.size() : numbers[*known];
    if (known == keys.end()) {
      seen[number] = FaultTrend::added;
      tracks_.push_back({fault, time, time});
      for (const Key& key : keys) numbers.emplace(key, number);
    }
    Track& track = tracks_[number];
    // The worst of a cable's faults of one kind comes first, and speaks for them all.
    if (!seen.contains(number)) {
      const bool is_comparable = fault.per_day.has_value() == track.fault.per_day.has_value();
      seen[number] =
          is_comparable && fault.harm > track.fault.harm + clearly_more_harm ? FaultTrend::worse : FaultTrend::same;
      std::tie(track.fault, track.last_seen) = std::pair(fault, time);
    }
    if (std::exchange(track.last_rated, time) != time && fault.per_day) {
      track.rates.emplace_back(seconds, *fault.per_day);
      fault.rates = track.rates;
    }
    std::tie(fault.trend, fault.first_seen, fault.last_seen) =
        std::tuple(seen[number], day_text(track.first_seen), day_text(time));
  }
  for (std::size_t i = 0; i < tracks_.size(); ++i) {
    const Track& track = tracks_[i];
    if (seen.contains(i) || track.fault.harm <= least_harm(FaultKind::minor)) continue;
    Fault& fault = diagnosis.fixed.emplace_back(track.fault);
    std::tie(fault.trend, fault.first_seen, fault.last_seen) =
        std::tuple(FaultTrend::fixed, day_text(track.first_seen), day_text(track.last_seen));
  }
  moments_.push_back(
      {seconds, diagnosis.faults.size(),
       static_cast<std::size_t>(std::ranges::count(diagnosis.faults, FaultTrend::added, &Fault::trend))});
  std::tie(diagnosis.history, diagnosis.dumps) = std::pair(moments_, moments_.size());
  std::ranges::stable_sort(diagnosis.fixed, std::greater(), &Fault::last_seen);
  std::erase_if(tracks_, [&](const Track& track) { return time - track.last_seen >= memory; });
}

}  // namespace weft
