#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "routing/dependencies.hpp"

namespace weft {

// A directed graph, built a vertex at a time: push its successors, then call `end_vertex`.
struct Digraph {
  std::vector<std::size_t> first_edge{0};
  std::vector<std::uint32_t> heads;

  void end_vertex() { first_edge.push_back(heads.size()); }
  std::uint32_t size() const { return static_cast<std::uint32_t>(first_edge.size() - 1); }
  std::span<const std::uint32_t> successors(std::uint32_t vertex) const {
    return std::span(heads).subspan(first_edge[vertex], first_edge[vertex + 1] - first_edge[vertex]);
  }
};

// The vertices of a short cycle, in order; empty exactly when the graph has no cycle.
std::vector<std::uint32_t> find_short_cycle(const Digraph& graph);

std::vector<TracedHop> find_cycle(const Dependencies& waits);
// Whether a cycle has a dependency that `earlier` lacks.
bool adds_cycle(const Dependencies& waits, const Dependencies& earlier);

}  // namespace weft
