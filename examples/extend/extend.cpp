// Adds an engine and an adaptive policy to Weft, and has both proven and simulated.

#include <cstdio>

#include <weft/engine.hpp>
#include <weft/formats.hpp>
#include <weft/policy.hpp>
#include <weft/report.hpp>
#include <weft/sim.hpp>

namespace {

using namespace weft;

// Local, global, local, and lane 1 from the global hop on.
Routing route_early_rise(const Fabric& fabric, const EngineOptions& options) {
  const std::optional<Shape> shape = dragonfly_of(fabric, options);
  if (!shape) refuse_shape(fabric, "early-rise", "dragonfly");
  require_budget(options, "early-rise", 2, 1);
  const auto lane = [&](ChannelId in, ChannelId out) {
    const bool risen =
        shape->is_global(fabric.channels[out]) || (in != no_id<ChannelId> && shape->is_global(fabric.channels[in]));
    return SlToVl::all_on(risen ? 1 : 0);
  };
  return {"early-rise",
          route_within(fabric, dragonfly_choices(fabric, *shape), options.demand),
          {},
          map_lanes(fabric, lane)};
}

// Detours through a random group whenever a quarter of a buffer waits on the minimal route.
class Impatient final : public sim::Policy {
 public:
  Impatient(const Fabric& fabric, const Shape& shape) : map_(fabric, shape, "impatient") {}

  unsigned lanes() const override { return 1 + 2 * map_.rises_to_group() + map_.rises_in_group(); }

  sim::Step route(const sim::Junction& junction) const override {
    using Map = sim::DragonflyMap;
    if (junction.stage != 0) return map_.step(junction, Map::leg_of(junction), junction.goal, sim::emptiest);
    const std::uint32_t none = map_.group_count();
    // The proof tries every answer that this could give.
    const std::uint32_t via = junction.choose(none + 1, [&](sim::Senses& senses) {
      const SwitchId home = senses.destination();
      const bool blocked = home != junction.at &&
                           senses.backlog(map_.ways_to_switch(junction.at, home).front()) > senses.port_buffer() / 4;
      return blocked ? senses.random().below(none) : none;
    });
    if (via == none) return map_.step(junction, Map::homeward, raw(junction.destination()), sim::emptiest);
    sim::Step first = map_.step(junction, Map::via_group, via, sim::emptiest);
    first.level = 1;
    return first;
  }

 private:
  sim::DragonflyMap map_;
};

std::unique_ptr<sim::Policy> make_impatient(const Fabric& fabric, const Shape& shape, const sim::Model& /*model*/) {
  return std::make_unique<Impatient>(fabric, shape);
}

// Returns whether the routing is proven free of deadlock.
bool show(const Fabric& fabric, const ExperimentPlan& plan) {
  const std::shared_ptr<const Experiment> experiment = prepare_experiment(fabric, plan);
  std::puts(simulation_text(*experiment, run_workload(*experiment, {.traffic = "adv+1", .loads = {0.1, 0.2}})).c_str());
  return is_proven(*experiment);
}

}  // namespace

int main() try {
  const Fabric fabric = load_routable_fabric("dragonfly:a=4,h=2,p=2");
  const Engine engine{"early-rise", "dragonflies, on 2 VLs", route_early_rise};
  const sim::PolicyKind policy{"impatient", "a random detour when the way is blocked", make_impatient};
  return show(fabric, {.route = {.own_engine = engine}}) && show(fabric, {.policy = policy}) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
