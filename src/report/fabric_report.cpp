#include "report/fabric_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "fabric/descriptions.hpp"
#include "report/json/json_parts.hpp"
#include "report/text/phrases.hpp"

namespace weft {
namespace {

std::string gap_text(const Fabric& fabric, const Shape& shape, const Gap& gap) {
  const auto group_name = [&](std::uint32_t group) {
    const auto first = std::find(shape.group.begin(), shape.group.end(), group) - shape.group.begin();
    return fmt::format("group {} (with {})", group, describe(fabric, id_at<SwitchId>(static_cast<std::size_t>(first))));
  };
  const std::string cables = counted(gap.cables, "cable");
  if (gap.between == Gap::Between::groups)
    return fmt::format("{} between {} and {}", cables, group_name(gap.one), group_name(gap.other));
  const std::string one = describe(fabric, SwitchId{gap.one});
  if (gap.between == Gap::Between::switches)
    return fmt::format("{} between {} and {}", cables, one, describe(fabric, SwitchId{gap.other}));
  return fmt::format("{} up from {}, compared with others of its level", cables, one);
}

std::vector<std::string> gap_lines(const Fabric& fabric, const Shape& shape) {
  std::vector<std::string> lines;
  if (shape.missing_switches > 0)
    lines.push_back(counted(shape.missing_switches, "switch", "switches") + ", with all cables");
  for (const Gap& gap : shape.gaps) lines.push_back(gap_text(fabric, shape, gap));
  return lines;
}

std::vector<std::string> miscabled_lines(const Fabric& fabric, const Shape& shape) {
  std::vector<std::string> lines;
  for (ChannelId id : shape.miscabled) lines.push_back(describe(fabric, id));
  for (ChannelId id : fabric.channels.ids()) {
    if (fabric.channels[id].is_loopback() && id < fabric.channels[id].reverse)
      lines.push_back(describe(fabric, id) + ", a loopback");
  }
  return lines;
}

std::vector<std::string> slow_lines(const Fabric& fabric) {
  std::vector<std::string> lines;
  for (const SlowCable& cable : slow_cables(fabric)) {
    const Socket socket = fabric.socket(cable.at, cable.port);
    const std::string link = socket.channel != no_id<ChannelId>
                                 ? describe(fabric, socket.channel)
                                 : fmt::format("{} port {} -> {}", describe(fabric, cable.at), cable.port,
                                               describe(fabric, socket.endpoint));
    lines.push_back(
        fmt::format("{} runs at {}, where most run at {}", link, to_string(cable.speed), to_string(cable.usual)));
  }
  return lines;
}

Json shape_json(const Fabric& fabric, const Shape& shape) {
  Json json{{"kind", to_string(shape.kind)},
            {"summary", shape_summary(shape)},
            {"missing_cables", shape.missing_cables},
            {"missing_switches", shape.missing_switches},
            {"miscabled_cables", shape.miscabled.size()}};
  if (shape.group_count > 0) {
    json.update({{"groups", shape.group_count},
                 {"group_size", shape.group_size},
                 {"cables_between_groups", shape.cables_between_groups}});
  }
  for (const Dimension& dimension : shape.dimensions) {
    json["dimensions"].push_back(dimension.size);
    json["wraps"].push_back(dimension.wraps);
  }
  if (shape.level_count > 0) json["levels"] = shape.level_count;
  for (SwitchId at : fabric.switches.ids()) {
    Json place = switch_json(fabric, at);
    if (!shape.group.empty()) place["group"] = shape.group[at];
    if (!shape.level.empty()) place["level"] = shape.level[at];
    for (std::size_t d = 0; d < shape.dimensions.size(); ++d) place["coordinates"].push_back(shape.coordinates[at][d]);
    json["places"].push_back(std::move(place));
  }
  return json;
}

std::string roles_summary(const Fabric& fabric, const Roles& roles) {
  std::vector<std::string> parts{"none that compute"};
  if (const Servers& servers = roles.compute; !servers.empty()) {
    parts[0] =
        roles.named
            ? fmt::format("{} of {}, from {} to {}", grouped(servers.size()), counted(servers.front().size(), "rail"),
                          excerpt(server_of(fabric, servers.front().front())),
                          excerpt(server_of(fabric, servers.back().front())))
            : counted(servers.size(), "port") + " in the order of the cabling, since the names tell nothing";
  }
  for (const auto& [noun, ports] : {std::pair("storage port", &roles.storage),
                                    {"management port", &roles.management},
                                    {"other port", &roles.other}}) {
    if (!ports->empty()) parts.push_back(counted(ports->size(), noun));
  }
  return join(parts, "; ");
}

Json roles_json(const Fabric& fabric, const Roles& roles) {
  const auto described = [&](const std::vector<EndpointId>& ports) {
    Json names = Json::array();
    for (EndpointId port : ports) names.push_back(fabric.nodes[fabric.endpoints[port].node].name);
    return names;
  };
  Json compute = Json::array();
  for (const std::vector<EndpointId>& server : roles.compute) compute.push_back(described(server));
  return {{"count", roles.compute.size()},
          {"rails", roles.compute.empty() ? 0 : roles.compute.front().size()},
          {"named", roles.named},
          {"compute", compute},
          {"storage", described(roles.storage)},
          {"management", described(roles.management)},
          {"other", described(roles.other)}};
}

}  // namespace

std::vector<Findings> cabling_findings(const Fabric& fabric, const Shape& shape) {
  std::vector<Findings> findings{{"Missing", gap_lines(fabric, shape)},
                                 {"Miscabled", miscabled_lines(fabric, shape)},
                                 {"Slow", slow_lines(fabric)}};
  std::erase_if(findings, [](const Findings& each) { return each.lines.empty(); });
  return findings;
}

Facts fabric_facts(const Fabric& fabric, const Shape& shape) { return fabric_facts(fabric, shape, roles_of(fabric)); }
std::string fabric_text(const Fabric& fabric, const Shape& shape) {
  return fabric_text(fabric, shape, roles_of(fabric));
}
std::string fabric_json(const Fabric& fabric, const Shape& shape) {
  return fabric_json(fabric, shape, roles_of(fabric));
}

Facts fabric_facts(const Fabric& fabric, const Shape& shape, const Roles& roles) {
  std::map<std::string, std::size_t> speeds;
  for (const Cable& cable : cabling_of(fabric).cables)
    ++speeds[cable.speed.known() ? to_string(cable.speed) : "unknown"];
  std::vector<std::string> parts;
  parts.reserve(speeds.size());
  for (const auto& [speed, count] : speeds) parts.push_back(fmt::format("{} at {}", grouped(count), speed));
  return {{"fabric", fabric_counts(fabric)},
          {"shape", shape_summary(shape)},
          {"links", join(parts)},
          {"servers", roles_summary(fabric, roles)},
          {"LIDs", fabric.has_lids ? grouped(fabric.owner.size())
                                   : "more than a subnet has: it can be simulated, but not routed"}};
}

std::string fabric_text(const Fabric& fabric, const Shape& shape, const Roles& roles) {
  std::string text = aligned_facts(fabric_facts(fabric, shape, roles));
  for (const auto& [heading, lines] : cabling_findings(fabric, shape)) text += listed_lines(heading, lines, 50);
  return text;
}

std::string fabric_json(const Fabric& fabric, const Shape& shape, const Roles& roles) {
  Json json = counts_json(fabric);
  json.update({{"missing", gap_lines(fabric, shape)},
               {"miscabled", miscabled_lines(fabric, shape)},
               {"slow", slow_lines(fabric)},
               {"servers", roles_json(fabric, roles)},
               {"warnings", fabric.warnings},
               {"shape", shape_json(fabric, shape)}});
  return json_text(json);
}

std::string counts_only_json(const Fabric& fabric) { return json_text(counts_json(fabric)); }

}  // namespace weft
