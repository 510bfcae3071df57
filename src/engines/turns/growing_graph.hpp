#pragma once

// Takes new dependencies only while they close no cycle.
//
// It keeps the buffers in a topological order, so most additions cost one comparison. One that runs against the order
// searches the buffers between its ends, and moves those that it reaches behind it. A graph that starts with a cycle
// has no such order, and every addition searches.

#include "routing/dependencies.hpp"

namespace weft {

class GrowingGraph {
 public:
  GrowingGraph(const Fabric& fabric, Dependencies start, unsigned vl_span);

  bool is_acyclic() const { return !order_.empty() || place_.empty(); }
  // Of each buffer in that order.
  const std::vector<std::uint32_t>& places() const { return place_; }
  Dependencies& dependencies() { return graph_; }

  bool try_add(TracedHop held, TracedHop wanted) { return graph_.has(held, wanted) || try_new(held, wanted); }
  // Stops at the first that does not fit, and returns whether there was none.
  bool try_add_all(const Dependencies& more);
  // Keeps or takes back all that was added since the last call, and returns `keep`.
  bool settle(bool keep);

 private:
  bool try_new(TracedHop held, TracedHop wanted);
  bool reaches(std::uint32_t from, std::uint32_t to);

  Dependencies graph_;
  Dependencies refused_;
  std::vector<std::pair<TracedHop, TracedHop>> unsettled_;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> place_;
  std::vector<std::uint64_t> last_search_;  // that reached each buffer
  std::uint64_t searches_ = 0;
  std::vector<std::uint32_t> pending_;
};

}  // namespace weft
