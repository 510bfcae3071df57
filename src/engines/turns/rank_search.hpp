#pragma once

// Ranks the buffers so that the forbidden turns carry little weight, and no required turn is forbidden. This is the
// minimum feedback arc set problem. Neither step searches the graph for cycles, so both take near-linear time.

#include <weft/basics.hpp>

#include "engines/turns/turn_weights.hpp"

namespace weft {

// A topological sort that, when a cycle blocks it, takes the buffer with the least weight still to come in for its
// weight going out. It forbids nothing if the turns have no cycle.
BufferRanks sort_by_weight(const TurnGraph& graph);

// Simulated annealing: moves each buffer in turn to a good place among the buffers that it turns from and into.
// `heat` is the starting temperature as a share of a mean turn's weight; at 0 no move makes things worse.
BufferRanks anneal(const TurnGraph& graph, const BufferRanks& start, unsigned sweeps, double heat, Random random);

}  // namespace weft
