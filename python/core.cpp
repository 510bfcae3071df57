// The module weft._core, with its reports and requests.

#include "bridge.hpp"

namespace weft::python {
namespace {

std::string output_of(const Report& report, const std::string& kind) {
  auto outputs = report.outputs;
  outputs["text"] = [&] { return to_text(report.document); };
  outputs["json"] = [&] { return to_json(report.document); };
  outputs["html"] = [&] { return to_html(report.document); };
  std::vector<std::string> kinds;
  kinds.reserve(outputs.size());
  for (const auto& each : outputs) kinds.push_back(each.first);
  return outputs[kinds[one_of("output", kind, kinds)]]();
}

void add_requests(nb::module_& module) {
  nb::class_<Report>(module, "Report")
      .def("passes", [](const Report& report) { return report.document.passes; })
      .def("output",
           [](const Report& report, const std::string& kind) { return text_of(long_call(output_of)(report, kind)); });
  nb::class_<Settings>(module, "Settings")
      .def(nb::init<decltype(Settings::flags), decltype(Settings::flows), std::string>(), nb::arg(), nb::arg().none(),
           nb::arg());
  nb::class_<JobRequest>(module, "JobRequest")
      .def("__init__",
           [](JobRequest* self, std::string hosts, std::string adapters, const std::string& name, bool crosses_rails) {
             const std::optional<Collective> pattern = collective_named(name);
             if (!pattern) throw InputError(unknown_choice("pattern", name, collective_names()));
             new (self) JobRequest{std::move(hosts), std::move(adapters), *pattern, crosses_rails};
           });
  module.def("set_threads", [](unsigned threads) { most_threads = threads; });
}

}  // namespace

std::vector<Flow> flows_of(const Fabric& fabric, const Matrix<double>& matrix) {
  require_size(matrix, "a matrix of traffic needs", fabric.host_count, "hosts", fabric.host_count, "hosts");
  std::vector<Flow> flows;
  for (EndpointId from : fabric.hosts()) {
    for (EndpointId to : fabric.hosts()) {
      if (const double weight = matrix(raw(from), raw(to)); weight != 0 && from != to)
        flows.push_back({from, to, weight});
    }
  }
  if (flows.empty()) throw InputError("the matrix has no traffic between two hosts");
  require_valid(fabric, {.flows = flows});
  return flows;
}

RouteRequest request_of(const Fabric& fabric, const std::string& engine, const Settings& settings) {
  RouteRequest request{engine_names()[one_of("engine", engine, engine_names())]};
  for (const auto& [name, text] : settings.flags)
    find_named(route_settings(), "setting", name).apply(request, name, text);
  if (settings.flows) request.options.demand = for_flows(fabric, {.flows = flows_of(fabric, *settings.flows)});
  request.traffic.jobs = settings.jobs;
  return request;
}

}  // namespace weft::python

NB_MODULE(_core, module) {
  using namespace weft::python;
  const nb::exception<weft::InputError> input_error(module, "InputError", PyExc_ValueError);
  const nb::exception<weft::Refusal> refusal(module, "Refusal", PyExc_RuntimeError);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* as) {
        try {
          std::rethrow_exception(thrown);
        } catch (const std::filesystem::filesystem_error& error) {
          PyErr_SetObject(static_cast<PyObject*>(as), text_of(weft::plain_words(error)).ptr());
        }
      },
      input_error.ptr());
  add_requests(module);
  add_fabrics(module);
  add_routings(module);
  add_changes(module);
  add_diagnoses(module);
  add_simulator(module);
}
