#include "bridge.hpp"

namespace weft::python {
namespace {

nb::list switch_names(const Fabric& fabric) {
  nb::list names;
  for (SwitchId at : fabric.switches.ids()) names.append(text_of(fabric.node(at).name));
  return names;
}

std::vector<std::string> switch_guids(const Fabric& fabric) {
  std::vector<std::string> guids;
  guids.reserve(fabric.switches.size());
  for (SwitchId at : fabric.switches.ids()) guids.push_back(guid_text(fabric.node(at).guid));
  return guids;
}

nb::list host_names(const Fabric& fabric) {
  nb::list names;
  for (EndpointId host : fabric.hosts()) names.append(text_of(fabric.nodes[fabric.endpoints[host].node].name));
  return names;
}

nb::object channel_rows(const Fabric& fabric) {
  std::vector<std::int64_t> rows;
  for (const Channel& each : fabric.channels)
    rows.insert(rows.end(), {raw(each.from), each.from_port, raw(each.to), each.to_port});
  return array_of(std::move(rows), {fabric.channels.size(), 4});
}

nb::object target_rows(const Fabric& fabric) {
  std::vector<std::int64_t> rows;
  for (TargetId target : fabric.owner.ids()) {
    const Endpoint& end = fabric.endpoints[fabric.owner[target]];
    rows.insert(rows.end(), {fabric.lid(target), raw(end.at), end.switch_port});
  }
  return array_of(std::move(rows), {fabric.owner.size(), 3});
}

Fabric loaded_fabric(const std::string& source, const std::string& node_name_map) {
  Fabric fabric = load_fabric(source, most_generated_hosts);
  if (!node_name_map.empty()) apply_node_name_map(fabric, node_name_map);
  return fabric;
}

// Each speed comes with the name of its place: first that of the hosts' cables, and then one for each of the graph's.
Fabric built_fabric(const decltype(SwitchGraph::switches)& switches, const decltype(SwitchGraph::cables)& cables,
                    const std::vector<std::pair<std::string, std::string>>& speeds) {
  Cabling cabling = cabling_of(SwitchGraph{switches, cables});
  const std::size_t to_hosts = cabling.cables.size() - cables.size();
  for (std::size_t i = 0; i < cabling.cables.size(); ++i) {
    const auto& [place, text] = speeds.at(i < to_hosts ? 0 : 1 + i - to_hosts);
    const std::optional<LinkSpeed> speed = parse_link_speed(text);
    if (!speed) throw InputError(fmt::format("{}: expected a speed such as 4xHDR, found {}", place, excerpt(text)));
    cabling.cables[i].speed = *speed;
  }
  return build_fabric(std::move(cabling));
}

// A spec lists its cables in its own order, and a seed has to hit those that it does in `weft gen`.
Fabric damaged_fabric(const Fabric& fabric, const std::string& source, std::size_t links, double share,
                      std::size_t switches, bool shuffles, std::uint64_t seed) {
  Cabling cabling = is_spec(source) ? generate(source) : cabling_of(fabric);
  fail_switches(cabling, switches, seed);
  const auto of_share = std::llround(share * static_cast<double>(count_switch_cables(cabling)));
  fail_cables(cabling, links + static_cast<std::size_t>(of_share), seed);
  if (shuffles) shuffle_labels(cabling, seed);
  return build_fabric(std::move(cabling));
}

Fabric fabric_lacking(const Fabric& fabric, const std::vector<std::string>& names) {
  Failure failure;
  for (const std::string& name : names)
    std::ranges::copy(switch_ports_named(fabric, name), std::back_inserter(failure));
  return fabric_without(fabric, failure);
}

bool save_fabric(const Fabric& fabric, const std::string& file) {
  require_lids(fabric);
  require_writable_file(file);
  replace_file(file, [&](Output& out) { write_net(out, fabric); });
  return true;
}

Report surveyed(const Fabric& fabric, const Settings& settings) {
  const RouteRequest request = request_of(fabric, "auto", settings);
  const auto found = kept(survey(fabric, request.shape_file, server_rules(request.traffic)));
  Report report = report_on(found);
  for (const char* format : {"slurm", "slurm-block", "cables", "dot"}) {
    report.outputs[format] = [found, format] {
      std::vector<std::string> warnings;
      const std::string text = exported(format, *found, warnings);
      std::string comments;
      for (const std::string& warning : warnings) comments += "# warning: " + warning + '\n';
      return comments + text;
    };
  }
  return report;
}

}  // namespace

void add_fabrics(nb::module_& module) {
  nb::class_<Fabric>(module, "Fabric")
      .def("switch_names", switch_names)
      .def("switch_guids", switch_guids)
      .def("host_names", host_names)
      .def("channels", channel_rows)
      .def("targets", target_rows)
      .def("damaged", long_call(damaged_fabric))
      .def("without", long_call(fabric_lacking))
      .def("save", long_call(save_fabric))
      .def("survey", long_call(surveyed));
  module.def("load_fabric", long_call(loaded_fabric));
  module.def("load_plan", long_call(load_plan));
  module.def("build_fabric", long_call(built_fabric));
}

}  // namespace weft::python
