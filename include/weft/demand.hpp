#pragma once

// The traffic that a routing is balanced for, or judged under. It never decides which pairs are connected: all are.

#include <vector>

#include <weft/fabric.hpp>

namespace weft {

struct Flow {
  EndpointId source{};
  EndpointId destination{};
  double weight = 1;
};

// Only the ratios of the weights matter to an engine.
struct Demand {
  double all_pairs = 1;       // the weight of every ordered pair of hosts
  std::vector<Flow> flows{};  // on top of that
};

// Throws InputError unless each flow joins two hosts, and each weight is from 0 to 1e30.
void require_valid(const Fabric& fabric, const Demand& demand);

}  // namespace weft
