// Dimension order on a torus, with lanes that ignore the SL.
//
// Such lanes follow from the last hop alone, so each ring needs a cable, its dateline, that no route passes straight
// through. On one lane packets that go up may not pass the last switch, and packets that go down not the first. Each of
// those two may still start a route over the cable between them, which takes the busiest link of a ring of k from k^2/4
// routes to k^2/4 - k/2.
//
// With a lane for each dimension a route may also end over the dateline. The others go the long way round, or where
// that is crowded take the ring beside theirs, whose dateline lies opposite. They step aside before their run, or in
// the last dimension after it. In two dimensions both are turns from the second into the first, so left turns serve for
// the one and right turns for the other.

#include <weft/analysis.hpp>
#include "engines/algorithms/algorithms.hpp"
#include "engines/turns/growing_graph.hpp"
#include "engines/turns/ranked_grower.hpp"

namespace weft {
namespace {

// Takes the required turns, and then the others from the heaviest down, as far as they close no cycle.
BufferRanks sort_exactly(const TurnGraph& graph, GrowingGraph& kept) {
  std::vector<std::tuple<bool, float, BufferId, BufferId>> turns;
  for (BufferId held : graph.buffers()) {
    for (const TurnGraph::Turn& turn : graph.out_of(held))
      turns.emplace_back(!turn.required, -turn.weight, held, turn.other);
  }
  std::ranges::sort(turns);
  for (const auto& [is_wish, lightness, held, wanted] : turns)
    kept.settle(kept.try_add(kept.dependencies().buffer(raw(held)), kept.dependencies().buffer(raw(wanted))));
  return {kept.places().begin(), kept.places().end()};
}

// Each step aside slows shifts down, so for collectives the peak is lowered only this far.
constexpr float near_ecube = 1.14F;

// On a ring of an even size, the routes halfway round cannot be split evenly.
float peak_of_ecube(const Fabric& fabric, const Shape& grid) {
  const std::uint32_t longest = std::ranges::max(grid.dimensions, {}, &Dimension::size).size;
  const float ties = longest % 4 == 0 ? 8 : longest % 2 == 0 ? 4 : 0;
  return static_cast<float>(shortest_paths(fabric).load_bound) * (1 + ties / static_cast<float>(longest * longest));
}

class GridOrder {
 public:
  GridOrder(const Fabric& fabric, const Shape& grid, unsigned lanes, SwitchId origin)
      : fabric_(fabric), grid_(grid), last_(grid.dimensions.size() - 1), lanes_(lanes), origin_(origin) {
    for (SwitchId at : fabric.switches.ids()) places_.add(place_of(at));
  }

  TurnOrder order() const {
    TurnWeights weights(fabric_, plan_lanes(fabric_, [&](ChannelId id) { return lane_after(fabric_.channels[id]); }));
    weights.add_turns(fabric_, [&](const Channel& in, unsigned lane, const Channel& out) {
      constexpr float in_order = 100;
      const bool is_aside = dimension_of(in) > dimension_of(out);
      return rank(in, lane) >= rank(out, lane_after(in)) ? 0 : is_aside ? 1 : in_order;
    });
    Backbone escape = comb();
    // With the tree's turns some steps aside close cycles. Those give way.
    const TurnGraph graph(fabric_, weights, escape, 0);
    GrowingGraph kept(fabric_, Dependencies(fabric_, weights.plan().lanes), weights.plan().lanes);
    BufferRanks ranks = sort_exactly(graph, kept);
    return {weights.plan(), std::move(escape), std::move(ranks)};
  }

  // In dimension order, and the long way round where the dateline bars the short one. A dead cable leaves a hole.
  void route_hosts(ForwardingTables& tables) const {
    std::vector<Port> cables;
    for (SwitchId home : fabric_.switches.ids()) {
      for (SwitchId at : fabric_.switches.ids()) {
        const std::size_t d = dimension_between(at, home);
        const bool up = goes_up(at, home, d);
        cables.clear();
        for (ChannelId out : at == home ? IdRange<ChannelId>{} : fabric_.leaving(at)) {
          if (dimension_of(fabric_.channels[out]) == d && (is_up(fabric_.channels[out]) == up || size(d) == 2))
            cables.push_back(fabric_.exit_ports[out]);
        }
        for (EndpointId host : fabric_.switches[home].hosts) {
          const Endpoint& end = fabric_.endpoints[host];
          tables.set(at, end.targets.first,
                     at == home       ? end.switch_port
                     : cables.empty() ? no_route
                                      : cables[raw(host) % cables.size()]);
        }
      }
    }
  }

 private:
  std::uint32_t size(std::size_t d) const { return grid_.dimensions[d].size; }

  // Counted from the dateline of each of the switch's rings.
  Coordinates place_of(SwitchId at) const {
    Coordinates place = grid_.coordinates[at];
    const Coordinates& origin = grid_.coordinates[origin_];
    for (std::size_t d = 0; d <= last_; ++d) {
      std::uint32_t of_origin = size(d) / 2;
      for (std::size_t other = 0; other <= last_ && lanes_ > 1; ++other) {
        const std::uint32_t aside = (grid_.coordinates[at].at(other) + size(other) - origin.at(other)) % size(other);
        of_origin += other == d ? 0 : aside * (size(d) / 2);
      }
      if (!grid_.dimensions[d].wraps || size(d) < 3) continue;
      // A route from the tree's root must not start over a dateline, and so come back to it.
      place.at(d) = (place.at(d) + size(d) - origin.at(d) + std::clamp(of_origin % size(d), 1U, size(d) - 2)) % size(d);
    }
    return place;
  }

