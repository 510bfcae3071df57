#pragma once

// Which packets can be lost by some choice among the adaptive groups. It marks the channels behind which a packet can
// be lost at the next switch, and then works backwards to all that can lead there.

#include <optional>
#include <vector>

#include <weft/routing.hpp>
#include <weft/verify.hpp>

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

}  // namespace weft
