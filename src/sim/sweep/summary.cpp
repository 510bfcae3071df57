#include "sim/sweep/summary.hpp"

#include <algorithm>
#include "sim/sweep/record.hpp"

namespace weft {
namespace {

struct OfSeed {
  bool is_sustained = false;
  double throughput = 0;
  double throughput_margin = 0;
  double steady = 0;
  Json ceiling{};
  double unsteady = 1;  // the next load above that was tried
};

void add_loads(const std::vector<const Json*>& points, Curve& curve) {
  std::map<double, std::vector<const Json*>> by_load;
  for (const Json* record : points) by_load[record->at("result").at("offered")].push_back(&record->at("result"));
  for (const auto& [load, results] : by_load) {
    Curve::AtLoad& at = curve.loads[load];
    std::vector<double> accepted;
    std::size_t steady = 0;
    for (const Json* result : results) {
      accepted.push_back(result->at("accepted"));
      at.latencies.push_back(result->at("latency_mean").is_null() ? 0 : result->at("latency_mean").get<double>());
      steady += result->at("state") == "steady" ? 1U : 0U;
      curve.deadlocked = curve.deadlocked || result->at("state") == "deadlocked";
    }
    std::tie(at.accepted, at.latency, at.steady) =
        std::tuple(estimate(accepted), estimate(at.latencies), 2 * steady > results.size());
    if (results.size() == 1) {
      const Json& margin = results.front()->at("latency_ci95");
      at.accepted.margin = results.front()->at("accepted_ci95");
      at.latency.margin = margin.is_null() ? at.latency.mean : margin.get<double>();
    }
    curve.at_highest_load = at.accepted.mean;
  }
}

Curve curve_of(std::vector<const Json*> points) {
  const auto is_point = [](const Json* record) { return !is_search(record->at("identity")); };
  const auto first_search = std::stable_partition(points.begin(), points.end(), is_point);
  const std::vector<const Json*> searches(first_search, points.end());
  points.erase(first_search, points.end());
  Curve curve{points.front()->at("identity").at("routing"), points.front()->at("result")};
  // A pattern such as a hot spot may fit with one seed and not with another.
  std::erase_if(points, [](const Json* record) { return record->at("result").contains("refusal"); });
  if (curve.first_result.contains("refusal")) return curve;
  add_loads(points, curve);

  std::map<std::uint64_t, OfSeed> by_seed;
  for (const Json* record : points) {
    const Json& result = record->at("result");
    OfSeed& own = by_seed[record->at("identity").at("seed")];
    const std::tuple<bool, double, double> carried(result.value("sustained", true), result.at("accepted"),
                                                   result.at("accepted_ci95"));
    auto best = std::tie(own.is_sustained, own.throughput, own.throughput_margin);
    if (carried > best) best = carried;
    own.ceiling = result.value("ceiling", Json());
    if (result.at("state") != "steady" || result.at("offered") <= own.steady) continue;
    own.steady = result.at("offered");
  }
  for (auto& [seed, own] : by_seed) {
    if (const auto next = curve.loads.upper_bound(own.steady); next != curve.loads.end()) own.unsteady = next->first;
  }
  for (const Json* record : searches) {
    const Json& result = record->at("result");
    if (result.value("saturation", Json()).is_null()) continue;
    OfSeed& own = by_seed[record->at("identity").at("seed")];
    own.steady = result.at("saturation");
    own.unsteady = result.at("saturation_below").is_null() ? own.steady : result.at("saturation_below").get<double>();
    curve.is_searched = true;
  }
  double step = 0;
  for (const auto& [seed, own] : by_seed) {
    curve.throughputs.push_back(own.throughput);
    curve.saturations.push_back(own.steady);
    if (own.ceiling.is_number())
      curve.ceiling = curve.ceiling.value_or(0) + own.ceiling.get<double>() / static_cast<double>(by_seed.size());
    step += (own.unsteady - own.steady) / static_cast<double>(by_seed.size());
  }
  curve.seeds = by_seed.size();
  curve.throughput = estimate(curve.throughputs);
  curve.saturation = estimate(curve.saturations);
  curve.saturation.margin += step;
  if (curve.seeds == 1) curve.throughput.margin = by_seed.begin()->second.throughput_margin;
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
  for (const Json& record : records) {
    if (!record.is_null()) all.push_back(&record);
  }
  // The listed points set the order.
  std::ranges::stable_partition(all, [](const Json* record) { return !is_search(record->at("identity")); });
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
    if (record.is_null() || is_search(record.at("identity"))) continue;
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
