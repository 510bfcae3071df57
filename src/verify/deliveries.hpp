#pragma once

#include <array>
#include <tuple>

#include <weft/verify.hpp>

#include "routing/route_tree.hpp"
#include "verify/senders.hpp"

namespace weft {

class DeadEnds {
 public:
  DeadEnds(const Fabric& fabric, const Routing& routing);

  void read(TargetId target);
  bool can_lose(EndpointId source) const { return lost_route(source).has_value(); }
  std::optional<LostRoute> lost_route(EndpointId source) const;

 private:
  struct Ending {
    Loss cause;
    Port port;
  };

  std::optional<Ending> ending_at(SwitchId at, Port in, Sl sl) const;
  void mark(Sl sl);

  const Fabric& fabric_;
  const Routing& routing_;
  bool lanes_drop_;
  TargetId target_{};
  // For each SL and channel: no_id if all arrive, the channel itself if one can be lost at its end, else the next on
  // the way there.
  std::vector<IdVector<ChannelId, ChannelId>> onward_;
};

// Counts which packets arrive.
class Deliveries {
 public:
  Deliveries(const Fabric& fabric, const Routing& routing, const Senders& senders);

  // An endpoint's targets must be added one after another.
  void add(const RouteTree& tree);
  void merge(const Deliveries& other);

  Reachability reachability() const;

 private:
  struct Example {
    bool involves_switch;  // host pairs are shown first
    TargetId target;
    EndpointId source;
    bool operator<(const Example& other) const {
      return std::tie(involves_switch, target, source) < std::tie(other.involves_switch, other.target, other.source);
    }
  };

  std::uint32_t members_sending_to(const SenderGroup& group, EndpointId destination) const;
  bool arrives(const RouteTree& tree, const SenderGroup& group) const;
  void count_losses(const RouteTree& tree);
  void note_example(const RouteTree& tree, EndpointId source);

  const Fabric& fabric_;
  const Routing& routing_;
  const Senders& senders_;
  bool tables_drop_;  // then packets through the same switch can meet different fates, and each group is traced

  std::shared_ptr<DeadEnds> dead_ends_;  // only for adaptive groups
  Reachability counts_;
  std::array<std::optional<Example>, 6> examples_;  // by cause

  // For each group, the last destinations that it was counted against as lost and as circling.
  std::vector<std::pair<EndpointId, EndpointId>> counted_;
};

// What the cabling alone says, with nothing lost.
Reachability pairs_of(const Fabric& fabric);

}  // namespace weft
