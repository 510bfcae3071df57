// What the ports would show after a simulated run.

#include <cmath>

#include "diagnose/port_readings.hpp"
#include "sim/experiments/experiment.hpp"

namespace weft {
namespace {

Fabric with_model_speeds(const Fabric& fabric, const sim::Model& model) {
  Cabling cabling = cabling_of(fabric);
  for (Cable& cable : cabling.cables) {
    if (!model.link_speeds || !cable.speed.known()) cable.speed = model.default_speed;
    for (const sim::Model::Link& link : model.links) {
      const auto is_it = [&](const Plug& end) {
        return end.node == fabric.switches[link.at].node && end.port == link.port;
      };
      if (link.speed.known() && std::ranges::any_of(cable.ends, is_it)) cable.speed = link.speed;
    }
  }
  return build_fabric(std::move(cabling));
}

std::vector<PortCounters> counters_of_run(const Fabric& fabric, const sim::Point& point) {
  const PortMap ports(fabric);
  std::vector<PortCounters> rows;
  for (SenderId id : id_range<SenderId>(0, point.ports.size())) {
    if (ports[id].peer == no_id<SenderId>) continue;
    PortCounters& row = rows.emplace_back(PortCounters{fabric.nodes[ports[id].node].guid, 0, ports[id].port});
    row[Counter::data] = {Reading::State::counted, false, point.ports[raw(id)].sent / 4};
    row[Counter::wait] = {Reading::State::counted, false, point.ports[raw(id)].waited};
  }
  return rows;
}

}  // namespace

void write_counters(Output& out, const Experiment& experiment, const sim::Point& point) {
  write_db_csv(out, with_model_speeds(experiment.fabric, experiment.model), counters_of_run(experiment.fabric, point));
}

}  // namespace weft
