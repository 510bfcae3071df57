#include "fabric/names.hpp"
#include "report/json/json_parts.hpp"
#include "report/text/phrases.hpp"
#include "report/text/routing_report.hpp"

namespace weft {
namespace {

Json lost_routes_json(const Fabric& fabric, const std::vector<LostRoute>& examples) {
  Json routes = Json::array();
  for (const LostRoute& lost : examples) {
    Json path = Json::array();
    for (SwitchId at : lost.path) path.push_back(switch_json(fabric, at));
    routes.push_back({{"cause", to_string(lost.cause)},
                      {"source", endpoint_json(fabric, lost.source)},
                      {"destination", endpoint_json(fabric, fabric.owner[lost.target])},
                      {"lid", fabric.lid(lost.target)},
                      {"path", path},
                      {"port", lost.port}});
  }
  return routes;
}

}  // namespace

std::string routing_json(const Assessment& assessment) {
  const Fabric& fabric = assessment.fabric;
  const CheckedRouting& checked = assessment.checked;
  const WorstLoop loop = worst_loop(checked.verdict);
  Json json{{"engine", checked.routing.engine}, {"reason", checked.reason}};
  json.update(counts_json(fabric));
  json.update(verdict_json(checked.verdict));
  json["passes"] = assessment.passes();
  json["permutation_bandwidth"] = assessment.permutation_bandwidth;
  json["jobs"] = job_speeds_json(assessment.jobs);
  json["lfts_alone_safe"] = assessment.lfts_alone_safe;
  json["lfts_alone_unicast_safe"] = assessment.lfts_alone_unicast_safe;
  if (const std::optional<Deviation>& deviation = assessment.deviation) {
    json.update({{"entries", deviation->entries},
                 {"entries_differing", deviation->entries_differing},
                 {"sls_differing", deviation->sls_differing},
                 {"sl2vl_differs", deviation->lanes_differ}});
  }
  json["adaptive_entries"] = adaptive_entries(checked.routing.groups);
  json["cut_off"] = endpoints_json(fabric, hosts_apart(fabric));
  json["loop"] = loop_json(fabric, loop.steps);
  json["loop_breaks"] = loop.steps.empty() ? Json() : Json(loop.verdict);
  json["lost_routes"] = lost_routes_json(fabric, checked.verdict.reach.examples);
  if (checked.change) {
    json.update(change_json(*checked.change));
    json["transition_safe"] = checked.change->tables_known ? Json(checked.verdict.transition_safe()) : Json();
    json["transition_assumptions"] = checked.verdict.transition_knowledge.texts(Certainty::assumed);
    json["transition_loop"] = cycle_json(fabric, checked.verdict.transition_loop);
  }
  if (assessment.job) {
    json["job"] = job_json(*assessment.job);
    const ChannelId bottleneck = assessment.job->bottleneck;
    json["job"]["bottleneck"] = bottleneck == no_id<ChannelId> ? Json() : channel_json(fabric, bottleneck);
    Json& links = json["job"]["shared_links"] = Json::array();
    for (const auto& [channel, flows] : assessment.job->shared)
      links.emplace_back(channel_json(fabric, channel))["flows"] = flows;
    Json& lost = json["job"]["lost"] = Json::array();
    for (const auto& [source, destination] : assessment.job->lost)
      lost.push_back({{"source", endpoint_json(fabric, source)}, {"destination", endpoint_json(fabric, destination)}});
  }
  json["warnings"] = all_warnings(fabric, checked);
  return json_text(json);
}

}  // namespace weft
