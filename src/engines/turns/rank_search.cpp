#include "engines/turns/rank_search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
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

// Positions are real numbers in (0, 1), so a move shifts no other buffer.
class Annealer {
 public:
  Annealer(const TurnGraph& graph, Random random) : graph_(graph), random_(random), position_(graph.buffers().size()) {}

  BufferRanks sweep(const BufferRanks& ranks, double temperature) {
    for (BufferId buffer : graph_.buffers()) {
      position_[buffer] = (ranks[buffer] + 0.5) / static_cast<double>(ranks.size());
    }
    for (BufferId buffer : graph_.buffers()) move(buffer, temperature);
    std::vector<BufferId> order = graph_.buffers().to_vector();
    std::sort(order.begin(), order.end(),
              [&](BufferId a, BufferId b) { return std::pair(position_[a], a) < std::pair(position_[b], b); });
    return ranks_from_order(order);
  }

 private:
  // Passing `position` upwards allows this much more weight.
  struct Threshold {
    double position;
    double gain;
  };

  // Lists the neighbours between the nearest required ones, with those two limits first and last.
  void list_thresholds(BufferId buffer) {
    double low = 0;
    double high = 1;
    for (const auto& turn : graph_.into(buffer)) low = turn.required ? std::max(low, position_[turn.other]) : low;
    for (const auto& turn : graph_.out_of(buffer)) high = turn.required ? std::min(high, position_[turn.other]) : high;
    thresholds_.assign(1, {low, 0});
    const auto add = [&](std::span<const TurnGraph::Turn> turns, double sign) {
      for (const auto& turn : turns) {
        const double position = position_[turn.other];
        if (low < position && position < high) thresholds_.push_back({position, sign * turn.weight});
      }
    };
    add(graph_.into(buffer), +1);
    add(graph_.out_of(buffer), -1);
    std::sort(thresholds_.begin() + 1, thresholds_.end(), [](const Threshold& a, const Threshold& b) {
      return std::pair(a.position, a.gain) < std::pair(b.position, b.gain);
    });
    thresholds_.push_back({high, 0});
  }

  // Each gap's gain gets random noise of the size of the temperature, and the best gap wins.
  void move(BufferId buffer, double temperature) {
    list_thresholds(buffer);
    double gain = 0;
    double best_gain = -std::numeric_limits<double>::infinity();
    std::size_t best = 0;
    for (std::size_t gap = 0; gap + 1 < thresholds_.size(); ++gap) {
      gain += thresholds_[gap].gain;
      const double noisy = gain + (temperature + 1e-3) * random_.unit();
      if (noisy <= best_gain || thresholds_[gap].position == thresholds_[gap + 1].position) continue;
      best_gain = noisy;
      best = gap;
    }
    const double low = thresholds_[best].position;
    const double high = thresholds_[best + 1].position;
    const double chosen = low + (high - low) * random_.unit();
    if (low < chosen && chosen < high) position_[buffer] = chosen;
  }

  const TurnGraph& graph_;
  Random random_;
  IdVector<BufferId, double> position_;
  std::vector<Threshold> thresholds_;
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
    ranks = annealer.sweep(ranks, hottest * std::max(0.0, 1 - 1.1 * sweep / sweeps));
  }
  return graph.forbidden_weight(ranks) < graph.forbidden_weight(start) ? ranks : start;
}

}  // namespace weft
