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

// A number for each vertex, which two share exactly when each can reach the other.
// Tarjan's search, with a stack of its own.
std::vector<std::uint32_t> strong_parts(const Digraph& graph) {
  constexpr std::uint32_t unset = UINT32_MAX;
  std::vector<std::uint32_t> part(graph.size(), unset);
  std::vector<std::uint32_t> found(graph.size(), unset);
  std::vector<std::uint32_t> lowest(graph.size());
  std::vector<std::uint32_t> open;
  std::vector<std::pair<std::uint32_t, std::size_t>> trail;  // a vertex, and its next edge
  std::uint32_t count = 0;
  const auto enter = [&](std::uint32_t vertex) {
    found[vertex] = lowest[vertex] = count++;
    open.push_back(vertex);
    trail.emplace_back(vertex, graph.first_edge[vertex]);
  };
  for (std::uint32_t start = 0; start < graph.size(); ++start) {
    if (found[start] == unset) enter(start);
    while (!trail.empty()) {
      const auto [at, edge] = trail.back();
      if (edge == graph.first_edge[at + 1]) {
        for (; lowest[at] == found[at] && part[at] == unset; open.pop_back()) part[open.back()] = at;
        trail.pop_back();
      } else if (const std::uint32_t head = graph.heads[edge]; found[head] == unset) {
        enter(head);
      } else {
        if (part[head] == unset) lowest[at] = std::min(lowest[at], lowest[head]);
        ++trail.back().second;
      }
    }
  }
  return part;
}

Digraph as_digraph(const Dependencies& waits) {
  Digraph graph;
  for (std::uint32_t held = 0; held < waits.buffer_count(); ++held) {
    waits.each_wanted(held, [&](std::uint32_t wanted) { graph.heads.push_back(wanted); });
    graph.end_vertex();
  }
  return graph;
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

std::vector<TracedHop> find_cycle(const Dependencies& waits) {
  std::vector<TracedHop> cycle;
  for (std::uint32_t vertex : find_short_cycle(as_digraph(waits))) cycle.push_back(waits.buffer(vertex));
  return cycle;
}

bool adds_cycle(const Dependencies& waits, const Dependencies& earlier) {
  const Digraph graph = as_digraph(waits);
  const std::vector<std::uint32_t> part = strong_parts(graph);
  for (std::uint32_t held = 0; held < graph.size(); ++held) {
    for (std::uint32_t wanted : graph.successors(held)) {
      if (part[held] == part[wanted] && !earlier.has(waits.buffer(held), waits.buffer(wanted))) return true;
    }
  }
  return false;
}

}  // namespace weft
