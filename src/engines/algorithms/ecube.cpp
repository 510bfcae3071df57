// E-cube routing for tori and meshes: our reconstruction from the abstract of Sancho et al., ICPP 2003.
//
// A packet corrects its coordinates in order. Each ring of five or more has a dateline and one bit of the SL, set if
// the shorter way crosses it. On that ring the bit is the VL, so neither lane goes all the way round. Two opposite
// switches use the same half of the ring both ways, which gives both directions the same SL; neighbouring pairs use
// alternate halves, which spreads the load and leaves a ring of four without a cycle on one lane.
//
// A ring with one dead link is a line, so routes go the other way round it on their usual SL. Worse damage takes
// detours out of dimension order: the SLs stay, but the lanes change by turn, as in weave.

#include <algorithm>

#include "engines/algorithms/algorithms.hpp"
#include "engines/repair/repair.hpp"
#include "topology/recognise/lattice.hpp"
#include "topology/recognise/readings.hpp"

namespace weft {
namespace {

bool is_ring(const Dimension& dimension) { return dimension.wraps && dimension.size > 2; }

// The dateline lies between the last switch and the first.
bool crosses_dateline(const Dimension& dimension, std::uint32_t one, std::uint32_t other) {
  const auto [low, high] = std::minmax(one, other);
  return is_ring(dimension) &&
         (2 * (high - low) > dimension.size || (2 * (high - low) == dimension.size && low % 2 == 1));
}

// The SL bit of each dimension, as a mask; 0 if it needs none.
std::vector<unsigned> sl_bits(const Shape& grid) {
  std::vector<unsigned> bits;
  bits.reserve(grid.dimensions.size());
  unsigned next = 1;
  for (const Dimension& dimension : grid.dimensions)
    bits.push_back(dimension.wraps && dimension.size > 4 ? std::exchange(next, 2 * next) : 0);
  return bits;
}

// Where each row of the grid is broken.
class Rows {
 public:
  Rows(const Fabric& fabric, const Shape& shape)
      : shape_(shape), grid_(shape), cut_above_(grid_.size() * most_dimensions, whole) {
    const Adjacency graph = adjacency_of(fabric);
    usable_ = shape.missing_switches == 0;
    for (SwitchId at : fabric.switches.ids()) {
      for (std::size_t d = 0; usable_ && d < shape.dimensions.size(); ++d) {
        const Coordinates& place = shape.coordinates[at];
        const bool ring = is_ring(shape.dimensions[d]);
        if ((!ring && place[d] + 1 == shape.dimensions[d].size) ||
            cables_between(graph, at, neighbour(at, d, true)) > 0)
          continue;
        usable_ = std::exchange(cut_above_[row(place, d)], place[d]) == whole && ring;
      }
    }
  }

  bool usable() const { return usable_; }
  SwitchId neighbour(SwitchId at, std::size_t d, bool up) const {
    return grid_.at(grid_.step(shape_.coordinates[at], d, up));
  }

  // These two narrow down which routes cross the dateline of a whole ring.
  void cross_only_beyond(std::size_t d, std::uint32_t place) { lowest_crossing_end_.at(d) = place + 1; }
  void cross_only_at_an_end(std::size_t d) { crosses_at_an_end_.at(d) = true; }

  bool goes_up(const Coordinates& place, std::size_t d, std::uint32_t goal) const {
    const std::uint32_t cut = cut_above_[row(place, d)];
    if (cut == whole) return (goal > place[d]) != crosses(d, place[d], goal);
    const std::uint32_t size = shape_.dimensions[d].size;
    return (goal + size - cut - 1) % size > (place[d] + size - cut - 1) % size;
  }

  // Whether the link is one that a tree along this row leaves out: the dead one, or else the dateline.
  bool is_spare(const Coordinates& from, const Coordinates& to, std::size_t d) const {
    return is_ring(shape_.dimensions[d]) && cut_above_[row(from, d)] == whole &&
           std::max(from[d], to[d]) - std::min(from[d], to[d]) > 1;
  }

 private:
  static constexpr std::uint32_t whole = UINT32_MAX;

