
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include <weft/report.hpp>
#include "report/details.hpp"
#include "report/json_parts.hpp"
#include "topology/recognise/adjacency.hpp"

namespace weft {
namespace {

// A backslash would continue a line of Slurm's, and start an escape in Graphviz.
std::string without_backslashes(std::string text) {
  std::replace(text.begin(), text.end(), '\\', '/');
  return text;
}

std::string dot_label(const std::string& name) {
  std::string label;
  for (char letter : without_backslashes(name))
    label += letter == '"' ? "\\\"" : letter == '&' ? "&amp;" : std::string(1, letter);
  return label;
}

// A row for each cable, which reads back as the same fabric.
std::string cables_csv(const Fabric& fabric) {
  Json rows = Json::array();
  for (const Cable& cable : cabling_of(fabric).cables) {
    Json& row = rows.emplace_back();
    const auto each_end = [&](const std::function<void(const std::string&, const Plug&, const Node&)>& add) {
      add("", cable.ends[0], fabric.nodes[cable.ends[0].node]);
      add("far_", cable.ends[1], fabric.nodes[cable.ends[1].node]);
    };
    // What a planner needs comes first.
    each_end([&](const std::string& side, const Plug& plug, const Node& node) {
      row.update({{side + "name", node.name}, {side + "port", plug.port}});
    });
    row["speed"] = cable.speed.known() ? to_string(cable.speed) : "";
    each_end([&](const std::string& side, const Plug& plug, const Node& node) {
      const Address& address = node.is_switch() ? node.port0 : plug.address;
      row.update({{side + "label", node.label(plug.port)},
                  {side + "type", std::array{"switch", "adapter", "router"}.at(static_cast<std::size_t>(node.kind))},
                  {side + "ports", node.port_count},
                  {side + "guid", guid_text(node.guid)},
                  {side + "port_guid", guid_text(address.port_guid)},
                  {side + "lid", address.lid},
                  {side + "lmc", address.lmc}});
    });
  }
  return csv_text(rows);
}

std::string graphviz_text(const Fabric& fabric, const Shape& shape) {
  std::string text = "graph fabric {\n  node [shape=box];\n";
  std::map<std::uint32_t, std::string> sets;
  const Adjacency graph = adjacency_of(fabric);
  for (SwitchId at : fabric.switches.ids()) {
    text += fmt::format("  s{} [label=\"{}\\n0x{:016x}\\n{}\"];\n", raw(at), dot_label(fabric.node(at).name),
                        fabric.node(at).guid, counted(fabric.switches[at].hosts.size(), "host"));
    if (!shape.group.empty() || !shape.level.empty())
      sets[shape.group.empty() ? shape.level[at] : shape.group[at]] += fmt::format(" s{};", raw(at));
    for (const auto& [other, cables] : graph[at]) {
      if (other < at)
        text += fmt::format("  s{} -- s{}{};\n", raw(at), raw(other),
                            cables == 1 ? "" : fmt::format(" [label=\"{}\"]", cables));
    }
  }
  for (const auto& [number, members] : sets)
    text += shape.group.empty() ? fmt::format("  {{ rank=same;{} }}\n", members)
                                : fmt::format("  subgraph cluster_{} {{{} }}\n", number, members);
  return text + "}\n";
}

}  // namespace

std::string exported(const std::string& format, const Survey& survey, std::vector<std::string>& warnings) {
  one_of("export format", format, {"slurm", "slurm-block", "cables", "dot"});
  if (format == "cables") return cables_csv(survey.fabric);
  if (format == "dot") return graphviz_text(survey.fabric, survey.shape);
  for (const std::string& warning : slurm_warnings(survey.fabric)) warnings.push_back(warning);
  return (format == "slurm" ? slurm_topology : slurm_blocks)(survey.fabric, survey.shape, survey.roles);
}

}  // namespace weft
