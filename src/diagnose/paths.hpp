// Who goes where: the hops between two hosts, and the hosts that cross one cable.
#pragma once

#include <weft/verify.hpp>

#include "fabric/names.hpp"

namespace weft {

struct Path {
  struct Hop {
    Plug from;
    Plug to;
    Vl lane;
    LinkSpeed speed;
    std::uint64_t routes;    // between hosts, over this cable in this direction
    std::size_t other_ways;  // by an adaptive group
  };
  EndpointId source;
  EndpointId destination;
  Sl sl;
  std::vector<Hop> hops{};
  std::optional<Loss> loss{};
};
// By the static ports, to the destination's base LID.
Path path_between(const Fabric& fabric, Hardware hardware, const Loads& loads, EndpointId source,
                  EndpointId destination);

// One direction of a cable. Under adaptive groups, it lists all who may cross it.
struct Crossing {
  struct Flows {
    EndpointId destination;
    std::vector<EndpointId> sources;
  };
  Plug from;
  Plug to;
  std::vector<Flows> flows{};
};
std::array<Crossing, 2> crossings(const Fabric& fabric, Hardware hardware, SwitchPort cable);

}  // namespace weft
