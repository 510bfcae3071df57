// Lays a switch graph out on a lattice whose size is not known beforehand.
//
// Switches are taken most-constrained first, so a box grows one slab at a time. Each goes to a free cell next to all of
// its placed neighbours, with backtracking. A switch whose neighbours lie at both ends of an axis closes that axis into
// a ring. A ring of four is the same graph as two axes of length two, and is found as that.

#include "topology/recognise/lattice.hpp"

#include <algorithm>
#include <deque>
#include <set>

namespace weft {
namespace {

// Whether the link is on a square, or a triangle, whose corner next to `from` satisfies `counts`.
template <class Counts>
bool on_square(const Adjacency& graph, SwitchId from, SwitchId to, Counts counts) {
  return std::any_of(graph[from].begin(), graph[from].end(), [&](const Neighbour& side) {
    if (side.id == to || !counts(side.id)) return false;
    return std::any_of(graph[side.id].begin(), graph[side.id].end(), [&](const Neighbour& corner) {
      return corner.id == to || (corner.id != from && cables_between(graph, corner.id, to) > 0);
    });
  });
}

struct Placement {
  SwitchId at;
  std::vector<SwitchId> next_to;  // earlier switches; none in a piece of its own
};

// The order in which to place the switches.
class PlacementOrder {
 public:
  PlacementOrder(const Adjacency& graph, bool wary)
      : graph_(graph), wary_(wary), placed_(graph.size()), next_to_(graph.size()) {}

  std::vector<Placement> from(SwitchId start) {
    for (SwitchId at = start; at != no_id<SwitchId>; at = pick()) take(at);
    for (SwitchId at : graph_.ids()) {
      if (!placed_[at]) order_.push_back({at, {}});
    }
    return std::move(order_);
  }

 private:
  void take(SwitchId at) {
    placed_[at] = true;
    order_.push_back({at, next_to_[at]});
    for (const Neighbour& other : graph_[at]) {
      if (placed_[other.id]) continue;
      if (wary_ && !on_square(graph_, at, other.id, [](SwitchId) { return true; })) {
        doubtful_.emplace_back(at, other.id);
        continue;
      }
      next_to_[other.id].push_back(at);
      (next_to_[other.id].size() == 1 ? loose_ : pinned_).push_back(other.id);
    }
  }

  SwitchId pick() {
    while (!pinned_.empty() && placed_[pinned_.front()]) pinned_.pop_front();
    if (!pinned_.empty()) return pinned_.front();
    std::erase_if(loose_, [&](SwitchId at) { return placed_[at]; });
    // A guess is refuted soonest if a square with placed switches closes next.
    for (std::size_t i = 0; i < std::min<std::size_t>(loose_.size(), 64); ++i) {
      if (on_square(graph_, next_to_[loose_[i]].front(), loose_[i], [&](SwitchId at) { return placed_[at]; }))
        return loose_[i];
    }
    if (!loose_.empty()) return loose_.front();
    for (const auto& [from, to] : doubtful_) {
      if (placed_[to]) continue;
      next_to_[to] = {from};
      return to;
    }
    return no_id<SwitchId>;
  }

  const Adjacency& graph_;
  bool wary_;
  IdVector<SwitchId, bool> placed_;
  IdVector<SwitchId, std::vector<SwitchId>> next_to_;
  std::deque<SwitchId> pinned_;  // by two or more placed neighbours
  std::deque<SwitchId> loose_;
  std::vector<std::pair<SwitchId, SwitchId>> doubtful_;
  std::vector<Placement> order_;
};

struct Box {
  Cell low{};
  Cell high{};
  unsigned closed = 0;  // a bit for each axis

  std::int32_t length(std::size_t axis) const { return high[axis] - low[axis] + 1; }
  bool is_closed(std::size_t axis) const { return (closed >> axis & 1U) != 0; }
  std::size_t axes() const {
    std::size_t count = 0;
    while (count < most_axes && length(count) > 1) ++count;
    return count;
  }
  std::size_t volume() const {
    std::size_t cells = 1;
    for (std::size_t axis = 0; axis < most_axes; ++axis) cells *= static_cast<std::size_t>(length(axis));
    return cells;
  }

  // Moves the cell, and grows the box to hold it.
  void step(Cell& cell, std::size_t axis, int sign) {
    std::int32_t& moved = cell[axis] += sign;
    if (is_closed(axis)) moved = moved < low[axis] ? high[axis] : moved > high[axis] ? low[axis] : moved;
    low[axis] = std::min(low[axis], moved);
    high[axis] = std::max(high[axis], moved);
  }

