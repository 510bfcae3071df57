#include <weft/jobs.hpp>
#include <weft/sim.hpp>

namespace weft {

std::vector<double> simulate_pair_tests(const SavedRouting& source, const std::vector<PairTest>& plan,
                                        const Progress& progress) {
  const auto experiment = prepare_experiment(source.fabric, {.tables = source.routing, .allow_unproven = true});
  std::vector<double> gigabits;
  while (gigabits.size() < plan.size()) {
    Workload round{.loads = {1}, .warmup = 10'000, .cycles = 20'000, .counts_ports = true, .finds_ceiling = false};
    for (std::size_t i = gigabits.size(); i < plan.size() && plan[i].round == plan[gigabits.size()].round; ++i)
      round.flows.push_back({plan[i].source, plan[i].target});
    const sim::Point point = run_workload(*experiment, round).points.front();
    const auto sent_by = [&](EndpointId host) {
      return static_cast<double>(point.ports.at(source.fabric.sockets.size() + raw(host)).sent);
    };
    double mean = 0;
    for (const Flow& flow : round.flows) mean += sent_by(flow.source) / static_cast<double>(round.flows.size());
    for (const Flow& flow : round.flows)
      gigabits.push_back(payload_gigabits(*experiment, point) * sent_by(flow.source) / mean);
    if (progress) progress(gigabits.size(), plan.size());
  }
  return gigabits;
}

}  // namespace weft
