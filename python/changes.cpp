// From one routing to the next, on paper and through the plugin.

#include "bridge.hpp"

namespace weft::python {
namespace {

Cutover planned(const Assessment& before, const Assessment& after) { return plan_cutover(saved(before), saved(after)); }

Assessment stage_of(const Cutover& cutover, std::size_t index) {
  const Proven<Stage>& stage = cutover.update.stages.at(index);
  return assess_saved({stage.fabric(), stage.routing()});
}

bool save_stages(const Cutover& cutover, const std::string& folder, bool is_compact) {
  const std::vector<Proven<Stage>>& stages = cutover.update.stages;
  if (stages.empty()) throw Unproven();
  require_replaceable_plan(folder, {});
  save_plan(folder, stages.size(), [&](std::size_t i, const std::filesystem::path& place) {
    save_routing_folder(place, stages[i], to_json(document_of(stage_of(cutover, i))),
                        is_compact ? Storage::compact : Storage::text);
  });
  return true;
}

WhatIf tried(const Fabric& fabric, const Assessment* routing, const std::vector<std::string>& failing, bool each_link,
             bool each_switch, const std::string& engine, const Settings& settings) {
  require_hosts(fabric);
  require_lids(fabric);
  return try_failures(routing != nullptr ? saved(*routing) : SavedRouting{fabric, {}},
                      {failing, each_link, each_switch, request_of(fabric, engine.empty() ? "auto" : engine, settings),
                       !engine.empty(), settings.flags.contains("vls")});
}

Report routings_diffed(const Assessment& before, const Assessment& after) {
  return report_on(kept(diff_routings(saved(before), saved(after))));
}

Report fabrics_diffed(const Fabric& before, const Fabric& now) { return report_on(kept(diff_fabrics(before, now))); }

Report preflown(const std::string& config, const std::string& opensm, const std::string& plugin) {
  return report_on(kept(preflight(config, opensm, plugin)));
}

Report status_in(const std::string& folder) { return report_on(kept(plugin_status(folder))); }

Report drained(const std::string& folder, const std::vector<std::string>& names, bool undoes, bool waits) {
  return report_on(kept(request_drain(folder, names, undoes, waits)));
}

Report rebalanced(const std::string& folder, bool waits) { return report_on(kept(request_rebalance(folder, waits))); }

}  // namespace

void add_changes(nb::module_& module) {
  nb::class_<Cutover>(module, "Plan")
      .def("report", [](const std::shared_ptr<const Cutover>& cutover) { return report_on(cutover); })
      .def("stage", long_call(stage_of))
      .def("save", long_call(save_stages));
  nb::class_<WhatIf>(module, "Failures")
      .def("report", [](const std::shared_ptr<const WhatIf>& whatif) { return report_on(whatif); })
      .def("worst", long_call(after_the_worst));
  module.def("update", long_call(planned));
  module.def("whatif", long_call(tried), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg());
  module.def("diff_routings", long_call(routings_diffed));
  module.def("diff_fabrics", long_call(fabrics_diffed));
  module.def("preflight", long_call(preflown));
  module.def("state_folder", state_folder);
  module.def("status", long_call(status_in));
  module.def("drain", long_call(drained));
  module.def("rebalance", long_call(rebalanced));
}

}  // namespace weft::python
