#include <fmt/format.h>

#include "fabric/names.hpp"
#include "report/details.hpp"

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

Json paths_json(const Fabric& fabric, const std::vector<Path>& paths) {
  Json json{{"paths", Json::array()}};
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
  return json;
}

Json crossings_json(const Fabric& fabric, const std::array<Crossing, 2>& crossings) {
  Json json{{"crossings", Json::array()}};
  for (const Crossing& crossing : crossings) {
    Json& row = json["crossings"].emplace_back(cable_json(fabric, crossing.from, crossing.to));
    row.update({{"routes", routes_over(crossing)}, {"flows", Json::array()}});
    for (const auto& [destination, sources] : crossing.flows)
      row["flows"].push_back(pairs_json(fabric, destination, sources));
  }
  return json;
}

}  // namespace

Document document_of(const Fabric& fabric, const std::vector<Path>& paths) {
  const auto lost =
      static_cast<std::size_t>(std::ranges::count_if(paths, [](const Path& path) { return path.loss.has_value(); }));
  Document document{
      lost == 0 ? "EVERY PATH ARRIVES" : fmt::format("{} of {} LOST", lost, counted(paths.size(), "path")),
      lost == 0 ? Mood::good : Mood::bad, lost == 0, fabric.warnings};
  for (const Path& path : paths) {
    Section table{.heading = fmt::format("From {} to {} on SL {}", describe(fabric, path.source),
                                         describe(fabric, path.destination), path.sl),
                  .columns = {"from", "to", "VL", "speed", "routes"},
                  .text_columns = 2};
    const bool adapts = std::ranges::any_of(path.hops, &Path::Hop::other_ways);
    if (adapts) table.columns.emplace_back("other ways");
    for (const Path::Hop& hop : path.hops) {
      table.add({plug_text(fabric, hop.from), plug_text(fabric, hop.to), grouped(hop.lane),
                 hop.speed.known() ? to_string(hop.speed) : "unknown", grouped(hop.routes)});
      if (adapts) table.rows.back().cells.push_back(grouped(hop.other_ways));
    }
    if (path.loss) table.add({fmt::format("LOST here: {}", loss_words(*path.loss))}).mood = Mood::bad;
    document.add(std::move(table));
  }
  return with_details(std::move(document), [&] { return paths_json(fabric, paths); });
}

Document document_of(const Fabric& fabric, const std::array<Crossing, 2>& crossings) {
  Document document{
      .headline = "The cable carries " + counted(routes_over(crossings[0]) + routes_over(crossings[1]), "route"),
      .warnings = fabric.warnings};
  for (const Crossing& crossing : crossings) {
    Section& list = document.sections.emplace_back(
        Section{fmt::format("{} from {} to {}", counted(routes_over(crossing), "route"),
                            plug_text(fabric, crossing.from), plug_text(fabric, crossing.to)),
                {"routes"},
                Section::Form::list,
                "",
                40});
    for (const auto& [destination, sources] : crossing.flows)
      list.add({fmt::format("to {} from {}: {}", describe(fabric, destination), counted(sources.size(), "port"),
                            servers_among(fabric, sources))});
  }
  return with_details(std::move(document), [&] { return crossings_json(fabric, crossings); });
}

}  // namespace weft