  // The first in which they differ.
  std::size_t dimension_between(SwitchId one, SwitchId other) const {
    std::size_t d = 0;
    while (d < last_ && grid_.coordinates[one].at(d) == grid_.coordinates[other].at(d)) ++d;
    return d;
  }
  std::size_t dimension_of(const Channel& channel) const { return dimension_between(channel.from, channel.to); }
  bool is_up(const Channel& channel) const {
    const std::size_t d = dimension_of(channel);
    return places_[channel.to].at(d) == (places_[channel.from].at(d) + 1) % size(d);
  }

  bool goes_up(SwitchId at, SwitchId home, std::size_t d) const {
    const std::uint32_t own = grid_.coordinates[at].at(d);
    const std::uint32_t ahead = (grid_.coordinates[home].at(d) + size(d) - own) % size(d);
    if (!grid_.dimensions[d].wraps) return grid_.coordinates[home].at(d) > own;
    const std::uint32_t from = places_[at].at(d);
    const std::uint32_t to = (from + ahead) % size(d);
    if (lanes_ > 1) {
      const auto [low, high] = std::minmax(from, to);
      return (to > from) != (2 * (high - low) >= size(d) && (low == 0 || high + 1 == size(d)));
    }
    return (to > from) != ((from == 0 && 2 * to >= size(d)) || (from == size(d) - 1 && 2 * (to + 1) <= size(d)));
  }

  bool has_lanes_by_direction() const { return last_ == 1 && lanes_ > 3; }
  unsigned lane_of(std::size_t d) const { return std::min(lanes_ - 1, static_cast<unsigned>(d) + 1); }
  unsigned lane_after(const Channel& in) const {
    return lane_of(dimension_of(in)) + (has_lanes_by_direction() && dimension_of(in) == 1 && !is_up(in) ? 1 : 0);
  }

  // A route may turn from a buffer into any higher one. Each dimension has a step aside, its runs, and the turn after.
  std::pair<std::size_t, std::uint32_t> rank(const Channel& channel, unsigned lane) const {
    const std::size_t d = dimension_of(channel);
    const std::size_t after = std::min<std::size_t>(lane - 1, last_);
    const std::uint32_t from = places_[channel.from].at(d);
    if (lane == 0 && lanes_ > 1) return {0, 0};
    if (lane_of(after) == lane_of(d) || lanes_ == 1) {
      const std::uint32_t along = is_up(channel) ? from : size(d) - 1 - from;
      return {3 * d + 2, lanes_ > 1 ? along : (along + 1) % size(d)};
    }
    if (after < d) return {3 * after + 3, 0};
    const bool is_last_hop = after == last_ && d == 0 && (!has_lanes_by_direction() || is_up(channel) == (lane == 2));
    return {is_last_hop ? SIZE_MAX : 3 * d + 1, 0};
  }

  // One line in the first dimension, lines in the second from each of its switches, and so on. Its turns against the
  // order of the dimensions close no cycle.
  Backbone comb() const {
    std::vector<SwitchId> roots = fabric_.switches.ids().to_vector();
    std::swap(roots.front(), roots[raw(origin_)]);
    return grow_tree(fabric_, roots, 0, [&](ChannelId id) {
      const Channel& down = fabric_.channels[id];
      const std::size_t own = dimension_of(down);
      const auto [low, high] = std::minmax(places_[down.from].at(own), places_[down.to].at(own));
      bool is_off = low + 1 != high;
      for (std::size_t d = own + 1; d <= last_; ++d)
        is_off = is_off || grid_.coordinates[down.from].at(d) != grid_.coordinates[origin_].at(d);
      return is_off ? 1U : 0U;
    });
  }

  const Fabric& fabric_;
  const Shape& grid_;
  std::size_t last_;
  unsigned lanes_;
  SwitchId origin_;
  IdVector<SwitchId, Coordinates> places_;
};

}  // namespace

RankedDraft in_grid_order(const Fabric& fabric, const Shape& grid, unsigned lanes, SwitchId origin,
                          const EngineOptions& options) {
  const GridOrder order(fabric, grid, lanes, origin);
  RankedDraft ranked{order.order(), Draft(fabric, Budget(fabric, options.effort))};
  Draft& draft = ranked.draft;
  order.route_hosts(draft.tables);
  const auto count_routes = [&] {
    draft.traffic = traffic_of(fabric, draft.tables, options.demand);
    draft.traffic.charge_for_hops();
  };
  count_routes();
  mend_all(fabric, ranked.order, draft);
  // Routes that ended at a hole were not counted beyond it.
  if (grid.faults() > 0) count_routes();
  if (lanes == 1 || grid.faults() > 0 || options.demand.servers.size() < 2 || options.demand.is_known()) {
    lower_peak(fabric, ranked.order, draft);
  } else {
    lower_peak_to(fabric, ranked.order, near_ecube * peak_of_ecube(fabric, grid), draft);
  }
  return ranked;
}

}  // namespace weft
