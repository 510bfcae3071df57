// E-cube routing for tori and meshes: our reconstruction from the abstract of Sancho et al., ICPP 2003.
//
// A packet corrects its coordinates in order. Each ring of five or more has a dateline and one bit of the SL, set if
// the shorter way crosses it. On that ring the bit is the VL, so neither lane goes all the way round. Two opposite
// switches use the same half of the ring both ways, which gives both directions the same SL; neighbouring pairs use
// alternate halves, which spreads the load and leaves a ring of four without a cycle on one lane.
//
// A ring with one dead link or switch is a line, so routes go the other way round it on their usual SL. A route that
// would turn at a dead switch turns one switch sooner and comes back, as in OpenSM's torus-2QoS. That hop against the
// order has two lanes of its own. Worse damage takes other detours: the SLs stay, but the lanes change by turn, as in
// weave.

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
    for (std::size_t index = 0; index < grid_.size(); ++index) {
      const Coordinates place = grid_.place(index);
      const SwitchId at = grid_.at(place);
      for (std::size_t d = 0; usable_ && d < shape.dimensions.size(); ++d) {
        const bool ring = is_ring(shape.dimensions[d]);
        const SwitchId above = grid_.at(grid_.step(place, d, true));
        // The cut of a dead switch lies above it.
        if (at != no_id<SwitchId> && ((!ring && place[d] + 1 == shape.dimensions[d].size) || above == no_id<SwitchId> ||
                                      cables_between(graph, at, above) > 0))
          continue;
        usable_ = std::exchange(cut_above_[row(place, d)], place[d]) == whole && ring;
      }
    }
  }

  // Whether every row is still in one piece.
  bool usable() const { return usable_; }
  const GridIndex& grid() const { return grid_; }
  bool has_dead_switch(Coordinates place, std::size_t d) const {
    place[d] = cut_above_[row(place, d)];
    return place[d] != whole && grid_.at(place) == no_id<SwitchId>;
  }

  // These two narrow down which routes cross the dateline of a whole ring.
  void cross_only_beyond(std::size_t d, std::uint32_t place) { lowest_crossing_end_.at(d) = place + 1; }
  void cross_only_at_an_end(std::size_t d) { crosses_at_an_end_.at(d) = true; }

  bool goes_up(const Coordinates& place, std::size_t d, std::uint32_t goal) const {
    const std::uint32_t cut = cut_above_[row(place, d)];
    Coordinates end = place;
    end[d] = goal;
    if (cut == whole || grid_.at(end) == no_id<SwitchId> || grid_.at(place) == no_id<SwitchId>)
      return (goal > place[d]) != crosses(d, place[d], goal);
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
class OrderedLister {
 public:
  OrderedLister(const Fabric& fabric, const Shape& shape, const Rows& rows, SwitchId home, Choices& choices)
      : fabric_(fabric),
        shape_(shape),
        rows_(rows),
        grid_(rows.grid()),
        goal_(shape.coordinates[home]),
        choices_(choices) {}

  void run() {
    for (std::size_t d = shape_.dimensions.size(); d-- > 0;) {
      // A row that ends at a dead switch leans on one beside it.
      std::stable_partition(listed_.begin(), listed_.end(), [&](const Coordinates& place) { return is_dead(place); });
      for (std::size_t i = listed_.size(); i-- > 0;) {
        for (bool up : {true, false}) list_row(listed_[i], d, up);
      }
      for (Coordinates place : std::exchange(passed_, {})) listed_.push_back(place);
    }
  }

 private:
  bool is_dead(const Coordinates& place) const { return grid_.at(place) == no_id<SwitchId>; }

  void list_row(Coordinates start, std::size_t d, bool up) {
    for (Coordinates to = start, place = grid_.step(start, d, !up); place != start;
         to = std::exchange(place, grid_.step(place, d, !up))) {
      if (is_dead(place) && std::ranges::count(passed_, place) == 0) passed_.push_back(place);
      if (is_dead(place) || rows_.goes_up(place, d, goal_[d]) != up) return;
      const SwitchId next = grid_.at(is_dead(to) ? turn_sooner(place, to) : to);
      for (ChannelId channel : fabric_.leaving(grid_.at(place))) {
        if (fabric_.heads[channel] == next) choices_.allow(fabric_, channel);
      }
      choices_.end_switch(grid_.at(place));
      listed_.push_back(place);
    }
  }

  // The step that the dead switch would have taken.
  Coordinates turn_sooner(const Coordinates& place, const Coordinates& dead) const {
    const auto d = static_cast<std::size_t>(std::ranges::mismatch(dead, goal_).in1 - dead.begin());
    return grid_.step(place, d, rows_.goes_up(dead, d, goal_[d]));
  }

  const Fabric& fabric_;
  const Shape& shape_;
  const Rows& rows_;
  const GridIndex& grid_;
  Coordinates goal_;
  Choices& choices_;
  std::vector<Coordinates> listed_{goal_};
  std::vector<Coordinates> passed_;  // dead switches in the rows of this dimension
};

ListChoices ordered_choices(const Fabric& fabric, const Shape& shape, const Rows& rows) {
  return [&](SwitchId home, Choices& choices) { OrderedLister(fabric, shape, rows, home, choices).run(); };
}

// A comb from the origin: one row of the first dimension, the rows of the second through it, and so on. Its turns
// against the dimension order all lead towards the origin on lane 0, where no route that has left it comes back.
// Routes do come back beside a dead switch, so the switches of its last row hang on their neighbours.
Backbone comb_tree(const Fabric& fabric, const Shape& shape, const Rows& rows, const Coordinates& root = {}) {
  const auto origin = std::find(shape.coordinates.begin(), shape.coordinates.end(), root);
  return grow_tree(fabric, fabric.switches.ids().to_vector(),
                   static_cast<std::size_t>(origin - shape.coordinates.begin()), [&](ChannelId id) {
                     const Coordinates& from = shape.coordinates[fabric.channels[id].from];
                     const Coordinates& to = shape.coordinates[fabric.channels[id].to];
                     const std::size_t d = dimension_between(from, to);
                     const bool stray = std::find(shape.miscabled.begin(), shape.miscabled.end(),
                                                  std::min(id, fabric.channels[id].reverse)) != shape.miscabled.end();
                     const std::size_t last = shape.dimensions.size() - 1;
                     if (rows.has_dead_switch(from, last) && (d == last || from[last] != root[last])) return 2U;
                     if (d == most_dimensions || stray || rows.is_spare(from, to, d)) return 1U;
                     return std::equal(from.begin() + d + 1, from.end(), root.begin() + d + 1) ? 0U : 1U;
                   });
}

// Whether routes in dimension order can go round the dead switches. One is all that has been shown to be safe.
bool can_go_round(const Fabric& fabric, const Shape& grid, const EngineOptions& options) {
  constexpr unsigned lanes_needed = 4;
  const std::size_t whole_cables = fabric.channels.size() / 2 + grid.missing_cables;
  const std::size_t cables_of_a_switch = 2 * whole_cables / (fabric.switches.size() + grid.missing_switches);
  return grid.missing_switches == 1 && grid.faults() == cables_of_a_switch && options.vls >= lanes_needed &&
         Rows(fabric, grid).usable();
}

// The first corner of a plane that has no dead switch.
Coordinates comb_root(const Shape& shape, const Rows& rows) {
  Coordinates root{};
  const std::size_t last = shape.dimensions.size() - 1;
  for (std::size_t index = 0; index < rows.grid().size(); ++index) {
    const Coordinates place = rows.grid().place(index);
    if (place[last] == 0 && rows.grid().at(place) == no_id<SwitchId>) root[last] = shape.dimensions[last].size - 1;
  }
  return root;
}

}  // namespace

