
#include <fmt/core.h>

#include <map>
#include <numeric>

#include "analysis/capacity.hpp"
#include "fabric/names.hpp"
#include "report/details.hpp"

namespace weft {
namespace {

std::vector<std::string> lines_of(const Faults& faults, FaultKind kind) {
  std::vector<std::string> lines;
  for (const Fault& fault : faults) {
    if (fault.kind == kind || (kind == FaultKind::missing && fault.kind == FaultKind::missing_switch))
      lines.push_back(describe(fault));
  }
  return lines;
}

// Those of missing switches too, where the shape tells.
std::uint64_t missing_cables(const Shape& shape, const Faults& faults) {
  const auto listed = static_cast<std::uint64_t>(std::ranges::count(faults, FaultKind::missing, &Fault::kind));
  return shape.missing_switches > 0 ? std::max(listed, shape.missing_cables) : listed;
}

std::string cabling_headline(const Shape& shape, const Faults& faults) {
  Faults others = faults;
  std::erase_if(others, [](const Fault& fault) {
    return fault.kind == FaultKind::missing || fault.kind == FaultKind::missing_switch;
  });
  std::vector<std::string> parts;
  if (const std::uint64_t cables = missing_cables(shape, faults); cables > 0)
    parts.push_back(counted(cables, "cable") + " missing");
  std::uint64_t switches = 0;
  for (const Fault& fault : faults) switches += fault.kind == FaultKind::missing_switch ? fault.value.value_or(1) : 0;
  if (switches > 0) parts.push_back(counted(switches, "switch", "switches") + " missing");
  if (!others.empty()) parts.push_back(counts_by_kind(others));
  return parts.empty() ? "Nothing is missing, miscabled or slow" : join(parts);
}

void add_capacity_facts(const Fabric& fabric, const Shape& shape, Document& document) {
  auto& facts = document.facts;
  std::vector<std::string> parts;
  for (const auto& [usual, worst] : oversubscription(fabric, shape)) {
    parts.push_back(fmt::format("{:.2f}:1 {}{}", usual,
                                parts.empty() ? "at the leaves" : fmt::format("at level {}", parts.size() + 1),
                                worst > 1.005 * usual ? fmt::format(" (at worst {:.2f}:1)", worst) : ""));
  }
  if (!parts.empty()) facts.emplace_back("oversubscription", join(parts));
  parts.clear();
  for (std::uint64_t count : free_ports(fabric, shape)) parts.push_back(grouped(count));
  facts.emplace_back("free ports", join(parts, " + ") + (parts.size() > 1 ? " from the leaves up" : ""));
  if (const std::vector<EndpointId> apart = hosts_apart(fabric); !apart.empty())
    facts.emplace_back("cut off", host_names(fabric, apart, 16));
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
    parts[0] = roles.named
                   ? fmt::format("{} of {}, from {} to {}", grouped(servers.size()),
                                 counted(servers.front().size() / fabric.plane_count, "rail"),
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
          {"rails", roles.compute.empty() ? 0 : roles.compute.front().size() / fabric.plane_count},
          {"named", roles.named},
          {"compute", compute},
          {"storage", described(roles.storage)},
          {"management", described(roles.management)},
          {"other", described(roles.other)}};
}

Json survey_json(const Survey& survey) {
  const auto& [fabric, shape, roles, faults] = survey;
  Json json = counts_json(fabric);
  Json ratios = Json::array();
  for (const auto& [usual, worst] : oversubscription(fabric, shape))
    ratios.push_back({{"usual", usual}, {"worst", worst}});
  const std::vector<std::uint64_t> free = free_ports(fabric, shape);
  json.update({{"missing", lines_of(faults, FaultKind::missing)},
               {"miscabled", lines_of(faults, FaultKind::miscabled)},
               {"slow", lines_of(faults, FaultKind::slow)},
               {"missing_cables", missing_cables(shape, faults)},
               {"findings", faults_json(faults)},
               {"oversubscription", ratios},
               {"free_ports", std::accumulate(free.begin(), free.end(), std::uint64_t{0})},
               {"free_ports_by_level", free},
               {"cut_off", endpoints_json(fabric, hosts_apart(fabric))},
               {"servers", roles_json(fabric, roles)},

               {"shape", shape_json(fabric, shape)}});
  return json;
}

}  // namespace

Document document_of(const Survey& survey) {
  const auto& [fabric, shape, roles, faults] = survey;
  Document document{cabling_headline(shape, faults), faults.empty() ? Mood::good : Mood::warn, true, fabric.warnings};
  note_pieces(document, fabric);
  std::map<std::string, std::size_t> speeds;
  for (const Cable& cable : cabling_of(fabric).cables)
    ++speeds[cable.speed.known() ? to_string(cable.speed) : "unknown"];
  std::vector<std::string> parts;
  parts.reserve(speeds.size());
  for (const auto& [speed, count] : speeds) parts.push_back(fmt::format("{} at {}", grouped(count), speed));
  document.facts = {{"fabric", fabric_counts(fabric)},
                    {"shape", shape_summary(shape)},
                    {"links", join(parts)},
                    {"servers", roles_summary(fabric, roles)},
                    {"LIDs", fabric.has_lids ? grouped(fabric.owner.size())
                                             : "more than a subnet has: it can be simulated, but not routed"}};
  add_capacity_facts(fabric, shape, document);
  document.add(faults_section(faults));
  return with_details(
      std::move(document), [&] { return survey_json(survey); },
      [&] { return picture_html(survey.fabric, survey.shape, {}, survey.roles.compute); });
}

}  // namespace weft
