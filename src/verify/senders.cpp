#include "verify/senders.hpp"

#include <algorithm>

namespace weft {
namespace {

// No packet leaves by the port that it came in on, so a port in an adaptive group has other ways than its neighbours.
bool is_in_a_group(const AdaptiveGroups& groups, const Endpoint& end) {
  return !groups.empty() && std::ranges::any_of(groups.ports[end.at], [&](const std::vector<Port>& ports) {
    return std::ranges::count(ports, end.switch_port) > 0;
  });
}

bool send_alike(const Fabric& fabric, const Routing& routing, EndpointId a, EndpointId b) {
  const Endpoint& one = fabric.endpoints[a];
  const Endpoint& other = fabric.endpoints[b];
  if (is_in_a_group(routing.groups, one) || is_in_a_group(routing.groups, other)) return false;
  if (routing.sls.class_of(a) != routing.sls.class_of(b)) return false;
  if (routing.lanes.at_source(a) != routing.lanes.at_source(b)) return false;
  // A reply takes the SL of the request that came to this endpoint, so its classes as a target matter too.
  for (std::uint32_t n = 0; n < std::max(one.targets.size(), other.targets.size()); ++n) {
    if (routing.sls.class_of(one.targets[n % one.targets.size()]) !=
        routing.sls.class_of(other.targets[n % other.targets.size()])) {
      return false;
    }
  }
  for (unsigned out = 1; !routing.lanes.is_single_lane() && out <= fabric.switches[one.at].port_count; ++out) {
    const Port port = static_cast<Port>(out);
    if (!fabric.socket(one.at, port).connected()) continue;
    if (routing.lanes.at_turn(one.at, one.switch_port, port) !=
        routing.lanes.at_turn(one.at, other.switch_port, port)) {
      return false;
    }
  }
  return true;
}

void add_groups(const Fabric& fabric, const Routing& routing, const std::vector<EndpointId>& neighbours,
                std::vector<SenderGroup>& groups, IdVector<EndpointId, EndpointId>& leader) {
  const auto earlier = static_cast<std::ptrdiff_t>(groups.size());
  for (EndpointId id : neighbours) {
    const auto group = std::find_if(groups.begin() + earlier, groups.end(), [&](const SenderGroup& candidate) {
      return send_alike(fabric, routing, candidate.first, id);
    });
    leader[id] = group == groups.end() ? id : group->first;
    if (group == groups.end()) {
      groups.push_back({id, no_id<EndpointId>, 1, fabric.endpoints[id].at});
    } else if (++group->size == 2) {
      group->second = id;
    }
  }
}

}  // namespace

Senders group_senders(const Fabric& fabric, const Routing& routing) {
  Senders senders;
  senders.leader.resize(fabric.endpoints.size());
  for (const Switch& each : fabric.switches) {
    add_groups(fabric, routing, each.hosts.to_vector(), senders.hosts, senders.leader);
    std::vector<EndpointId> others = each.aggregation_nodes.to_vector();
    for (EndpointId router : each.routers) others.push_back(router);
    others.push_back(each.self);
    add_groups(fabric, routing, others, senders.others, senders.leader);
  }
  return senders;
}

}  // namespace weft
