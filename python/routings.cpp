#include "bridge.hpp"

namespace weft::python {
namespace {

nb::object table_rows(const Assessment& routing) {
  const Fabric& fabric = routing.fabric;
  std::vector<Port> rows;
  for (SwitchId at : fabric.switches.ids()) {
    for (TargetId target : fabric.owner.ids()) rows.push_back(routing.checked.routing.tables.port(at, target));
  }
  return array_of(std::move(rows), {fabric.switches.size(), fabric.owner.size()});
}

// Switches send on SL 0.
PathSls sls_from(const Fabric& fabric, const Matrix<Sl>& sls) {
  require_size(sls, "the SLs need", fabric.host_count, "hosts", fabric.owner.size(), "targets");
  return sls_by_pair(fabric, [&](EndpointId source, std::span<char> row) {
    for (std::size_t target = 0; fabric.is_host(source) && target < row.size(); ++target)
      row[target] = static_cast<char>(sls(raw(source), target));
  });
}

// SLs that no path has go where SL 0 does.
LaneMaps lanes_from(const Fabric& fabric, const nb::callable& lane_of, Sl highest) {
  return map_lanes(fabric, [&](ChannelId in, ChannelId out) {
    const std::optional<std::uint32_t> before = in == no_id<ChannelId> ? std::nullopt : std::optional(raw(in));
    SlToVl table;
    for (unsigned sl = 0; sl < sl_count; ++sl)
      table.set(sl, sl > highest ? table[0] : nb::cast<Vl>(lane_of(before, raw(out), sl)));
    return table;
  });
}

AdaptiveGroups groups_from(const Fabric& fabric, const Matrix<bool>& allowed) {
  require_size(allowed, "the groups need", fabric.channels.size(), "channels", fabric.owner.size(), "targets");
  AdaptiveGroups groups = AdaptiveGroups::for_fabric(fabric);
  for (SwitchId at : fabric.switches.ids()) {
    std::map<std::vector<Port>, std::uint16_t> numbers{{{}, 0}};
    for (TargetId target : fabric.owner.ids()) {
      std::vector<Port> ports;
      for (ChannelId out : fabric.leaving(at)) {
        if (allowed(raw(out), raw(target))) ports.push_back(fabric.exit_ports[out]);
      }
      const auto [group, is_new] = numbers.emplace(ports, numbers.size());
      if (is_new) groups.ports[at].push_back(ports);
      groups.numbers[groups.place(at, target)] = group->second;
    }
  }
  return adaptive_entries(groups) == 0 ? AdaptiveGroups{} : groups;
}

Assessment routing_from(const Fabric& fabric, const Matrix<Port>& ports, const std::optional<Matrix<Sl>>& sls,
                        const std::optional<nb::callable>& lanes, const std::optional<Matrix<bool>>& groups) {
  require_lids(fabric);
  require_size(ports, "the tables need", fabric.switches.size(), "switches", fabric.owner.size(), "targets");
  Routing routing{"own", ForwardingTables(fabric)};
  for (TargetId target : fabric.owner.ids()) {
    for (SwitchId at : fabric.switches.ids()) routing.tables.set(at, target, ports(raw(at), raw(target)));
  }
  if (sls) routing.sls = sls_from(fabric, *sls);
  if (lanes) routing.lanes = lanes_from(fabric, *lanes, routing.sls.highest());
  if (groups) routing.groups = groups_from(fabric, *groups);
  return interruptibly([&] { return assess_saved({fabric, std::move(routing)}); });
}

void judge_jobs(Assessment& routing, const RouteRequest& request) {
  if (!request.traffic.servers.pattern.empty() || !request.traffic.order_file.empty())
    assess_jobs(routing, server_rules(request.traffic));
}

Assessment routed(const Fabric& fabric, const std::string& engine, const Settings& settings, const Assessment* earlier,
                  bool rebalances, const std::vector<std::string>& drain, bool adaptive) {
  require_hosts(fabric);
  require_lids(fabric);
  Site site{request_of(fabric, engine, settings), rebalances ? Keep::only_sls : Keep::entries, adaptive, false};
  site.request.drain = drain;
  const std::optional<Held> held =
      earlier == nullptr ? std::nullopt : std::optional(Held{earlier->fabric, earlier->checked.routing});
  Assessment routing = assess(fabric, next(held, fabric, site).goal);
  judge_jobs(routing, site.request);
  return routing;
}

// Without a source it reads the live fabric.
Assessment read_routing(const std::string& source, const std::vector<std::string>& tables, const std::string& path_sls,
                        const std::string& sl2vl, const std::string& multicast, const std::string& node_name_map) {
  FoundRouting found = source.empty() ? FoundRouting{read_live_routing()}
                                      : load_with_dumps(source, {"", tables, path_sls, sl2vl, multicast});
  if (!node_name_map.empty()) apply_node_name_map(found.saved.fabric, node_name_map);
  Assessment routing = assess_saved(std::move(found.saved));
  routing.deviation = found.deviation;
  return routing;
}

Assessment with_job(const Assessment& source, const JobRequest& job, const Settings& settings) {
  Assessment routing = source;
  judge_jobs(routing, request_of(routing.fabric, "auto", settings));
  routing.job = load_of_job(routing.fabric, routing.checked.routing, job);
  return routing;
}

bool save_routing(const Assessment& routing, const std::string& folder, bool is_compact, bool exports, bool as_found) {
  if (is_compact && exports) throw InputError("a compact folder has no exports");
  const Storage form = is_compact ? Storage::compact : exports ? Storage::text_with_exports : Storage::text;
  const std::string json = to_json(document_of(routing));
  as_found ? save_as_found(folder, routing.fabric, routing.checked.routing, json, form)
           : save_routing_folder(folder, prove(routing.fabric, routing.checked.routing), json, form);
  return true;
}

Report verdict_on(const std::shared_ptr<const Assessment>& routing) {
  Report report = report_on(routing);
  report.outputs["metrics"] = [document = report.document] { return to_metrics(document); };
  return report;
}

Report compared(const Fabric& fabric, const std::vector<std::string>& engines, const std::vector<std::string>& folders,
                const Settings& settings, const JobRequest& job) {
  require_hosts(fabric);
  require_lids(fabric);
  for (const std::string& engine : engines) one_of("engine", engine, engine_names());
  const RouteRequest request = request_of(fabric, "auto", settings);
  return report_on(kept(compare_engines(fabric, folders, engines.empty() ? engine_names() : engines, request, job)),
                   request.shape_file);
}

}  // namespace

void add_routings(nb::module_& module) {
  nb::class_<Assessment>(module, "Routing")
      .def("fabric", [](const Assessment& routing) { return routing.fabric; })
      .def("tables", table_rows)
      .def("loads",
           [](const Assessment& routing) {
             const auto& routes = routing.loads.routes;
             return array_of(std::vector<std::uint64_t>(routes.begin(), routes.end()), {routes.size()});
           })
      .def("report", verdict_on)
      .def("with_job", long_call(with_job))
      .def("save", long_call(save_routing));
  module.def("route", long_call(routed), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg());
  module.def("routing_from", routing_from, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none());
  module.def("holds_routing", long_call(holds_routing));
  module.def("read_routing", long_call(read_routing));
  module.def("compare", long_call(compared));
}

}  // namespace weft::python
