#pragma once

#include <weft/routing.hpp>

namespace weft {

// With as much of `part` as there is.
Backbone spanning_tree(const Fabric& fabric, const Backbone& part);

// Its backbone if that is whole, and else one whose turns close as few cycles with its routes as were found.
Backbone tree_that_suits(const Fabric& fabric, const Routing& routing);

ForwardingTables routes_along(const Fabric& fabric, const Backbone& tree);

// Spanning trees from the one to the other, both included. For each two in a row some numbering of the switches makes
// every parent the lower, so the routes along both are up*/down* routes, and can be changed into each other.
using TreeWay = std::vector<Backbone>;

// One for each of some roots. Those with few and shallow trees come first.
std::vector<TreeWay> ways_between(const Fabric& fabric, const Backbone& from, const Backbone& to);

}  // namespace weft
