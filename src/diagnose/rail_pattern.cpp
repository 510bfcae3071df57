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

std::string adapter_of(const Fabric& fabric, EndpointId host) {
  return std::string(trim(trim(fabric.nodes[fabric.endpoints[host].node].name).substr(server_of(fabric, host).size())));
}

std::multiset<std::string> adapters_of(const Fabric& fabric, const std::vector<EndpointId>& ports) {
  std::multiset<std::string> names;
  for (EndpointId port : ports) names.insert(adapter_of(fabric, port));
  return names;
}

class RailReader {
 public:
  RailReader(const Fabric& fabric, const Roles& roles)
      : fabric_(fabric), roles_(roles), rails_(roles.compute.front().size()), voter_(fabric, roles.compute) {
    for (const std::vector<EndpointId>& server : roles.compute) {
      for (std::size_t rail = 0; rail < rails_; ++rail)
        ++names_[{fabric.endpoints[server[rail]].at, rail}][adapter_of(fabric, server[rail])];
    }
  }

  Faults read() {
    std::map<std::set<SwitchId>, Servers> without_peers;
    for (const std::vector<EndpointId>& ports : servers_short_of_rails(fabric_, roles_)) {
      Leaves own = RailVoter::leaves_of(fabric_, ports);
      const std::set<SwitchId> leaves(own.begin(), own.end());
      own.resize(rails_, no_id<SwitchId>);
      const Leaves meant = voter_.meant_for(own);
      std::ranges::min(meant) == no_id<SwitchId> ? without_peers[leaves].push_back(ports)
                                                 : compare(by_leaves(ports, meant), meant);
    }
    for (const auto& [leaves, servers] : without_peers) add_short_servers(leaves, servers);
    for (const std::vector<EndpointId>& ports : roles_.compute) {
      const Leaves meant = voter_.meant_for(RailVoter::leaves_of(fabric_, ports));
      compare(tells_its_rails(ports, meant) ? ports : by_leaves(ports, meant), meant);
    }
    return std::move(faults_);
  }

 private:
  std::string usual_name(SwitchId leaf, std::size_t rail) const { return winner(names_.at({leaf, rail})).first; }

  // Without PCI labels, adapters that are numbered otherwise than those beside them may be in any order.
  bool tells_its_rails(const std::vector<EndpointId>& ports, const Leaves& meant) const {
    const Endpoint& first = fabric_.endpoints[ports.front()];
    if (is_pci_label(fabric_.nodes[first.node].label(first.node_port))) return true;
    const std::multiset<std::string> own = adapters_of(fabric_, ports);
    for (std::size_t rail = 0; rail < rails_; ++rail) {
      if (meant[rail] != no_id<SwitchId> && !own.contains(usual_name(meant[rail], rail))) return false;
    }
    return true;
  }

  // Each port on the rail of its leaf, and the others on the rails that are left.
  std::vector<EndpointId> by_leaves(std::vector<EndpointId> ports, const Leaves& meant) const {
    std::vector<EndpointId> placed(rails_, no_id<EndpointId>);
    for (const bool needs_its_leaf : {true, false}) {
      for (std::size_t rail = 0; rail < rails_; ++rail) {
        const auto fitting = std::ranges::find_if(
            ports, [&](EndpointId port) { return !needs_its_leaf || fabric_.endpoints[port].at == meant[rail]; });
        if (placed[rail] != no_id<EndpointId> || fitting == ports.end()) continue;
        placed[rail] = *fitting;
        ports.erase(fitting);
      }
    }
    return placed;
  }

  void compare(const std::vector<EndpointId>& ports, const Leaves& meant) {
    for (std::size_t rail = 0; rail < rails_; ++rail) {
      if (meant[rail] == no_id<SwitchId>) continue;
      if (ports[rail] == no_id<EndpointId>) {
        add_missing(std::ranges::min(ports), meant[rail], rail);
      } else if (const Endpoint& end = fabric_.endpoints[ports[rail]]; end.at != meant[rail]) {
        faults_.push_back({FaultKind::miscabled, spot_of(fabric_.nodes[end.node], end.node_port),
                           spot_of(fabric_.node(end.at), end.switch_port), spot_of(fabric_.node(meant[rail])),
                           "the leaf of this rail on the servers beside it"});
      }
    }
  }

