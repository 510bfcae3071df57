#include "sweep/summary.hpp"

#include <algorithm>

namespace weft {
namespace {

Curve curve_of(const std::vector<const Json*>& records) {
  Curve curve{records.front()->at("identity").at("routing"), records.front()->at("result")};
  if (curve.first_result.contains("refusal")) return curve;
  struct Samples {
    std::vector<double> accepted;
    std::vector<double> latency;
    std::size_t steady = 0;
    const Json* last = nullptr;
  };
  std::map<double, Samples> by_load;
  std::map<std::uint64_t, std::pair<double, double>> by_seed;
  for (const Json* record : records) {
    const Json& result = record->at("result");
    const double load = result.at("offered");
    const bool steady = result.at("state") == "steady";
    Samples& samples = by_load[load];
    samples.accepted.push_back(result.at("accepted"));
    samples.latency.push_back(result.at("latency_mean"));
    samples.steady += steady ? 1 : 0;
    samples.last = &result;
    auto& [throughput, saturation] = by_seed[record->at("identity").at("seed")];
    throughput = std::max(throughput, samples.accepted.back());
    saturation = std::max(saturation, steady ? load : 0);
    curve.deadlocked = curve.deadlocked || result.at("state") == "deadlocked";
  }
  for (const auto& [load, samples] : by_load) {
    Curve::AtLoad& at = curve.loads[load] = {estimate(samples.accepted), estimate(samples.latency),
                                             2 * samples.steady > samples.accepted.size()};
    if (samples.accepted.size() == 1) {
      at.accepted.margin = samples.last->at("accepted_ci95");
      at.latency.margin = samples.last->at("latency_ci95");
    }
    curve.at_highest_load = at.accepted.mean;
  }
  std::vector<double> throughputs;
  std::vector<double> saturations;
  for (const auto& [seed, best] : by_seed) {
    throughputs.push_back(best.first);
    saturations.push_back(best.second);
  }
  curve.seeds = by_seed.size();
  curve.throughput = estimate(throughputs);
  curve.saturation = estimate(saturations);
  return curve;
}

// In the order of first appearance.
std::vector<std::vector<const Json*>> grouped_by(const std::vector<const Json*>& records,
                                                 const std::vector<const char*>& keys) {
  std::vector<std::vector<const Json*>> groups;
  std::map<std::string, std::size_t> numbers;
  for (const Json* record : records) {
    std::string key;
    for (const char* name : keys) key += record->at("identity").at(name).dump();
    const auto [entry, is_new] = numbers.emplace(key, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(record);
  }
  return groups;
}

}  // namespace

double Curve::last_steady_load() const {
  double highest = 0;
  for (const auto& [load, at] : loads) highest = at.steady ? load : highest;
  return highest;
}

const Curve* Panel::find(const std::string& routing) const {
  const auto found = std::find_if(curves.begin(), curves.end(),
                                  [&](const Curve& curve) { return curve.routing == routing && !curve.loads.empty(); });
  return found == curves.end() ? nullptr : &*found;
}

std::vector<Panel> summarise_study(const std::vector<Json>& records) {
  std::vector<const Json*> all;
  all.reserve(records.size());
  for (const Json& record : records) all.push_back(&record);
  std::vector<Panel> panels;
  for (const auto& members : grouped_by(all, {"part", "fabric", "variant", "traffic"})) {
    const Json& identity = members.front()->at("identity");
    Panel& panel = panels.emplace_back(
        Panel{identity.at("part"), identity.at("fabric"), identity.at("variant"), identity.at("traffic"), {}});
    for (const auto& of_routing : grouped_by(members, {"routing"})) panel.curves.push_back(curve_of(of_routing));
  }
  return panels;
}

Json flat_rows(const std::vector<Json>& records) {
  Json rows = Json::array();
  for (const Json& record : records) {
    Json row;
    for (const char* key : {"part", "fabric", "variant", "routing", "traffic", "load", "seed"})
      row[key] = record.at("identity").at(key);
    row.update(record.at("result"));
    row["build"] = record.at("identity").at("build");
    row.update(record.at("identity").at("parameters"));
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace weft
