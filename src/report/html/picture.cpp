// The data that assets/model.js reads.
#include "report/html/picture.hpp"

#include <cmath>
#include <map>

#include "diagnose/patterns.hpp"

namespace weft {
namespace {

// Whole numbers print shorter.
Json rounded(double value) {
  return value == std::round(value) ? Json(std::llround(value)) : Json(std::round(value * 100) / 100);
}

Json arrangement_json(const Layout& layout, const char* name) {
  Json json{
      {"name", name}, {"height", layout.height}, {"spacing", layout.spacing}, {"folds", !layout.cluster_names.empty()}};
  std::map<std::uint32_t, std::size_t> groups;
  for (const Layout::Place& place : layout.places) {
    const auto [group, is_new] = groups.emplace(place.cluster, groups.size());
    if (is_new) json["groups"].push_back(layout.cluster_names.empty() ? "" : layout.cluster_names[place.cluster]);
    json["places"].push_back({rounded(place.x), rounded(place.y), group->second});
  }
  return json;
}

Json arrangements_json(const Fabric& fabric, const Shape& shape, Servers servers) {
  if (shape.kind != ShapeKind::tree) return Json::array({arrangement_json(lay_out_picture(fabric, shape), "shape")});
  if (servers.empty()) servers = roles_of(fabric).compute;
  Json all = Json::array({arrangement_json(lay_out_tree(fabric, shape, servers, LeafGroups::by_unit), "unit")});
  if (!servers.empty() && servers.front().size() > 1)
    all.push_back(arrangement_json(lay_out_tree(fabric, shape, servers, LeafGroups::by_rail), "rail"));
  return all;
}

// For each host a letter for each switch that its packets cross, with a `!` in front for each 64 in the port's number.
// Null if they would outweigh the rest of the page, with the `letters` that it has already.
Json routes_json(const Fabric& fabric, const ForwardingTables& tables, std::size_t& letters) {
  constexpr std::size_t most_letters = 1'800'000;
  Json routes = Json::array();
  for (EndpointId host : fabric.hosts()) {
    const Endpoint& end = fabric.endpoints[host];
    IdVector<SwitchId, bool> is_met(fabric.switches.size());
    is_met[end.at] = true;
    std::string ports;
    for (SwitchId source : fabric.switches.ids()) {
      for (SwitchId at = source; !fabric.switches[source].hosts.empty() && !is_met[at];) {
        is_met[at] = true;
        const Port port = tables.port(at, end.targets.first);
        ports.append(port / 64U, '!').push_back(static_cast<char>('?' + port % 64));
        if (const ChannelId id = fabric.channel_at(at, port); id != no_id<ChannelId>) at = fabric.heads[id];
      }
    }
    if ((letters += ports.size()) > most_letters) return {};
    routes.push_back(std::move(ports));
  }
  return routes;
}

void add_nodes(const Fabric& fabric, Json& data) {
  std::map<std::string_view, std::size_t> names;
  for (SwitchId at : fabric.switches.ids()) ++names[fabric.node(at).name];
  Json switches = Json::array();
  for (SwitchId at : fabric.switches.ids()) {
    const Node& node = fabric.node(at);
    switches.push_back({names[node.name] > 1 ? node.name + " (" + told_apart(fabric, at) + ")" : node.name,
                        guid_text(node.guid), fabric.endpoints[fabric.switches[at].self].address.lid});
    if (!node.port_labels.empty()) switches.back().push_back(node.port_labels);
  }
  Json hosts = Json::array();
  for (EndpointId host : fabric.hosts()) {
    const Endpoint& end = fabric.endpoints[host];
    const Node& node = fabric.nodes[end.node];
    hosts.push_back(
        {node.name,
         guid_text(end.address.port_guid) + (node.guid == end.address.port_guid ? "" : ' ' + guid_text(node.guid)),
         end.address.lid, raw(end.at), end.switch_port});
  }
  data.update({{"switches", std::move(switches)}, {"hosts", std::move(hosts)}});
}

void add_cables(const Fabric& fabric, const std::vector<ChannelId>& cables, Json& data) {
  std::vector<std::string> speeds;
  Json rows = Json::array();
  for (ChannelId id : cables) {
    const Channel& channel = fabric.channels[id];
    const std::string speed = channel.speed.known() ? to_string(channel.speed) : "";
    if (std::ranges::count(speeds, speed) == 0) speeds.push_back(speed);
    rows.push_back({raw(channel.from), channel.from_port, raw(channel.to), channel.to_port,
                    std::ranges::find(speeds, speed) - speeds.begin()});
  }
  data.update({{"cables", std::move(rows)}, {"speeds", speeds}});
}

// Overlays with the same tables share their routes.
void add_overlays(const Fabric& fabric, const std::vector<ChannelId>& cables, const std::vector<Overlay>& overlays,
                  Json& data) {
  std::map<const ForwardingTables*, std::size_t> places;
  std::size_t letters = 0;
  for (const Overlay& overlay : overlays) {
    Json both_ways = Json::array();
    for (ChannelId id : cables)
      both_ways.insert(both_ways.end(),
                       {rounded(overlay.values[id]), rounded(overlay.values[fabric.channels[id].reverse])});
    Json steps = Json::array();
    for (const auto& [channel, text] : overlay.steps)
      steps.push_back({raw(fabric.channels[channel].from), raw(fabric.channels[channel].to), text});
    if (overlay.tables != nullptr && places.emplace(overlay.tables, places.size()).second)
      data["routes"].push_back(routes_json(fabric, *overlay.tables, letters));
    data["measures"].push_back({{"name", overlay.measure},
                                {"values", std::move(both_ways)},
                                {"routes", overlay.tables == nullptr ? Json() : Json(places[overlay.tables])},
                                {"stepsHeading", overlay.steps_heading},
                                {"steps", std::move(steps)}});
  }
}

}  // namespace

std::string picture_html(const Fabric& fabric, const Shape& shape, const std::vector<Overlay>& overlays,
                         Servers servers) {
  if (fabric.channels.size() > 400'000)
    return html_element("p", "The fabric has over 200,000 cables between switches, too many to draw.", "note");
  Json data{{"width", Layout::width},
            {"grid", shape.is_grid()},
            {"arrangements", arrangements_json(fabric, shape, std::move(servers))},
            {"routes", Json::array()},
            {"measures", Json::array()}};
  std::vector<ChannelId> cables = fabric.channels.ids().to_vector();
  std::erase_if(cables, [&](ChannelId id) { return fabric.channels[id].reverse < id; });
  add_nodes(fabric, data);
  add_cables(fabric, cables, data);
  add_overlays(fabric, cables, overlays, data);
  return R"(<h2>The fabric</h2><div id="picture"></div>)" + html_data("data", data);
}

}  // namespace weft
