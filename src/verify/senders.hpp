#pragma once

#include <weft/routing.hpp>

namespace weft {

// Endpoints of one switch whose packets get the same SLs and VLs, so that following one of them covers all.
struct SenderGroup {
  EndpointId first;
  EndpointId second;  // no_id if `first` is alone
  std::uint32_t size;
  SwitchId at;

  // A member that is not the destination, or no_id.
  EndpointId other_than(EndpointId destination) const { return first == destination ? second : first; }
};

struct Senders {
  std::vector<SenderGroup> hosts;
  std::vector<SenderGroup> others;
  IdVector<EndpointId, EndpointId> leader;  // the first member of each endpoint's group
};

Senders group_senders(const Fabric& fabric, const Routing& routing);

}  // namespace weft
