// In a rail-optimised fabric the servers of one unit have each rail on the same leaf. So the servers that share most of
// a server's leaves vote on where each of its rails belongs.
#include <fmt/format.h>

#include <set>

#include "diagnose/patterns.hpp"
#include "fabric/names.hpp"

namespace weft {
namespace {

// The leaf of each rail; no_id where there is none.
using Leaves = std::vector<SwitchId>;

class RailVoter {
 public:
  RailVoter(const Fabric& fabric, const Servers& servers) : users_(fabric.switches.size()) {
    for (const std::vector<EndpointId>& server : servers) ++count_[leaves_of(fabric, server)];
    for (const auto& [leaves, count] : count_) {
      for (SwitchId at : std::set(leaves.begin(), leaves.end())) users_[at].push_back(&leaves);
    }
  }

  static Leaves leaves_of(const Fabric& fabric, const std::vector<EndpointId>& ports) {
    Leaves leaves;
    for (EndpointId port : ports)
      leaves.push_back(port == no_id<EndpointId> ? no_id<SwitchId> : fabric.endpoints[port].at);
    return leaves;
  }

  // All no_id if the unit is not cabled by rails.
  Leaves meant_for(const Leaves& own) const {
    Votes<const Leaves*> shared;
    for (SwitchId at : own) {
      if (at == no_id<SwitchId>) continue;
      for (const Leaves* other : users_[at]) ++shared[other];
    }
    std::erase_if(shared, [&](const auto& peer) { return 2 * peer.second < own.size(); });
    Leaves meant(own.size(), no_id<SwitchId>);
    for (std::size_t rail = 0; rail < own.size() && !shared.empty(); ++rail) {
      Votes<SwitchId> votes;
      std::size_t voters = 0;
      for (const auto& [peer, common] : shared) {
        votes[(*peer)[rail]] += count_.at(*peer);
        voters += count_.at(*peer);
      }
      if (const auto [leaf, count] = winner(votes); 3 * count >= 2 * voters && count > 2) meant[rail] = leaf;
    }
    std::set<SwitchId> distinct(meant.begin(), meant.end());
    distinct.erase(no_id<SwitchId>);
    return distinct.size() > 1 ? meant : Leaves(own.size(), no_id<SwitchId>);
  }

 private:
  Votes<Leaves> count_;
  IdVector<SwitchId, std::vector<const Leaves*>> users_;
};

std::string_view adapter_of(const Fabric& fabric, EndpointId host) {
  return trim(trim(fabric.nodes[fabric.endpoints[host].node].name).substr(server_of(fabric, host).size()));
}

// Servers that have most of the usual adapters and no others, with no_id for the rest.
Servers servers_lacking_rails(const Fabric& fabric, const Roles& roles, const std::vector<std::string_view>& adapters) {
  std::map<std::string_view, std::vector<EndpointId>> by_server;
  for (EndpointId port : roles.other) by_server[server_of(fabric, port)].push_back(port);
  Servers servers;
  for (const auto& [name, ports] : by_server) {
    std::vector<EndpointId> rails(adapters.size(), no_id<EndpointId>);
    for (EndpointId port : ports) {
      const auto rail = std::ranges::find(adapters, adapter_of(fabric, port));
      if (rail != adapters.end()) rails[static_cast<std::size_t>(rail - adapters.begin())] = port;
    }
    const auto absent = static_cast<std::size_t>(std::ranges::count(rails, no_id<EndpointId>));
    if (absent + ports.size() == rails.size() && 2 * absent <= rails.size()) servers.push_back(std::move(rails));
  }
  return servers;
}

}  // namespace

Faults rail_faults(const Fabric& fabric, const Roles& roles) {
  if (!roles.named || roles.compute.empty() || roles.compute.front().size() < 2) return {};
  std::vector<std::string_view> adapters;
  for (std::size_t rail = 0; rail < roles.compute.front().size(); ++rail) {
    Votes<std::string_view> votes;
    for (const std::vector<EndpointId>& server : roles.compute) ++votes[adapter_of(fabric, server[rail])];
    adapters.push_back(winner(votes).first);
  }
  Servers servers = servers_lacking_rails(fabric, roles, adapters);
  servers.insert(servers.end(), roles.compute.begin(), roles.compute.end());
  const RailVoter voter(fabric, roles.compute);
  Faults faults;
  for (const std::vector<EndpointId>& ports : servers) {
    const Leaves own = RailVoter::leaves_of(fabric, ports);
    const Leaves meant = voter.meant_for(own);
    const EndpointId any = std::ranges::min(ports);
    for (std::size_t rail = 0; rail < ports.size(); ++rail) {
      if (meant[rail] == no_id<SwitchId> || meant[rail] == own[rail]) continue;
      if (ports[rail] == no_id<EndpointId>) {
        const Port usual = fabric.endpoints[any].switch_port;
        const bool fits =
            usual <= fabric.switches[meant[rail]].port_count && !fabric.socket(meant[rail], usual).connected();
        faults.push_back({FaultKind::missing,
                          spot_of(fabric.node(meant[rail]), fits ? usual : Port{0}),
                          {fmt::format("{} {}", server_of(fabric, any), adapters[rail])},
                          {},
                          "a rail that the servers beside it have"});
        continue;
      }
      const Endpoint& end = fabric.endpoints[ports[rail]];
      faults.push_back({FaultKind::miscabled, spot_of(fabric.nodes[end.node], end.node_port),
                        spot_of(fabric.node(end.at), end.switch_port), spot_of(fabric.node(meant[rail])),
                        "the leaf of this rail on the servers beside it"});
    }
  }
  return faults;
}

}  // namespace weft