std::pair<unsigned, unsigned> ecube_budget(const Shape& grid) {
  unsigned all_bits = 0;
  for (unsigned bit : sl_bits(grid)) all_bits |= bit;
  return {all_bits == 0 ? 1 : 2, all_bits + 1};
}

bool has_ordered_routes(const Fabric& fabric, const Shape& grid) {
  return grid.missing_switches == 0 && Rows(fabric, grid).usable();
}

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
  if (!has_ordered_routes(fabric, *shape) && !can_go_round(fabric, *shape, options)) {
    Routing routing = route_weave(fabric, options);
    routing.engine = "ecube";
    routing.sls = ecube_sls(fabric, *shape);
    routing.remark =
        "the damage leaves some pairs no route in dimension order, so ecube keeps its SLs but takes weave's routes and "
        "lanes";
    return routing;
  }
  std::vector<unsigned> bits = sl_bits(*shape);
  bits.resize(most_dimensions + 1);
  const auto dimension_of = [&](ChannelId id) {
    return dimension_between(shape->coordinates[fabric.channels[id].from], shape->coordinates[fabric.heads[id]]);
  };
  const auto lanes = [&](ChannelId in, ChannelId out) {
    const std::size_t d = dimension_of(out);
    const unsigned first = shape->missing_switches > 0 && in != no_id<ChannelId> && dimension_of(in) > d ? 2 : 0;
    return SlToVl::from([&](unsigned sl) { return first + ((sl & bits[d]) != 0 ? 1 : 0); });
  };
  return {"ecube", route_within(fabric, ordered_choices(fabric, *shape, rows), options.demand),
          ecube_sls(fabric, *shape), map_lanes(fabric, lanes),
          comb_tree(fabric, *shape, rows, comb_root(*shape, rows))};
}

// A routing with ranks has already left dimension order.
bool ecube_rule_holds(const Fabric& fabric, const Routing& old, const EngineOptions& options) {
  const std::optional<Shape> grid = old.ranks.empty() ? grid_of(fabric, options) : std::nullopt;
  return grid && (has_ordered_routes(fabric, *grid) || can_go_round(fabric, *grid, options));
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
