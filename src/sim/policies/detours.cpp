// The classic dragonfly policies, which AMLR is measured against.

#include "sim/policies/policies.hpp"

#include <fmt/format.h>

#include <array>

namespace weft::sim {
namespace {

enum class Rule : std::uint8_t { always, local, global, progressive };

class Detours final : public Policy {
 public:
  Detours(const Fabric& fabric, const Shape& shape, const Model& model, std::string_view name, Rule rule,
          bool via_switch)
      : map_(fabric, shape, name),
        threshold_(model.ugal_threshold),
        samples_(model.ugal_samples),
        rule_(rule),
        detour_(via_switch ? DragonflyMap::via_switch : DragonflyMap::via_group),
        vias_(via_switch ? map_.switch_count() : map_.group_count()) {}

  unsigned lanes() const override {
    const unsigned to_switch = detour_ == DragonflyMap::via_switch ? map_.rises_in_group() + 1 : 0;
    return 1 + 2 * map_.rises_to_group() + map_.rises_in_group() + to_switch + (rule_ == Rule::progressive ? 1 : 0);
  }

  Step route(const Junction& junction) const override {
    const DragonflyMap::Leg leg = DragonflyMap::leg_of(junction);
    if (leg > DragonflyMap::undecided) return step(junction, leg, junction.goal);
    const std::uint32_t via = junction.choose(vias_ + 1, [&](Senses& senses) { return decide(senses, junction.at); });
    if (via < vias_) {
      Step first = step(junction, detour_, via);
      first.level = first.port != 0 && map_.is_global(junction.at, first.port) ? 1 : 2;
      return first;
    }
    if (leg == DragonflyMap::undecided) return step(junction, DragonflyMap::homeward, junction.goal);
    const SwitchId home = junction.destination();
    const bool again = rule_ == Rule::progressive && map_.group(home) != map_.group(junction.at) &&
                       !map_.is_global(junction.at, map_.ways_to_switch(junction.at, home).front());
    return step(junction, again ? DragonflyMap::undecided : DragonflyMap::homeward, raw(home));
  }

 private:
  struct Cost {
    std::int64_t backlog = 0;
    std::int64_t hops = 0;
  };

  Step step(const Junction& junction, DragonflyMap::Leg leg, std::uint32_t goal) const {
    if (rule_ == Rule::always) return map_.step(junction, leg, goal, at_random);
    return DragonflyMap::over_spare_lane(junction, map_.step(junction, leg, goal, emptiest));
  }

  std::uint32_t group_of(std::uint32_t via) const {
    return detour_ == DragonflyMap::via_group ? via : map_.group(SwitchId{via});
  }

  // `vias_` stands for no detour.
  std::int64_t weigh(Senses& senses, SwitchId at, std::uint32_t via, SwitchId home) const {
    Cost cost;
    const auto hop = [&](std::span<const Port> ways) {
      const Port port = ways[cost.hops == 0 ? emptiest_way(senses, ways) : 0];
      if (rule_ == Rule::global || cost.hops == 0)
        cost.backlog += cost.hops == 0 ? senses.backlog(port) : senses.backlog_at(at, port);
      ++cost.hops;
      at = map_.neighbour(at, port);
    };
    while (via < vias_ && detour_ == DragonflyMap::via_group && map_.group(at) != via) hop(map_.ways_to_group(at, via));
    while (via < vias_ && detour_ == DragonflyMap::via_switch && raw(at) != via)
      hop(map_.ways_to_switch(at, SwitchId{via}));
    while (at != home) hop(map_.ways_to_switch(at, home));
    return rule_ == Rule::global ? cost.backlog : cost.backlog * cost.hops;
  }

  std::uint32_t decide(Senses& senses, SwitchId at) const {
    const SwitchId home = senses.destination();
    if (map_.group(home) == map_.group(at) || map_.group_count() < 3) {
      senses.explain([] { return std::string("minimal: it stays in its group, or there is no third group"); });
      return vias_;
    }
    const auto draw = [&] {
      std::uint32_t via = 0;
      do {
        via = senses.random().below(vias_);
      } while (group_of(via) == map_.group(at) || group_of(via) == map_.group(home));
      return via;
    };
    if (rule_ == Rule::always) {
      const std::uint32_t via = draw();
      senses.explain([&] { return fmt::format("a detour through the random group {}", group_of(via)); });
      return via;
    }
    const std::int64_t minimal = weigh(senses, at, vias_, home);
    const auto threshold = static_cast<std::int64_t>(threshold_ * senses.port_buffer());
    std::pair best(minimal, vias_);
    for (unsigned sample = 0; sample < samples_ && minimal > threshold; ++sample) {
      const std::uint32_t via = draw();
      if (const std::int64_t cost = weigh(senses, at, via, home) + threshold; cost < best.first) best = {cost, via};
    }
    senses.explain([&] {
      return best.second == vias_
                 ? fmt::format("minimal: it costs {}, and no detour is cheaper by {}", minimal, threshold)
                 : fmt::format("a detour through group {}: it costs {}, and the minimal route {}",
                               group_of(best.second), best.first - threshold, minimal);
    });
    return best.second;
  }

  DragonflyMap map_;
  double threshold_;
  unsigned samples_;
  Rule rule_;
  DragonflyMap::Leg detour_;
  std::uint32_t vias_;
};

}  // namespace

std::unique_ptr<Policy> make_valiant(const Fabric& fabric, const Shape& shape, const Model& model) {
  if (shape.kind != ShapeKind::dragonfly) return make_for_any_fabric(fabric, shape, model, Detouring::always);
  return std::make_unique<Detours>(fabric, shape, model, "valiant", Rule::always, false);
}

std::unique_ptr<Policy> make_valiant_switch(const Fabric& fabric, const Shape& shape, const Model& model) {
  if (shape.kind != ShapeKind::dragonfly) return make_for_any_fabric(fabric, shape, model, Detouring::always);
  return std::make_unique<Detours>(fabric, shape, model, "valiant-switch", Rule::always, true);
}

std::unique_ptr<Policy> make_ugal_local(const Fabric& fabric, const Shape& shape, const Model& model) {
  if (shape.kind != ShapeKind::dragonfly) return make_for_any_fabric(fabric, shape, model, Detouring::by_backlog);
  return std::make_unique<Detours>(fabric, shape, model, "ugal-l", Rule::local, model.via_switch);
}

std::unique_ptr<Policy> make_ugal_global(const Fabric& fabric, const Shape& shape, const Model& model) {
  return std::make_unique<Detours>(fabric, shape, model, "ugal-g", Rule::global, model.via_switch);
}

std::unique_ptr<Policy> make_par(const Fabric& fabric, const Shape& shape, const Model& model) {
  return std::make_unique<Detours>(fabric, shape, model, "par", Rule::progressive, model.via_switch);
}

std::span<const Parameter> detour_parameters() {
  static constexpr auto own = std::to_array<Parameter>({
      {"via_switch", &Model::via_switch, 0, 1, "ugal-l, ugal-g and par detour to a switch, not only to its group"},
      {"ugal_threshold", &Model::ugal_threshold, 0, 64, "their bias towards the minimal route, in buffers"},
      {"ugal_samples", &Model::ugal_samples, 1, 64, "the random detours that they weigh"},
  });
  return own;
}

}  // namespace weft::sim
