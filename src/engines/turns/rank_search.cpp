// Ranks the buffers so that the forbidden turns carry little weight, and no required turn is forbidden. This is the
// minimum feedback arc set problem. Neither step searches the graph for cycles, so both take near-linear time.

#include "engines/turns/make_safe.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <queue>

namespace weft {
namespace {

class WeightedSort {
 public:
  explicit WeightedSort(const TurnGraph& graph) : graph_(graph), state_(graph.buffers().size()) {
    for (BufferId buffer : graph.buffers()) {
      State& state = state_[buffer];
      for (const TurnGraph::Turn& turn : graph.into(buffer)) state.count(turn, +1);
      for (const TurnGraph::Turn& turn : graph.out_of(buffer)) state.weight_out += turn.weight;
      note_change(buffer);
    }
  }

  std::vector<BufferId> run() {
    for (std::size_t done = 0; done < state_.size(); ++done) {
      if (done == order_.size()) place(cheapest_blocked());
      for (const TurnGraph::Turn& turn : graph_.out_of(order_[done])) {
        state_[turn.other].count(turn, -1);
        note_change(turn.other);
      }
    }
    return std::move(order_);
  }

 private:
  struct State {
    double weight_in = 0;
    double weight_out = 0;
    int turns_in = 0;
    int required_in = 0;
    bool placed = false;
    bool changed = false;

    void count(const TurnGraph::Turn& turn, int sign) {
      weight_in += sign * static_cast<double>(turn.weight);
      turns_in += sign;
      required_in += turn.required ? sign : 0;
    }
  };

  void place(BufferId buffer) {
    state_[buffer].placed = true;
    order_.push_back(buffer);
  }

  // The heap is only brought up to date when a cycle blocks the sort.
  void note_change(BufferId buffer) {
    State& state = state_[buffer];
    if (state.placed) return;
    if (state.turns_in == 0) return place(buffer);
    if (state.required_in == 0 && !std::exchange(state.changed, true)) changed_.push_back(buffer);
  }

  // There always is one, since the required turns have no cycle. Prices only fall, so stale entries never surface.
  BufferId cheapest_blocked() {
    for (BufferId buffer : changed_) {
      State& state = state_[buffer];
      state.changed = false;
      if (!state.placed) blocked_.emplace(state.weight_in / (state.weight_out + 1e-3), buffer);
    }
    changed_.clear();
    while (state_[blocked_.top().second].placed) blocked_.pop();
    return blocked_.top().second;
  }

  using Priced = std::pair<double, BufferId>;
  const TurnGraph& graph_;
  IdVector<BufferId, State> state_;
  std::vector<BufferId> order_;
  std::vector<BufferId> changed_;
  std::priority_queue<Priced, std::vector<Priced>, std::greater<>> blocked_;
};

// Positions are real numbers between 0 and the number of buffers, so a move shifts no other buffer.
class Annealer {
 public:
  Annealer(const TurnGraph& graph, Random random) : graph_(graph), random_(random), position_(graph.buffers().size()) {}

  BufferRanks sweep(const BufferRanks& ranks, float temperature) {
    for (BufferId buffer : graph_.buffers()) position_[buffer] = static_cast<float>(ranks[buffer]) + 0.5F;
    for (BufferId buffer : graph_.buffers()) move(buffer, temperature);
    return ranks_from_order(sorted_by_position());
  }

 private:
  using Four [[gnu::vector_size(16)]] = float;

