// Two ways to split the switches into a dragonfly's groups.

#include "topology/recognise/adjacency.hpp"

#include <algorithm>
#include <cmath>

namespace weft {
namespace {

constexpr std::uint32_t ungrouped = UINT32_MAX;

class CliqueGrower {
 public:
  explicit CliqueGrower(const Adjacency& graph)
      : graph_(graph), labels_(graph.size(), ungrouped), ties_(graph.size()) {}

  void grow(SwitchId seed, std::uint32_t label, std::uint32_t size) {
    for (SwitchId next = seed; next != no_id<SwitchId>; next = --size == 0 ? no_id<SwitchId> : best_candidate()) {
      labels_[next] = label;
      for (const Neighbour& other : graph_[next]) {
        if (labels_[other.id] == ungrouped && ties_[other.id]++ == 0) candidates_.push_back(other.id);
      }
    }
    for (SwitchId at : candidates_) ties_[at] = 0;
    candidates_.clear();
  }

  GroupLabels& labels() { return labels_; }

 private:
  // The most links into the group wins. While all tie, as at first, the links of a candidate's neighbours decide.
  SwitchId best_candidate() const {
    std::uint32_t most = 0;
    for (SwitchId at : candidates_) most = std::max(most, labels_[at] == ungrouped ? ties_[at] : 0);
    std::pair<std::uint32_t, SwitchId> best{0, no_id<SwitchId>};
    for (SwitchId at : candidates_) {
      if (labels_[at] != ungrouped || ties_[at] < most) continue;
      std::uint32_t support = 1;
      for (const Neighbour& other : graph_[at]) support += ties_[other.id];
      if (support > best.first) best = {support, at};
    }
    return best.second;
  }

  const Adjacency& graph_;
  GroupLabels labels_;
  IdVector<SwitchId, std::uint32_t> ties_;
  std::vector<SwitchId> candidates_;
};

class GroupAnnealer {
 public:
  GroupAnnealer(const Adjacency& graph, const GroupPlan& plan, const GroupLabels& start)
      : graph_(graph),
        plan_(plan),
        labels_(graph.size(), ungrouped),
        seats_(std::size_t{plan.count} * plan.size, no_id<SwitchId>),
        seat_of_(graph.size()),
        cables_(std::size_t{plan.count} * plan.count) {
    std::vector<std::uint32_t> filled(plan.count);
    for (SwitchId at : graph.ids()) seat(at, start[at] * plan.size + filled[start[at]]++);
  }

  GroupLabels run() {
    constexpr std::size_t round_length = 400;
    const std::size_t steps = std::min<std::size_t>(4 * round_length * graph_.size(), 200'000);
    GroupLabels best = labels_;
    std::int64_t least = surplus_;
    Random random(1);
    for (std::size_t step = 0; step < steps && least > 0; ++step) {
      const SwitchId at{random.below(graph_.size())};
      if (graph_[at].empty()) continue;
      const std::uint32_t from = seat_of_[at];
      const std::uint32_t to =
          labels_[graph_[at][random.below(graph_[at].size())].id] * plan_.size + random.below(plan_.size);
      if (from / plan_.size == to / plan_.size) continue;
      // The temperature falls and is raised again, since the right one depends on the size of the groups.
      const double cooled = static_cast<double>(step / graph_.size() % round_length) / round_length;
      const double limit = static_cast<double>(surplus_) - (1.2 - cooled) * std::log(random.unit());
      swap_seats(from, to);
      if (static_cast<double>(surplus_) > limit) swap_seats(from, to);
      if (surplus_ < least) std::tie(best, least) = std::pair(labels_, surplus_);
    }
    return best;
  }

 private:
  void count(SwitchId at, int sign) {
    for (const Neighbour& other : graph_[at]) {
      const auto [low, high] = std::minmax(labels_[at], labels_[other.id]);
      if (low == high || high == ungrouped) continue;
      std::int64_t& cables = cables_[std::size_t{low} * plan_.count + high];
      surplus_ -= std::max<std::int64_t>(0, cables - plan_.cables_between);
      cables += sign * std::int64_t{other.cables};
      surplus_ += std::max<std::int64_t>(0, cables - plan_.cables_between);
    }
  }

  void seat(SwitchId at, std::uint32_t place) {
    seats_[place] = at;
    if (at == no_id<SwitchId>) return;
    if (labels_[at] != ungrouped) count(at, -1);
    labels_[at] = place / plan_.size;
    seat_of_[at] = place;
    count(at, +1);
  }

  void swap_seats(std::uint32_t one, std::uint32_t other) {
    const SwitchId displaced = seats_[other];
    seat(seats_[one], other);
    seat(displaced, one);
  }

  const Adjacency& graph_;
  GroupPlan plan_;
  GroupLabels labels_;
  std::vector<SwitchId> seats_;
  IdVector<SwitchId, std::uint32_t> seat_of_;
  std::vector<std::int64_t> cables_;
  std::int64_t surplus_ = 0;
};

}  // namespace

GroupLabels grow_groups(const Adjacency& graph, const GroupPlan& plan) {
  CliqueGrower grower(graph);
  GroupLabels& labels = grower.labels();
  // A group that lacks a switch would take in a stranger, so the best-connected seeds go first.
  std::vector<SwitchId> seeds = graph.ids().to_vector();
  std::stable_sort(seeds.begin(), seeds.end(),
                   [&](SwitchId a, SwitchId b) { return graph[a].size() > graph[b].size(); });
  std::uint32_t grown = 0;
  for (SwitchId seed : seeds) {
    if (labels[seed] == ungrouped && grown < plan.count) grower.grow(seed, grown++, plan.size);
  }
  std::vector<std::uint32_t> sizes(plan.count);
  for (std::uint32_t label : labels) {
    if (label != ungrouped) ++sizes[label];
  }
  std::uint32_t roomy = 0;
  for (std::uint32_t& label : labels) {
    if (label != ungrouped) continue;
    while (sizes[roomy] == plan.size) ++roomy;
    ++sizes[label = roomy];
  }
  // Damage can still mislead a seed or fill a vacancy wrongly. Such a switch has more links into another group.
  for (SwitchId at : graph.ids()) {
    const auto links_into = [&](std::uint32_t label) {
      return std::count_if(graph[at].begin(), graph[at].end(),
                           [&](const Neighbour& other) { return labels[other.id] == label; });
    };
    for (const Neighbour& other : graph[at]) {
      const std::uint32_t label = labels[other.id];
      if (sizes[label] == plan.size || links_into(label) <= links_into(labels[at])) continue;
      --sizes[labels[at]];
      ++sizes[labels[at] = label];
    }
  }
  return labels;
}

GroupLabels anneal_groups(const Adjacency& graph, const GroupPlan& plan) {
  return GroupAnnealer(graph, plan, grow_groups(graph, plan)).run();
}

}  // namespace weft
