// The public API as the module weft._core. Results cross as the commands' JSON, and the package turns them into Python.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <future>
#include <weft/error.hpp>
#include <weft/formats.hpp>
#include <weft/pipelines.hpp>
#include <weft/report.hpp>
#include <weft/sim.hpp>
#include <weft/topology.hpp>

namespace nb = nanobind;

namespace weft {
namespace {

// Runs it on a thread of its own, while other Python threads go on and this one watches for Ctrl-C.
template <class Work>
auto interruptibly(Work work) {
  std::atomic<bool> stop = false;
  std::optional<decltype(work())> result;
  auto done = std::async(std::launch::async, [&] { run_cancellable(stop, [&] { result = work(); }); });
  const auto has_ended = [&] {
    const nb::gil_scoped_release unlocked;
    return done.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  while (!has_ended()) {
    if (!stop && PyErr_CheckSignals() != 0) stop = true;
  }
  if (stop) throw nb::python_error();
  done.get();
  return std::move(*result);
}

template <class Number>
nb::object array_of(std::vector<Number> values, std::initializer_list<std::size_t> shape) {
  return nb::ndarray<nb::numpy, Number>(values.data(), shape).cast(nb::rv_policy::copy);
}

// A description may hold any bytes.
nb::str text_of(const std::string& bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
}

nb::list switch_names(const Fabric& fabric) {
  nb::list names;
  for (SwitchId at : fabric.switches.ids()) names.append(text_of(fabric.node(at).name));
  return names;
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

nb::object table_rows(const Assessment& routing) {
  const Fabric& fabric = routing.fabric;
  std::vector<Port> rows;
  for (SwitchId at : fabric.switches.ids()) {
    for (TargetId target : fabric.owner.ids()) rows.push_back(routing.checked.routing.tables.port(at, target));
  }
  return array_of(std::move(rows), {fabric.switches.size(), fabric.owner.size()});
}

Assessment routing_from(const Fabric& fabric, const nb::ndarray<const Port, nb::ndim<2>, nb::device::cpu>& ports) {
  require_lids(fabric);
  if (ports.shape(0) != fabric.switches.size() || ports.shape(1) != fabric.owner.size()) {
    throw InputError("the tables need a row for each of " + std::to_string(fabric.switches.size()) +
                     " switches and a column for each of " + std::to_string(fabric.owner.size()) + " targets");
  }
  Routing routing{"own", ForwardingTables(fabric)};
  for (TargetId target : fabric.owner.ids()) {
    for (SwitchId at : fabric.switches.ids()) routing.tables.set(at, target, ports(raw(at), raw(target)));
  }
  return interruptibly([&] { return assess_saved({fabric, std::move(routing)}); });
}

Assessment routed(const Fabric& fabric, const std::string& engine, unsigned vls, unsigned sls, std::uint64_t seed,
                  bool adaptive) {
  if (vls < 1 || vls > data_vl_count || sls < 1 || sls > sl_count)
    throw InputError("vls must be 1 to 15, and sls 1 to 16");
  return interruptibly([&] {
    require_hosts(fabric);
    require_lids(fabric);
    return assess(fabric, next({}, fabric, {.request = {engine, {vls, sls, seed}}, .adds_groups = adaptive}).goal);
  });
}

std::string json_of(const Assessment& routing) { return to_json(document_of(routing)); }

void save(const Assessment& routing, const std::string& folder) {
  interruptibly([&] {
    save_routing_folder(folder, prove(routing.fabric, routing.checked.routing), json_of(routing));
    return true;
  });
}

// The result as JSON, and each channel's use at each load.
std::pair<std::string, nb::object> simulated(const Fabric& fabric, const Assessment* tables, const std::string& routing,
                                             const Workload& workload, const std::string& model,
                                             const std::map<std::string, std::string>& parameters, unsigned vls) {
  ExperimentPlan plan{.policy_vls = vls, .model = model};
  name_routing(plan, routing);
  if (tables != nullptr) plan.tables = tables->checked.routing;
  for (const auto& [key, value] : parameters) plan.changes.push_back({key, value, "parameters"});
  std::vector<double> use;
  std::size_t points = 0;
  std::string json = interruptibly([&] {
    const std::shared_ptr<const Experiment> experiment = prepare_experiment(fabric, plan);
    const Simulation simulation = run_workload(*experiment, workload);
    points = simulation.points.size();
    for (const sim::Point& point : simulation.points) {
      for (ChannelId id : fabric.channels.ids()) use.push_back(point.channel_use(id));
    }
    return to_json(document_of(*experiment, simulation));
  });
  return {std::move(json), array_of(std::move(use), {points, fabric.channels.size()})};
}

void add_fabric(nb::module_& module) {
  nb::class_<Fabric>(module, "Fabric")
      .def("switch_names", switch_names)
      .def("host_names", host_names)
      .def("channels", channel_rows)
      .def("targets", target_rows)
      .def("json",
           [](const Fabric& fabric) { return interruptibly([&] { return to_json(document_of(survey(fabric))); }); });
  module.def("load_fabric", [](const std::string& source) {
    return interruptibly([&] { return load_fabric(source, most_generated_hosts); });
  });
  module.def("build_fabric", [](decltype(SwitchGraph::switches) switches, decltype(SwitchGraph::cables) cables) {
    return interruptibly([&] { return build_fabric(cabling_of(SwitchGraph{std::move(switches), std::move(cables)})); });
  });
}

void add_routing(nb::module_& module) {
  nb::class_<Assessment>(module, "Routing")
      .def("fabric", [](const Assessment& routing) { return routing.fabric; })
      .def("tables", table_rows)
      .def("loads",
           [](const Assessment& routing) {
             const auto& routes = routing.loads.routes;
             return array_of(std::vector<std::uint64_t>(routes.begin(), routes.end()), {routes.size()});
           })
      .def("json", json_of)
      .def("text", [](const Assessment& routing) { return text_of(to_text(document_of(routing))); })
      .def("save", save);
  module.def("route", routed);
  module.def("routing_from", routing_from);
  module.def("load_routing", [](const std::string& folder) {
    return interruptibly([&] { return assess_saved(load_routing(folder)); });
  });
}

void add_simulator(nb::module_& module) {
  nb::class_<Workload>(module, "Workload")
      .def(nb::init<>())
      .def_rw("traffic", &Workload::traffic)
      .def_rw("hosts", &Workload::hosts)
      .def_rw("message_bytes", &Workload::message_bytes)
      .def_rw("loads", &Workload::loads)
      .def_rw("warmup", &Workload::warmup)
      .def_rw("cycles", &Workload::cycles)
      .def_rw("seed", &Workload::seed)
      .def_rw("failing", &Workload::failing);
  module.def("simulate", simulated, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg());
}

}  // namespace
}  // namespace weft

NB_MODULE(_core, module) {
  const nb::exception<weft::InputError> input_error(module, "InputError", PyExc_ValueError);
  const nb::exception<weft::Refusal> refusal(module, "Refusal", PyExc_RuntimeError);
  weft::add_fabric(module);
  weft::add_routing(module);
  weft::add_simulator(module);
}
