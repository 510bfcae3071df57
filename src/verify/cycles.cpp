#include "verify/cycles.hpp"

#include <algorithm>

namespace weft {
namespace {

using Cycle = std::vector<std::uint32_t>;

// A depth-first search: a cycle exists exactly when an edge leads back into the current path.
Cycle any_cycle(const Digraph& graph) {
  enum class Visit : std::uint8_t { not_yet, on_path, done };
  std::vector<Visit> visit(graph.size());
  std::vector<std::size_t> next_edge(graph.first_edge);
  Cycle path;
  for (std::uint32_t start = 0; start < graph.size(); ++start) {
    if (visit[start] == Visit::not_yet) path.push_back(start);
    while (!path.empty()) {
      const std::uint32_t at = path.back();
      visit[at] = Visit::on_path;
      std::size_t edge = next_edge[at];
      while (edge < graph.first_edge[at + 1] && visit[graph.heads[edge]] == Visit::done) ++edge;
      if (edge == graph.first_edge[at + 1]) {
        visit[at] = Visit::done;
        path.pop_back();
        continue;
      }
      const std::uint32_t to = graph.heads[edge];
      next_edge[at] = edge + 1;
      if (visit[to] == Visit::on_path) return {std::find(path.begin(), path.end(), to), path.end()};
      path.push_back(to);
    }
  }
  return {};
}

// The shortest cycle through `start`, if it has fewer than `limit` vertices.
Cycle shorter_cycle_through(const Digraph& graph, std::uint32_t start, std::size_t limit) {
  constexpr std::uint32_t unseen = UINT32_MAX;
  std::vector<std::uint32_t> before(graph.size(), unseen);
  std::vector<std::uint32_t> level{start};
  for (std::size_t length = 1; length < limit && !level.empty(); ++length) {
    std::vector<std::uint32_t> next_level;
    for (std::uint32_t at : level) {
      for (std::uint32_t to : graph.successors(at)) {
        if (to == start) {
          Cycle cycle{at};
          while (cycle.back() != start) cycle.push_back(before[cycle.back()]);
          return {cycle.rbegin(), cycle.rend()};
        }
        if (before[to] != unseen) continue;
        before[to] = at;
        next_level.push_back(to);
      }
    }
    level = std::move(next_level);
  }
  return {};
}

}  // namespace

std::vector<std::uint32_t> find_short_cycle(const Digraph& graph) {
  constexpr std::size_t most_searches = 32;
  const Cycle first = any_cycle(graph);
  Cycle best = first;
  for (std::size_t i = 0; i < first.size(); i += first.size() / most_searches + 1) {
    Cycle shorter = shorter_cycle_through(graph, first[i], best.size());
    if (!shorter.empty()) best = std::move(shorter);
  }
  std::rotate(best.begin(), std::min_element(best.begin(), best.end()), best.end());
  return best;
}

}  // namespace weft
