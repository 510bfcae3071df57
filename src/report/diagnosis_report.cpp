#include "report/diagnosis_report.hpp"

#include <weft/report.hpp>
#include "fabric/descriptions.hpp"
#include "report/fault_report.hpp"
#include "report/json/csv.hpp"
#include "report/text/phrases.hpp"
#include "report/text/text_layout.hpp"

namespace weft {
namespace {

std::string plug_text(const Fabric& fabric, const Plug& plug) {
  const Node& node = fabric.nodes[plug.node];
  return fmt::format("\"{}\" port {}", node.name, port_text(node, plug.port));
}

Json cable_json(const Fabric& fabric, const Plug& from, const Plug& to) {
  Json json;
  for (const auto& [prefix, plug] : {std::pair<std::string, Plug>("", from), {"far_", to}}) {
    const Node& node = fabric.nodes[plug.node];
    json.update({{prefix + "name", node.name},
                 {prefix + "guid", guid_text(node.guid)},
                 {prefix + "port", plug.port},
                 {prefix + "label", node.label(plug.port).empty() ? Json() : Json(node.label(plug.port))}});
  }
  return json;
}

std::string_view loss_words(Loss loss) {
  return std::array{"the switch has no entry for that LID",
                    "its entry is a port with no cable",
                    "its entry leads to another endpoint",
                    "the packet comes back to this switch",
                    "its SL is dropped",
                    "there is no way on"}
      .at(static_cast<std::size_t>(loss));
}

std::uint64_t routes_over(const Crossing& crossing) {
  std::uint64_t routes = 0;
  for (const Crossing::Flows& flows : crossing.flows) routes += flows.sources.size();
  return routes;
}

std::string servers_among(const Fabric& fabric, const std::vector<EndpointId>& hosts) {
  constexpr std::size_t longest = 100;
  std::vector<std::string> names;
  names.reserve(hosts.size());
  for (EndpointId host : hosts) names.emplace_back(server_of(fabric, host));
  const std::string list = host_list(names);
  return list.size() <= longest ? list : list.substr(0, list.rfind(',', longest)) + ",...";
}

}  // namespace

std::string diagnosis_headline(const Diagnosis& diagnosis) {
  return diagnosis.has_counters ? health_headline(diagnosis.faults, *diagnosis.has_counters)
                                : difference_headline(diagnosis.faults);
}

std::string diagnosis_text(const Diagnosis& diagnosis) {
  return fmt::format("{}\n{}", diagnosis_headline(diagnosis), faults_text(diagnosis.faults));
}

std::string diagnosis_json(const Diagnosis& diagnosis) {
  Json json = counts_json(diagnosis.fabric);
  json["headline"] = diagnosis_headline(diagnosis);
  if (diagnosis.has_counters) json["has_counters"] = *diagnosis.has_counters;
  json.update({{"findings", faults_json(diagnosis.faults)}, {"warnings", diagnosis.fabric.warnings}});
  return json_text(json);
}

std::string cutover_json(const Assessment& before, const Assessment& after, const Faults& faults) {
  Json whole = Json::parse(routing_json(after));
  Json old = verdict_json(before.checked.verdict);
  old.update({{"engine", before.checked.routing.engine},
              {"permutation_bandwidth", before.permutation_bandwidth},
              {"jobs", job_speeds_json(before.jobs)}});
  whole.update({{"findings", faults_json(faults)}, {"old", std::move(old)}});
  return json_text(whole);
}

std::string diagnosis_csv(const Faults& faults) {
  const std::string text = csv_text(faults_json(faults.empty() ? Faults(1) : faults));
  return faults.empty() ? text.substr(0, text.find('\n') + 1) : text;
}

std::string paths_text(const Fabric& fabric, const std::vector<Path>& paths) {
  std::vector<std::string> blocks;
  for (const Path& path : paths) {
    Table table{{{"from", "to", "VL", "speed", "routes", "other ways"}}, 2};
    for (const Path::Hop& hop : path.hops) {
      table.rows.push_back({plug_text(fabric, hop.from), plug_text(fabric, hop.to), grouped(hop.lane),
                            hop.speed.known() ? to_string(hop.speed) : "unknown", grouped(hop.routes),
                            grouped(hop.other_ways)});
    }
    if (std::ranges::none_of(path.hops, &Path::Hop::other_ways)) {
      for (std::vector<std::string>& row : table.rows) row.pop_back();
    }
    blocks.push_back(fmt::format("From {} to {} on SL {}:\n{}{}", describe(fabric, path.source),
                                 describe(fabric, path.destination), path.sl, aligned_table(table),
                                 path.loss ? fmt::format("LOST here: {}\n", loss_words(*path.loss)) : ""));
  }
  return join(blocks, "\n");
}

std::string paths_json(const Fabric& fabric, const std::vector<Path>& paths) {
  Json json{{"paths", Json::array()}, {"warnings", fabric.warnings}};
  for (const Path& path : paths) {
    Json hops = Json::array();
    for (const Path::Hop& hop : path.hops) {
      hops.emplace_back(cable_json(fabric, hop.from, hop.to))
          .update({{"vl", hop.lane},
                   {"speed", hop.speed.known() ? Json(to_string(hop.speed)) : Json()},
                   {"load", hop.routes},
                   {"other_ways", hop.other_ways}});
    }
    json["paths"].push_back({{"source", endpoint_json(fabric, path.source)},
                             {"destination", endpoint_json(fabric, path.destination)},
                             {"sl", path.sl},
                             {"lost", path.loss ? Json(to_string(*path.loss)) : Json()},
                             {"hops", hops}});
  }
  return json_text(json);
}

std::string crossings_text(const Fabric& fabric, const std::vector<Crossing>& crossings) {
  std::string text;
  for (const Crossing& crossing : crossings) {
    std::vector<std::string> lines;
    lines.reserve(crossing.flows.size());
    for (const auto& [destination, sources] : crossing.flows)
      lines.push_back(fmt::format("to {} from {}: {}", describe(fabric, destination), counted(sources.size(), "port"),
                                  servers_among(fabric, sources)));
    const std::string heading = fmt::format("{} from {} to {}", counted(routes_over(crossing), "route"),
                                            plug_text(fabric, crossing.from), plug_text(fabric, crossing.to));
    text += lines.empty() ? '\n' + heading + '\n' : listed_lines(heading, lines, 40);
  }
  return text.substr(text.empty() ? 0 : 1);
}

std::string crossings_json(const Fabric& fabric, const std::vector<Crossing>& crossings) {
  Json json{{"crossings", Json::array()}, {"warnings", fabric.warnings}};
  for (const Crossing& crossing : crossings) {
    Json& row = json["crossings"].emplace_back(cable_json(fabric, crossing.from, crossing.to));
    row.update({{"routes", routes_over(crossing)}, {"flows", Json::array()}});
    for (const auto& [destination, sources] : crossing.flows)
      row["flows"].push_back(pairs_json(fabric, destination, sources));
  }
  return json_text(json);
}

}  // namespace weft
