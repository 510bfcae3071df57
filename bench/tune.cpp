// Gives each policy the same search for its defaults: as many trials, on the same networks, under the same traffic.
// Usage: tune [TRIALS [ROUTING [KEY=VALUE...]]]

#include <fmt/format.h>

#include <cmath>
#include <map>

#include <weft/sim.hpp>
#include <weft/threads.hpp>

#include "sim/core/parameters.hpp"

namespace weft {
namespace {

// The studies use none of these.
constexpr std::array networks{"dragonfly:a=6,h=3,p=3", "dragonfly:a=4,h=2,p=2", "dragonfly:a=3,h=1,p=4"};
constexpr std::array<std::pair<const char*, double>, 4> cases{
    {{"uniform", 1}, {"hotspot", 0.5}, {"adv+1", 1}, {"permutation", 1}}};

using Values = std::map<std::string, double>;

std::string text_of(const Values& values) {
  std::vector<std::string> words;
  for (const auto& [key, value] : values) words.push_back(fmt::format("{}={:.3g}", key, value));
  return join(words, " ");
}

// The geometric mean of the accepted loads. Uniform traffic is the usual kind, and counts as much as the rest together.
double score_of(const std::string& routing, const Values& values) {
  std::array<double, networks.size() * cases.size()> accepted{};
  parallel_for(accepted.size(), [&](std::size_t i) {
    ExperimentPlan plan;
    for (const auto& [key, value] : values) plan.changes.push_back({key, fmt::format("{:.3g}", value), "tune"});
    Fabric fabric = open_source(networks.at(i / cases.size()), routing, plan);
    const auto [traffic, load] = cases.at(i % cases.size());
    const Workload workload{
        .traffic = traffic, .loads = {load}, .warmup = 120'000, .cycles = 60'000, .finds_ceiling = false};
    // More than is offered comes from a backlog, and does not last.
    accepted.at(i) = std::min(load, run_workload(*prepare_experiment(std::move(fabric), plan), workload).throughput());
  });
  double sum = 0;
  for (std::size_t i = 0; i < accepted.size(); ++i) sum += (i % cases.size() == 0 ? 3 : 1) * std::log(accepted.at(i));
  const double score = std::exp(sum / (6 * networks.size()));
  fmt::print("{:.4f}  {:.3f}  {}\n", score, fmt::join(accepted, " "), text_of(values));
  std::fflush(stdout);
  return score;
}

// Each trial scales two of the best values so far, by up to 3 either way.
void tune(const std::string& routing, unsigned trials, const Values& given) {
  const std::string prefix = routing.ends_with("+fecn") ? "fecn_" : routing == "amlr" ? "amlr_" : "ugal_";
  Values best;
  for (const auto& [key, text] : sim::parameter_values({}, {})) {
    if (key.starts_with(prefix) && text != "0" && key != "fecn_limit")
      best[key] = given.contains(key) ? given.at(key) : std::stod(text);
  }
  double highest = score_of(routing, best);
  Random random(1);
  for (unsigned trial = 0; trial < trials; ++trial) {
    Values values = best;
    for (int change = 0; change < 2; ++change) {
      auto& [key, value] = *std::next(values.begin(), random.below(values.size()));
      const sim::Parameter& parameter = find_named(sim::parameters(), "parameter", key);
      value = std::clamp(value * std::pow(3, 2 * random.unit() - 1), parameter.lowest, parameter.highest);
      if (std::holds_alternative<unsigned sim::Model::*>(parameter.member)) value = std::round(value);
    }
    if (const double score = score_of(routing, values); score > highest)
      std::tie(highest, best) = std::pair(score, values);
  }
  fmt::print("{}: {:.4f} with {}\n", routing, highest, text_of(best));
}

}  // namespace
}  // namespace weft

int main(int count, char** words) try {
  weft::Values given;
  for (int i = 3; i < count; ++i) {
    const weft::Assignment each = weft::parse_assignment(words[i], "tune");
    given[each.key] = std::stod(each.value);
  }
  for (const std::string& routing :
       count > 2 ? std::vector<std::string>{words[2]} : std::vector<std::string>{"minimal+fecn", "ugal-l", "amlr"})
    weft::tune(routing, count > 1 ? static_cast<unsigned>(std::stoul(words[1])) : 24, given);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