  bool crosses(std::size_t d, std::uint32_t one, std::uint32_t other) const {
    const Dimension& ring = shape_.dimensions[d];
    const auto [low, high] = std::minmax(one, other);
    if (!crosses_at_an_end_.at(d)) return high >= lowest_crossing_end_.at(d) && crosses_dateline(ring, one, other);
    return is_ring(ring) && 2 * (high - low) >= ring.size && (low == 0 || high + 1 == ring.size);
  }

  std::size_t row(Coordinates place, std::size_t d) const {
    place[d] = 0;
    return grid_.index(place) * most_dimensions + d;
  }

  const Shape& shape_;
  GridIndex grid_;
  std::vector<std::uint32_t> cut_above_;
  Coordinates lowest_crossing_end_{};
  std::array<bool, most_dimensions> crosses_at_an_end_{};
  bool usable_ = true;
};

// Walks the routes backwards, from the last dimension to the first.
ListChoices ordered_choices(const Fabric& fabric, const Shape& shape, const Rows& rows) {
  return [&](SwitchId home, Choices& choices) {
    std::vector<SwitchId> listed{home};
    const auto list_row = [&](SwitchId start, std::size_t d, bool up) {
      for (SwitchId to = start, at = rows.neighbour(start, d, !up);
           at != start && rows.goes_up(shape.coordinates[at], d, shape.coordinates[home][d]) == up;
           to = std::exchange(at, rows.neighbour(at, d, !up))) {
        for (ChannelId channel : fabric.leaving(at)) {
          if (fabric.channels[channel].to == to) choices.allow(fabric, channel);
        }
        choices.end_switch(at);
        listed.push_back(at);
      }
    };
    for (std::size_t d = shape.dimensions.size(); d-- > 0;) {
      for (std::size_t i = listed.size(); i-- > 0;) {
        for (bool up : {true, false}) list_row(listed[i], d, up);
      }
    }
  };
}

// A comb from the origin: one row of the first dimension, the rows of the second through it, and so on. Its turns
// against the dimension order all lead towards the origin on lane 0, where no route that has left it comes back.
Backbone comb_tree(const Fabric& fabric, const Shape& shape, const Rows& rows, const Coordinates& root = {}) {
  const auto origin = std::find(shape.coordinates.begin(), shape.coordinates.end(), root);
  return grow_tree(fabric, fabric.switches.ids().to_vector(),
                   static_cast<std::size_t>(origin - shape.coordinates.begin()), [&](ChannelId id) {
                     const Coordinates& from = shape.coordinates[fabric.channels[id].from];
                     const Coordinates& to = shape.coordinates[fabric.channels[id].to];
                     const std::size_t d = dimension_between(from, to);
                     const bool stray = std::find(shape.miscabled.begin(), shape.miscabled.end(),
                                                  std::min(id, fabric.channels[id].reverse)) != shape.miscabled.end();
                     if (d == most_dimensions || stray || rows.is_spare(from, to, d)) return 1U;
                     return std::equal(from.begin() + d + 1, from.end(), root.begin() + d + 1) ? 0U : 1U;
                   });
}

}  // namespace

std::pair<unsigned, unsigned> ecube_budget(const Shape& grid) {
  unsigned all_bits = 0;
  for (unsigned bit : sl_bits(grid)) all_bits |= bit;
  return {all_bits == 0 ? 1 : 2, all_bits + 1};
}

bool has_ordered_routes(const Fabric& fabric, const Shape& grid) { return Rows(fabric, grid).usable(); }

PathSls ecube_sls(const Fabric& fabric, const Shape& grid) {
  if (ecube_budget(grid).second == 1) return {};
  const std::vector<unsigned> bits = sl_bits(grid);
  IdVector<SwitchId, std::uint32_t> own_class;
  for (SwitchId at : fabric.switches.ids()) own_class.add(raw(at));
  return sls_by_switch(fabric, own_class, [&](std::uint32_t from, std::uint32_t to) {
    unsigned sl = 0;
    for (std::size_t d = 0; d < bits.size(); ++d) {
      sl |= crosses_dateline(grid.dimensions[d], grid.coordinates[SwitchId{from}][d], grid.coordinates[SwitchId{to}][d])
                ? bits[d]
                : 0;
    }
    return sl;
  });
}

Routing route_ecube(const Fabric& fabric, const EngineOptions& options) {
  const std::optional<Shape> shape = grid_of(fabric, options);
  if (!shape) refuse_shape(fabric, "ecube", "torus or mesh");
  const auto [vls, sls] = ecube_budget(*shape);
  require_budget(options, "ecube", vls, sls, "flexible");
  const Rows rows(fabric, *shape);
  if (!rows.usable()) {
    Routing routing = route_weave_sparingly(fabric, options, sparing_share);
    routing.engine = "ecube";
    routing.sls = ecube_sls(fabric, *shape);
    routing.remark =
        "the damage leaves some pairs no route in dimension order, so ecube keeps its SLs but takes weave's routes and "
        "lanes";
    return routing;
  }
  std::vector<SlToVl> tables(most_dimensions + 1);
  std::ranges::transform(sl_bits(*shape), tables.begin(), [](unsigned bit) {
    return SlToVl::from([&](unsigned sl) { return (sl & bit) != 0 ? 1U : 0U; });
  });
  const auto lanes = [&](ChannelId, ChannelId out) {
    return tables[dimension_between(shape->coordinates[fabric.channels[out].from],
                                    shape->coordinates[fabric.channels[out].to])];
  };
  return {"ecube", route_within(fabric, ordered_choices(fabric, *shape, rows), options.demand),
          ecube_sls(fabric, *shape), map_lanes(fabric, lanes), comb_tree(fabric, *shape, rows)};
}

// A routing with ranks has already left dimension order.
bool ecube_rule_holds(const Fabric& fabric, const Routing& old, const EngineOptions& options) {
  const std::optional<Shape> grid = old.ranks.empty() ? grid_of(fabric, options) : std::nullopt;
  return grid && has_ordered_routes(fabric, *grid);
}

std::optional<Routing> ordered_routing_on_any_sl(const Fabric& fabric, const EngineOptions& options) {
  const std::optional<Shape> grid = grid_of(fabric, options);
  if (!grid || !has_ordered_routes(fabric, *grid)) return std::nullopt;
  Rows rows(fabric, *grid);
  std::array<unsigned, most_dimensions + 1> lane_after{};
  Coordinates middle{};
  unsigned lanes = 1;
  for (std::size_t d = 0; d < grid->dimensions.size(); ++d) {
    // A comb from a dateline would lead its traffic round the ring.
    middle.at(d) = grid->dimensions[d].size / 2;
    if (is_ring(grid->dimensions[d]) && lanes < options.vls) lane_after.at(d) = lanes++;
    lane_after.at(d) != 0 ? rows.cross_only_at_an_end(d) : rows.cross_only_beyond(d, grid->dimensions[d].size);
  }
  const LanePlan plan = plan_lanes(fabric, [&](ChannelId id) {
    return lane_after.at(
        dimension_between(grid->coordinates[fabric.channels[id].from], grid->coordinates[fabric.heads[id]]));
  });
  Routing routing{"weave",
                  route_within(fabric, ordered_choices(fabric, *grid, rows), options.demand),
                  {},
                  map_lanes(fabric, plan),
                  comb_tree(fabric, *grid, rows, middle)};
  rank_buffers(fabric, routing);
  return routing;
}

std::vector<ForwardingTables> way_to_a_mesh(const Fabric& fabric) {
  const std::optional<Shape> grid = Readings().grid(fabric);
  if (!grid || !has_ordered_routes(fabric, *grid)) return {};
  Rows rows(fabric, *grid);
  std::vector<ForwardingTables> way;
  for (std::uint32_t step = 1; 2 * step < std::ranges::max(grid->dimensions, {}, &Dimension::size).size; ++step) {
    for (std::size_t d = 0; d < grid->dimensions.size(); ++d)
      rows.cross_only_beyond(d, grid->dimensions[d].size / 2 + step);
    way.push_back(route_within(fabric, ordered_choices(fabric, *grid, rows), {}));
  }
  return way;
}

}  // namespace weft
