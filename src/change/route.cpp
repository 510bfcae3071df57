#include "change/change.hpp"

#include <fmt/core.h>

#include <array>

#include "formats/fabric/site_files.hpp"
#include "topology/recognise/readings.hpp"

namespace weft {

std::vector<std::string> engine_names() {
  std::vector<std::string> names = names_of(engines());
  names.insert(names.begin(), "auto");
  return names;
}

std::span<const Setting<RouteRequest>> route_settings() {
  using Text = std::string_view;
  static constexpr auto settings = std::to_array<Setting<RouteRequest>>({
      {"vls", "N", "the most virtual lanes to use (default 4)",
       [](RouteRequest& to, Text key, Text text) {
         to.options.vls = static_cast<unsigned>(whole_number(key, text, 1, data_vl_count));
       }},
      {"sls", "N", "the most service levels that a named engine may use (default 16); auto needs 1",
       [](RouteRequest& to, Text key, Text text) {
         to.options.sls = static_cast<unsigned>(whole_number(key, text, 1, sl_count));
       }},
      {"seed", "S", "seeds the engine's random choices (default 1)",
       [](RouteRequest& to, Text key, Text text) { to.options.seed = whole_number(key, text, 0, UINT64_MAX); }},
      {"effort", "X", "scales the work that is spent on balance, from 0.01 to 10000 (default 1)",
       [](RouteRequest& to, Text key, Text text) { to.options.effort = real_number(key, text, 0.01, 10'000); }},
      {"tree", "bfs|dfs", "the search that numbers the switches for updown (default bfs)",
       [](RouteRequest& to, Text key, Text text) {
         to.options.tree = static_cast<TreeSearch>(one_of(key, text, {"bfs", "dfs"}));
       }},
      {"shape", "FILE", "states groups or coordinates, where the cabling is ambiguous",
       [](RouteRequest& to, Text, Text text) { to.shape_file = text; }},
      {"balance", "collectives|all-pairs", "the traffic to balance for, when none is known (default collectives)",
       [](RouteRequest& to, Text key, Text text) {
         to.traffic.for_collectives = one_of(key, text, {"collectives", "all-pairs"}) == 0;
       }},
      {"servers", "REGEX", "the compute servers are the adapters whose description matches",
       [](RouteRequest& to, Text, Text text) { to.traffic.servers.pattern = text; }},
      {"order", "FILE", "lists the compute servers in the scheduler's order, as names or Slurm host lists",
       [](RouteRequest& to, Text, Text text) { to.traffic.order_file = text; }},
      {"flows", "FILE", "known traffic: a source, a destination and perhaps a weight on each line",
       [](RouteRequest& to, Text, Text text) { to.traffic.flows_file = text; }},
      {"jobs", "FILE", "running jobs: a Slurm host list and perhaps a pattern on each line",
       [](RouteRequest& to, Text, Text text) { to.traffic.jobs_file = text; }},
  });
  return settings;
}

Shape shape_of(const Fabric& fabric, const std::string& shape_file) {
  if (shape_file.empty()) return recognise(fabric);
  LineReader reader = LineReader::open(shape_file);
  const StatedPlaces stated = read_shape_file(reader, fabric);
  IdVector<SwitchId, std::uint32_t> groups;
  IdVector<SwitchId, Coordinates> coordinates;
  for (const std::vector<std::uint32_t>& place : stated.places) {
    groups.add(place.front());
    std::copy(place.begin(), place.end(), coordinates[coordinates.add({})].begin());
  }
  return stated.are_groups ? dragonfly_with(fabric, groups) : grid_with(fabric, coordinates, stated.width);
}

EngineOptions options_for(const Fabric& fabric, const RouteRequest& request) {
  EngineOptions options = request.options;
  options.vls = vls_between_switches(fabric, options.vls);
  if (!request.shape_file.empty()) options.shape = shape_of(fabric, request.shape_file);
  return options;
}

RouteRequest with_readings(RouteRequest request) {
  // A program's own engine may pass its options on with another fabric.
  if (!request.options.readings && !request.own_engine) request.options.readings = std::make_shared<Readings>();
  return request;
}

Chosen route_afresh(const Fabric& fabric, const RouteRequest& request) {
  if (request.own_engine) return {request.own_engine->route(fabric, options_for(fabric, request))};
  one_of("engine", request.engine, engine_names());
  EngineOptions options = options_for(fabric, with_readings(request));
  if (request.traffic.for_collectives && options.demand.servers.empty())
    options.demand.servers = roles_of(fabric, request.traffic.servers).compute;
  if (request.engine != "auto") return {find_named(engines(), "engine", request.engine).route(fabric, options)};
  if (!options.shape) options.shape = options.readings->best(fabric);
  Chosen chosen = route_automatically(fabric, options);
  if (options.demand.is_known())
    chosen.reason += fmt::format("; routed for {} and {}", counted(options.demand.flows.size(), "flow"),
                                 counted(options.demand.jobs.size(), "job"));
  return chosen;
}

CheckedRouting route_and_check(const Fabric& fabric, const RouteRequest& request) {
  if (!request.drain.empty()) return around_drain(fabric, request, nullptr, route_and_check);
  std::vector<std::string> warnings;
  Chosen chosen = route_afresh(fabric, with_files_read(fabric, request, warnings));
  Verdict verdict = check(fabric, chosen.routing);
  return {std::move(chosen.routing), std::move(verdict), std::move(chosen.reason), std::move(warnings)};
}

CheckedRouting with_adaptive_groups(const Fabric& fabric, CheckedRouting checked) {
  if (!checked.verdict.fit_to_install()) throw Refusal("the routing is not safe, so no adaptive groups can be");
  checked.routing.groups = adaptive_groups_for(fabric, checked.routing);
  if (checked.routing.groups.empty())
    checked.warnings.emplace_back("no entry has a second way that keeps the proof, so there are no adaptive groups");
  checked.verdict = check(fabric, checked.routing);
  return checked;
}

}  // namespace weft