  // Whether the cells are neighbours, if need be by closing an axis.
  bool link(const Cell& one, const Cell& other) {
    const auto axis =
        static_cast<std::size_t>(std::mismatch(one.begin(), one.end(), other.begin()).first - one.begin());
    if (axis == most_axes || !std::equal(one.begin() + axis + 1, one.end(), other.begin() + axis + 1)) return false;
    const std::int32_t apart = std::abs(one[axis] - other[axis]);
    if (apart == 1) return true;
    closed |= 1U << axis;
    return apart + 1 == length(axis) && length(axis) != 4;
  }
};

struct Spot {
  Cell cell;
  Box box;  // once the cell is taken
};

class LatticeSearch {
 public:
  LatticeSearch(std::vector<Placement> order, std::size_t most_cells)
      : order_(std::move(order)), most_cells_(most_cells), cells_(order_.size()) {}

  std::optional<Lattice> run() {
    std::vector<std::vector<Spot>> untried{{Spot{}}};
    for (std::size_t steps = 0; !untried.empty() && steps < 12 * order_.size() + 2000; ++steps) {
      const std::size_t depth = untried.size() - 1;
      if (untried.back().empty()) {
        untried.pop_back();
        if (depth > 0) taken_.erase(cells_[order_[depth - 1].at]);
        continue;
      }
      const Spot spot = untried.back().back();
      untried.back().pop_back();
      taken_.insert(cells_[order_[depth].at] = spot.cell);
      if (depth + 1 == order_.size()) return lattice_in(spot.box);
      untried.push_back(spots_for(order_[depth + 1], spot.box));
    }
    return std::nullopt;
  }

 private:
  // The likeliest last: inside the box, then straight on, then along a new axis.
  std::vector<Spot> spots_for(const Placement& placement, const Box& box) const {
    if (placement.next_to.empty()) return any_vacancy(box);
    std::vector<Spot> spots;
    for (std::size_t axis = 0; axis <= std::min(box.axes(), most_axes - 1); ++axis) {
      for (int sign : {+1, -1}) {
        Spot spot{cells_[placement.next_to.front()], box};
        spot.box.step(spot.cell, axis, sign);
        const auto links = [&](SwitchId other) { return spot.box.link(spot.cell, cells_[other]); };
        if ((axis == box.axes() && sign < 0) || spot.box.volume() > most_cells_) continue;
        if (std::all_of(placement.next_to.begin(), placement.next_to.end(), links) && !taken_.contains(spot.cell))
          spots.push_back(spot);
      }
    }
    std::stable_sort(spots.begin(), spots.end(), [](const Spot& a, const Spot& b) {
      return std::tuple(a.box.axes(), a.box.volume(), a.box.closed) >
             std::tuple(b.box.axes(), b.box.volume(), b.box.closed);
    });
    return spots;
  }

  std::vector<Spot> any_vacancy(const Box& box) const {
    Cell cell = box.low;
    for (std::size_t left = box.volume(); left > 0; --left) {
      if (!taken_.contains(cell)) return {{cell, box}};
      for (std::size_t axis = 0; axis < most_axes && ++cell[axis] > box.high[axis]; ++axis) cell[axis] = box.low[axis];
    }
    return {};
  }

  Lattice lattice_in(const Box& box) {
    Lattice lattice{{}, std::move(cells_)};
    for (std::size_t axis = 0; axis < box.axes(); ++axis) {
      lattice.lengths.push_back(static_cast<std::uint32_t>(box.length(axis)));
      for (Cell& cell : lattice.cells) cell[axis] -= box.low[axis];
    }
    return lattice;
  }

  std::vector<Placement> order_;
  std::size_t most_cells_;
  IdVector<SwitchId, Cell> cells_;
  std::set<Cell> taken_;
};

}  // namespace

std::optional<Lattice> lay_out(const Adjacency& graph, std::size_t most_vacancies, unsigned attempt) {
  Random random(attempt);
  SwitchId start{random.below(graph.size())};
  for (int sample = 0; sample < 3; ++sample) {
    const SwitchId other{random.below(graph.size())};
    if (graph[other].size() > graph[start].size()) start = other;
  }
  return LatticeSearch(PlacementOrder(graph, attempt % 2 == 1).from(start), graph.size() + most_vacancies).run();
}

}  // namespace weft
