#pragma once

#include "routing/routing.hpp"

namespace weft {

// The smallest part of the backbone that joins the members, in each piece of the fabric.
MulticastGroup group_on_backbone(const Fabric& fabric, const Backbone& backbone,
                                 const std::vector<EndpointId>& members);

// The imported groups, or else the whole backbone, which covers every tree that Weft builds on it.
// Nothing if the routing has neither.
std::optional<std::vector<MulticastGroup>> multicast_groups(const Fabric& fabric, const Routing& routing);

}  // namespace weft
