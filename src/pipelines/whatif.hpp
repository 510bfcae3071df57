#pragma once

#include <functional>

#include "fabric/names.hpp"
#include "pipelines/route.hpp"

namespace weft {

// Cables and switches that fail together.
using Failure = std::vector<SwitchPort>;

std::vector<Failure> each_link(const Fabric& fabric);
std::vector<Failure> each_switch(const Fabric& fabric);

struct Consequence {
  Failure failure;
  std::uint64_t hosts_cut_off = 0;  // gone, or no longer in the piece with the most hosts
  Change change{};
  double bandwidth_lost = 0;  // a share of the hosts' total permutation bandwidth
  std::uint64_t max_load = 0;
  bool passes = false;
  bool transition_safe = false;
  std::string refusal{};
  double harm = 0;                    // the share of its permutation bandwidth that the average remaining host loses
  std::vector<EndpointId> cut_off{};  // in the ids of the whole fabric
  Knowledge knowledge{};              // what `passes` rests on
};

struct WhatIf {
  Fabric fabric;
  CheckedRouting whole;
  std::vector<Consequence> worst_first{};
  Verdict of_source{};  // that of `whole`, unless Weft had to replace the routing that it was given
};

// The request that repairs this routing as it is: with its drains, and under its engine if `auto` would replace that.
RouteRequest request_to_keep(const Fabric& fabric, const Routing& routing, RouteRequest request);

// Throws Refusal if no routing, or no switch, is left.
Assessment assess_failure(const WhatIf& base, const RouteRequest& request, const Failure& failure);

// Re-routes after each failure in turn, as the plugin would. A routing that Weft cannot repair is first replaced by its
// own for the whole fabric, so that like is compared with like.
WhatIf try_failures(Fabric fabric, CheckedRouting whole, const RouteRequest& request,
                    const std::vector<Failure>& failures,
                    const std::function<void(std::size_t done, std::size_t total)>& progress);

}  // namespace weft
