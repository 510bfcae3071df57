#include "change/change.hpp"

#include "formats/fabric/site_files.hpp"

namespace weft {

ServerRules server_rules(const TrafficRequest& request) {
  ServerRules rules = request.servers;
  if (request.order_file.empty()) return rules;
  LineReader reader = LineReader::open(request.order_file);
  rules.order = read_server_order(reader);
  return rules;
}

Demand for_flows(const Fabric& fabric, Demand demand) {
  double total = 0;
  for (const Flow& flow : demand.flows) total += flow.weight;
  if (total > 0) demand.all_pairs = total / 4 / fabric.host_count / fabric.host_count;
  return demand;
}

RouteRequest with_files_read(const Fabric& fabric, RouteRequest request, std::vector<std::string>& warnings) {
  TrafficRequest& traffic = request.traffic;
  Demand& demand = request.options.demand;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const InputError& error) {
      if (!traffic.lenient) throw;
      warnings.push_back(std::string(error.what()) + "; routing without it");
    }
  };
  ServerRules rules;
  attempt([&] {
    ServerRules stated = server_rules(traffic);
    // Rules that select nothing are a mistake even where a repair would not need them.
    if (!stated.pattern.empty() || !stated.order.empty() || !stated.compute_guids.empty()) roles_of(fabric, stated);
    rules = std::move(stated);
  });
  attempt([&] {
    if (traffic.flows_file.empty()) return;
    LineReader reader = LineReader::open(traffic.flows_file);
    demand.flows = read_flows(reader, fabric, traffic.lenient ? &warnings : nullptr);
    if (demand.flows.empty() && !traffic.lenient) warnings.push_back(reader.name() + ": it lists no flow");
    demand = for_flows(fabric, std::move(demand));
  });
  attempt([&] {
    if (traffic.jobs_file.empty() && traffic.jobs.empty()) return;
    LineReader reader =
        traffic.jobs.empty() ? LineReader::open(traffic.jobs_file) : LineReader::from_text("jobs", traffic.jobs);
    demand.jobs = read_jobs(reader, fabric, rules.pattern, warnings);
  });
  traffic = {.for_collectives = traffic.for_collectives, .servers = std::move(rules)};
  return request;
}

}  // namespace weft
