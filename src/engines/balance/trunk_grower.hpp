#pragma once

// Grows trees of shortest paths that join a trunk as high up as they can, and otherwise take what is least loaded.
//
// It works outwards from the trunk, and so prices only the few channels that lead to it. A switch with hosts that it
// does not reach looks for the cheapest path by itself. The other switches carry no route, and take their ports in
// turn.

#include "engines/balance/channel_loads.hpp"
#include "fabric/distances.hpp"

namespace weft {

class TrunkGrower {
 public:
  TrunkGrower(const Fabric& fabric, ForwardingTables& tables, ChannelLoads& traffic);
  // Routes the host's base LID, and counts its routes. The trunk's channels lead down to the host, the lowest first.
  void route(EndpointId host, std::span<const ChannelId> trunk);

 private:
  // A cable of a switch, as the channel on it that leads towards home.
  struct Link {
    ChannelId channel;
    SwitchId other;
    Port port;  // that the channel leaves by
  };
  // A switch's links lie from `first`: those to nearer switches, then those from farther ones.
  struct Links {
    std::uint32_t first = 0;
    std::uint32_t nearer = 0;
    std::uint32_t farther = 0;
  };
  struct Way {
    std::uint32_t tree = 0;  // the last that gave the switch a way
    std::uint32_t step = 0;
    float cost = 0;
  };

  void aim_at(SwitchId home);
  void sort_links(SwitchId at);
  void spread_idle_switches();
  void join(SwitchId at, SwitchId to, const Link& link, float cost);
  void gather_behind(SwitchId top);
  float find_way(SwitchId at);

  const Fabric& fabric_;
  ForwardingTables& tables_;
  ChannelLoads& traffic_;
  TreeLoads tree_loads_;
  SwitchId home_ = no_id<SwitchId>;
  IdVector<SwitchId, Hops> hops_;
  IdVector<SwitchId, Links> links_of_;
  std::vector<Link> links_;
  std::vector<SwitchId> senders_;  // the switches with hosts in the piece of home

  // Of the tree in hand.
  std::uint32_t tree_ = 0;
  std::span<Port> ports_;
  IdVector<SwitchId, Way> ways_;
  std::vector<TreeStep> steps_;  // each after the one that it forwards to
};

}  // namespace weft
