#include "sim/policies/policies.hpp"

#include <fmt/format.h>

#include <weft/error.hpp>

#include "topology/recognise/lattice.hpp"

namespace weft::sim {
namespace {

class DragonflyMinimal final : public Policy {
 public:
  DragonflyMinimal(const Fabric& fabric, const Shape& shape) : map_(fabric, shape, "minimal") {}

  unsigned lanes() const override { return 1 + map_.rises_to_group() + map_.rises_in_group(); }
  Step route(const Junction& junction) const override {
    return map_.step(junction, DragonflyMap::homeward,
                     junction.stage == 0 ? raw(junction.destination()) : junction.goal, at_random);
  }

 private:
  DragonflyMap map_;
};

// BookSim's lanes: on entering a ring, lane 1 if the goal's coordinate is lower than the packet's. One lane of each
// direction then holds only routes that cross the ring's ends, and the other none, so neither goes all the way round.
// The stage is one more than the dimension of the last hop.
class DimensionOrder final : public Policy {
 public:
  DimensionOrder(const Fabric& fabric, const Shape& shape, bool coin)
      : shape_(shape), coin_(coin), exits_(fabric.switches.size()) {
    const GridIndex grid(shape);
    for (SwitchId at : fabric.switches.ids()) {
      for (std::size_t way = 0; way < 2 * shape.dimensions.size(); ++way) {
        const SwitchId next = grid.at(grid.step(shape.coordinates[at], way / 2, way % 2 == 1));
        exits_[at].at(way) = static_cast<std::uint32_t>(ports_.size());
        for (ChannelId id : fabric.leaving(at)) {
          if (fabric.channels[id].to == next) ports_.push_back(fabric.channels[id].from_port);
        }
        exits_[at].at(way + 1) = static_cast<std::uint32_t>(ports_.size());
      }
    }
    for (const Dimension& dimension : shape.dimensions) lanes_ = is_ring(dimension) ? 2 : lanes_;
  }

  unsigned lanes() const override { return lanes_; }

  Step route(const Junction& junction) const override {
    const std::uint32_t goal = junction.stage == 0 ? raw(junction.destination()) : junction.goal;
    if (goal == raw(junction.at)) return {.lane = junction.lane};
    const Coordinates& here = shape_.coordinates[junction.at];
    const Coordinates& there = shape_.coordinates[SwitchId{goal}];
    std::size_t d = 0;
    while (here[d] == there[d]) ++d;
    const Dimension& dimension = shape_.dimensions[d];
    const auto [low, high] = std::minmax(here[d], there[d]);
    bool wraps = is_ring(dimension) && 2 * (high - low) > dimension.size;
    if (is_ring(dimension) && 2 * (high - low) == dimension.size)
      wraps = coin_ ? junction.choose(2, toss) == 1 : low % 2 == 1;
    const std::size_t way = 2 * d + ((there[d] > here[d]) != wraps ? 1 : 0);
    const std::uint32_t first = exits_[junction.at][way];
    const std::span<const Port> ports(&ports_[first], exits_[junction.at][way + 1] - first);
    const Port port = ports[junction.choose(static_cast<std::uint32_t>(ports.size()),
                                            [&](Senses& senses) { return at_random(senses, ports); })];
    const Vl lane = junction.stage == d + 1 ? junction.lane : static_cast<Vl>(lanes_ == 2 && there[d] < here[d]);
    return {goal, static_cast<std::uint8_t>(d + 1), port, lane};
  }

 private:
  static bool is_ring(const Dimension& dimension) { return dimension.wraps && dimension.size > 2; }
  static std::uint32_t toss(Senses& senses) {
    senses.explain([] { return std::string("a coin, since both ways round are equal"); });
    return senses.random().below(2);
  }

  const Shape& shape_;
  bool coin_;
  unsigned lanes_ = 1;
  IdVector<SwitchId, std::array<std::uint32_t, 2 * most_dimensions + 1>>
      exits_;  // into `ports_`: down, then up, in each dimension
  std::vector<Port> ports_;
};

}  // namespace

std::unique_ptr<Policy> make_minimal(const Fabric& fabric, const Shape& shape, const Model& model) {
  if (shape.kind == ShapeKind::dragonfly) return std::make_unique<DragonflyMinimal>(fabric, shape);
  if (shape.is_grid() && shape.missing_cables == 0)
    return std::make_unique<DimensionOrder>(fabric, shape, model.coin_for_ties);
  return make_for_any_fabric(fabric, shape, model, Detouring::none);
}

std::span<const Parameter> minimal_parameters() {
  static constexpr auto own = std::to_array<Parameter>({
      {"coin_for_ties", &Model::coin_for_ties, 0, 1,
       "minimal tosses a coin for each packet that goes half way round a ring"},
  });
  return own;
}

}  // namespace weft::sim