  // By the whole part first, which leaves little for an insertion sort.
  std::vector<BufferId> sorted_by_position() const {
    std::vector<std::uint32_t> starts(position_.size() + 2);
    for (float position : position_) ++starts[static_cast<std::size_t>(position) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<BufferId> order(position_.size());
    for (BufferId buffer : graph_.buffers()) order[starts[static_cast<std::size_t>(position_[buffer])]++] = buffer;
    const auto lower = [&](BufferId a, BufferId b) { return std::pair(position_[a], a) < std::pair(position_[b], b); };
    for (std::size_t whole = 0, begin = 0; whole < starts.size(); begin = starts[whole++]) {
      if (starts[whole] > begin + 1) std::sort(order.data() + begin, order.data() + starts[whole], lower);
    }
    return order;
  }

  // The buffer stays between its nearest required neighbours. Passing another neighbour upwards allows its `gain`.
  // Returns how many thresholds there are, with the lower limit as the first, and the upper limit.
  std::pair<std::size_t, float> list_thresholds(BufferId buffer) {
    const std::span<const TurnGraph::Turn> into = graph_.into(buffer);
    const std::span<const TurnGraph::Turn> out_of = graph_.out_of(buffer);
    float low = 0;
    auto high = static_cast<float>(position_.size());
    for (const auto& turn : into) low = turn.required ? std::max(low, position_[turn.other]) : low;
    for (const auto& turn : out_of) high = turn.required ? std::min(high, position_[turn.other]) : high;
    thresholds_.resize(std::max(thresholds_.size(), into.size() + out_of.size() + 5));
    gains_.resize(thresholds_.size());
    thresholds_[0] = low;
    std::size_t count = 1;
    const auto add = [&](std::span<const TurnGraph::Turn> turns, float sign) {
      for (const auto& turn : turns) {
        const float position = thresholds_[count] = position_[turn.other];
        gains_[count] = sign * turn.weight;
        count += static_cast<unsigned>(low < position) & static_cast<unsigned>(position < high);
      }
    };
    add(into, +1);
    add(out_of, -1);
    return {count, high};
  }

  // The gap above each threshold gets random noise of the size of the temperature on its gain, and the best gap wins.
  // Comparing all pairs, four at a time, is quicker than sorting so few.
  void move(BufferId buffer, float temperature) {
    const auto [count, high] = list_thresholds(buffer);
    float best_gain = -std::numeric_limits<float>::infinity();
    float low = 0;
    for (std::size_t first = 0; first < count; first += 4) {
      Four own;
      std::memcpy(&own, &thresholds_[first], sizeof own);
      Four gains{};
      for (std::size_t other = 1; other < count; ++other)
        gains += thresholds_[other] <= own ? Four{} + gains_[other] : Four{};
      std::uint64_t noise = random_.next();
      for (std::size_t n = 0; n < std::min<std::size_t>(4, count - first); ++n, noise >>= 16U) {
        const float noisy = gains[n] + (temperature + 1e-3F) * 0x1p-16F * static_cast<float>(noise & 0xffffU);
        low = noisy > best_gain ? own[n] : low;
        best_gain = std::max(best_gain, noisy);
      }
    }
    float next = high;
    for (float threshold : std::span(thresholds_).first(count))
      next = std::min(next, threshold > low ? threshold : high);
    const float chosen = low + (next - low) * static_cast<float>(random_.unit());
    if (low < chosen && chosen < next) position_[buffer] = chosen;
  }

  const TurnGraph& graph_;
  Random random_;
  IdVector<BufferId, float> position_;
  std::vector<float> thresholds_;
  std::vector<float> gains_;
};

double mean_turn_weight(const TurnGraph& graph) {
  double total = 0;
  double turns = 1;
  for (BufferId buffer : graph.buffers()) {
    for (const auto& turn : graph.out_of(buffer)) total += turn.weight;
    turns += static_cast<double>(graph.out_of(buffer).size());
  }
  return total / turns;
}

}  // namespace

BufferRanks sort_by_weight(const TurnGraph& graph) { return ranks_from_order(WeightedSort(graph).run()); }

BufferRanks anneal(const TurnGraph& graph, const BufferRanks& start, unsigned sweeps, double heat, Random random) {
  Annealer annealer(graph, random);
  const double hottest = heat * mean_turn_weight(graph);
  BufferRanks ranks = start;
  for (unsigned sweep = 1; sweep <= sweeps; ++sweep) {
    ranks = annealer.sweep(ranks, static_cast<float>(hottest * std::max(0.0, 1 - 1.1 * sweep / sweeps)));
  }
  return graph.forbidden_weight(ranks) < graph.forbidden_weight(start) ? ranks : start;
}

}  // namespace weft