  void add_missing(EndpointId sibling, SwitchId leaf, std::size_t rail) {
    const Port usual = fabric_.endpoints[sibling].switch_port;
    const Socket socket = fabric_.socket(leaf, usual);
    // It may be there, and not have its name yet.
    if (socket.endpoint != no_id<EndpointId> && !has_own_name(fabric_.nodes[fabric_.endpoints[socket.endpoint].node]))
      return;
    const bool fits = usual <= fabric_.switches[leaf].port_count && !socket.connected();
    faults_.push_back({FaultKind::missing,
                       spot_of(fabric_.node(leaf), fits ? usual : Port{0}),
                       {fmt::format("{} {}", server_of(fabric_, sibling), usual_name(leaf, rail))},
                       {},
                       "a rail that the servers beside it have"});
  }

  // The adapters that a whole server of the same kind has besides.
  std::string lacking_adapters(const std::vector<EndpointId>& ports) const {
    const std::multiset<std::string> own = adapters_of(fabric_, ports);
    for (const std::vector<EndpointId>& server : roles_.compute) {
      const std::multiset<std::string> whole = adapters_of(fabric_, server);
      std::vector<std::string> lacking;
      std::ranges::set_difference(whole, own, std::back_inserter(lacking));
      if (lacking.size() == rails_ - ports.size()) return ", without " + printable(join(lacking));
    }
    return "";
  }

  // Servers that share a leaf for each of their rails, where none of them has a further one, have lost a leaf.
  void add_short_servers(const std::set<SwitchId>& leaves, const Servers& servers) {
    const auto shortfall = [&](const std::vector<EndpointId>& ports) {
      return fmt::format("{} of {}{}", ports.size(), counted(rails_, "rail"), lacking_adapters(ports));
    };
    const bool has_whole_peers =
        std::ranges::any_of(names_, [&](const auto& each) { return leaves.contains(each.first.first); });
    if (servers.size() == 1 || leaves.size() != servers.front().size() || has_whole_peers) {
      for (const std::vector<EndpointId>& ports : servers)
        faults_.push_back({FaultKind::missing,
                           {std::string(server_of(fabric_, ports.front()))},
                           {},
                           {},
                           "it has " + shortfall(ports)});
      return;
    }
    std::vector<std::string> names;
    for (const std::vector<EndpointId>& ports : servers) names.emplace_back(server_of(fabric_, ports.front()));
    const std::size_t missing = rails_ - leaves.size();
    faults_.push_back(
        {.kind = FaultKind::missing_switch,
         .detail =
             fmt::format("{} missing, so {} have {}: {}", missing == 1 ? "a leaf is" : grouped(missing) + " leaves are",
                         counted(servers.size(), "server"), shortfall(servers.front()), printable(host_list(names))),
         .value = missing,
         .subject = "beside " + guid_text(fabric_.node(*leaves.begin()).guid)});
  }

  const Fabric& fabric_;
  const Roles& roles_;
  std::size_t rails_;
  RailVoter voter_;
  std::map<std::pair<SwitchId, std::size_t>, Votes<std::string>> names_;  // of the adapters, by leaf and rail
  Faults faults_;
};

}  // namespace

Servers servers_short_of_rails(const Fabric& fabric, const Roles& roles) {
  if (!roles.named || roles.compute.empty()) return {};
  const auto stem_of = [&](EndpointId host) {
    std::string stem = in_lower_case(server_of(fabric, host));
    std::erase_if(stem, [](unsigned char letter) { return std::isdigit(letter) != 0; });
    return stem;
  };
  std::set<std::string> stems;
  for (const std::vector<EndpointId>& server : roles.compute) stems.insert(stem_of(server.front()));
  std::vector<EndpointId> ports = roles.other;
  std::erase_if(ports, [&](EndpointId port) { return !has_own_name(fabric.nodes[fabric.endpoints[port].node]); });
  sort_by_rail(fabric, ports);
  Servers servers = by_server(fabric, ports);
  const std::size_t rails = roles.compute.front().size();
  // With half of the rails or fewer, only its name tells it from a server of another kind.
  std::erase_if(servers, [&](const std::vector<EndpointId>& own) {
    return own.size() >= rails || (2 * own.size() <= rails && !stems.contains(stem_of(own.front())));
  });
  return servers;
}

Faults rail_faults(const Fabric& fabric, const Roles& roles) {
  if (!roles.named || roles.compute.empty() || roles.compute.front().size() < 2) return {};
  return RailReader(fabric, roles).read();
}

}  // namespace weft
