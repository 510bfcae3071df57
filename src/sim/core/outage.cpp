#include "sim/core/simulate.hpp"

namespace weft::sim {

std::vector<Outage::Moment> moments_of(const Outage* outage, const Scenario& scenario) {
  if (outage == nullptr) return {};
  std::vector<Outage::Moment> moments{{outage->cycle, "the cable dies", nullptr}};
  for (const Routing& stage : outage->stages) {
    const double wait =
        scenario.network.cycles(moments.size() == 1 ? scenario.model.repair_delay : scenario.model.stage_time);
    moments.push_back({moments.back().cycle + std::round(wait * ticks_per_cycle) / ticks_per_cycle,
                       "stage " + std::to_string(moments.size()) + " arrives", &stage});
  }
  return moments;
}

// All switches take a stage at one moment.
void take_effect(World& world, const Outage& outage, const Outage::Moment& moment) {
  for (PortId port : outage.dead) world.ports[port].wire.kind = PortKind::dead;
  for (PortId zero : world.scenario.network.port_zero) world.ports[zero].wire.kind = PortKind::dead;
  for (const std::unique_ptr<Shard>& shard : world.shards) {
    if (moment.routing != nullptr) static_cast<ShardState&>(*shard).tables = moment.routing;
  }
}

}  // namespace weft::sim
