#pragma once

// The graphs behind the specs: which switches there are, how many hosts each has, and which are linked.

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "topology/generate/spec_arguments.hpp"

namespace weft {

struct Graph {
  struct Vertex {
    std::string label;
    std::uint32_t hosts;
    // For a rail-optimised leaf: its hosts are this rail of the servers from `first_server` on.
    std::optional<std::uint32_t> rail{};
    std::uint32_t first_server = 0;
  };
  std::vector<Vertex> switches;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> links;  // ports are handed out in this order
  std::uint32_t ports = 0;                                     // of each switch, if the design fixes them
};

// The size is known before the graph is built, so that a spec past a limit is refused at once.
struct GraphPlan {
  double switches;
  double hosts;
  double links;
  std::function<Graph()> build;
};

struct Topology {
  std::string_view name;
  std::string_view example;
  GraphPlan (*plan)(SpecArguments&);
};

std::span<const Topology> topologies();

GraphPlan plan_tree(SpecArguments& arguments);
GraphPlan plan_rails(SpecArguments& arguments);
GraphPlan plan_slim_fly(SpecArguments& arguments);

}  // namespace weft
