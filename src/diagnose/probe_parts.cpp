#include "diagnose/probe_parts.hpp"

#include "diagnose/patterns.hpp"
#include "fabric/names.hpp"
#include "routing/route_tree.hpp"

namespace weft {

ProbeParts::ProbeParts(const SavedRouting& source, const std::string& hosts)
    : fabric_(source.fabric),
      routing_(source.routing),
      is_chosen_(fabric_.host_count),
      targets_(fabric_.channels.size()),
      routes_(fabric_.channels.size()) {
  if (hosts.empty()) hosts_ = fabric_.hosts().to_vector();
  for (const std::vector<EndpointId>& server : hosts.empty() ? Servers{} : select_servers(fabric_, hosts, "*"))
    hosts_.insert(hosts_.end(), server.begin(), server.end());
  // A script reaches a host by its name.
  if (hosts.empty())
    std::erase_if(hosts_, [&](EndpointId host) { return !has_own_name(fabric_.nodes[fabric_.endpoints[host].node]); });
  std::ranges::sort(hosts_);
  if (hosts_.size() < 2) throw InputError("pair tests need at least two hosts with names");
  IdVector<SwitchId, std::size_t> sends(fabric_.switches.size());
  for (EndpointId host : hosts_) {
    is_chosen_[host] = true;
    ++sends[fabric_.endpoints[host].at];
  }
  RouteTree tree(fabric_);
  for (EndpointId target : is_adaptive() ? std::vector<EndpointId>{} : hosts_) {
    tree.read(routing_.tables, fabric_.endpoints[target].targets.first);
    IdVector<SwitchId, std::size_t> carries = sends;
    for (auto at = tree.arriving().rbegin(); at != tree.arriving().rend(); ++at) {
      if (carries[*at] == 0 || tree[*at].channel == no_id<ChannelId>) continue;
      carries[tree[*at].to] += carries[*at];
      routes_[tree[*at].channel] += carries[*at];
      targets_[tree[*at].channel].push_back(target);
    }
  }
}

PartId ProbeParts::reverse(PartId part) const {
  const EndpointId host = host_of(part);
  return host == no_id<EndpointId> ? PartId{raw(fabric_.channels[ChannelId{raw(part)}].reverse)}
                                   : of(host, part == of(host, false));
}

Fault ProbeParts::fault_at(PartId part, std::string detail) const {
  const EndpointId host = host_of(part);
  if (host == no_id<EndpointId>) {
    const Channel& channel = fabric_.channels[ChannelId{raw(part)}];
    return weft::fault_at(fabric_, FaultKind::slow, channel.from, channel.from_port, std::move(detail));
  }
  Fault fault = weft::fault_at(fabric_, FaultKind::slow_host, fabric_.endpoints[host].at,
                               fabric_.endpoints[host].switch_port, std::move(detail));
  std::swap(fault.near, fault.far);
  return fault;
}

bool ProbeParts::crossed_by(EndpointId source, EndpointId target, std::vector<PartId>& parts) const {
  parts = {of(source, false), of(target, true)};
  std::vector<ChannelId> route;
  if (!append_route(fabric_, routing_.tables, source, target, route)) return false;
  for (ChannelId id : std::span(route).first(is_adaptive() ? 0 : route.size())) parts.push_back(PartId{raw(id)});
  return true;
}

bool ProbeParts::is_testable(PartId part) const {
  return host_of(part) == no_id<EndpointId> ? !targets_[ChannelId{raw(part)}].empty()
                                            : static_cast<bool>(is_chosen_[host_of(part)]);
}

// It walks the routes to the target backwards. Half of the time it goes on past a switch that has a host.
EndpointId ProbeParts::free_host(SwitchId at, EndpointId target, const std::function<bool(PartId)>& is_taken,
                                 Random& random) const {
  const std::span<const Port> ports = routing_.tables.tree(fabric_.endpoints[target].targets.first);
  EndpointId found = no_id<EndpointId>;
  for (std::size_t hops = 0; at != no_id<SwitchId> && hops < ports.size(); ++hops) {
    std::uint32_t seen = 0;
    for (EndpointId host : fabric_.switches[at].hosts) {
      if (is_chosen_[host] && host != target && !is_taken(of(host, false)) && random.below(++seen) == 0) found = host;
    }
    if (seen > 0 && random.below(2) == 0) break;
    seen = 0;
    const IdRange<ChannelId> leaving = fabric_.leaving(std::exchange(at, no_id<SwitchId>));
    for (ChannelId back : leaving) {
      const Channel& link = fabric_.channels[back];
      if (ports[raw(link.to)] != link.to_port || is_taken(PartId{raw(link.reverse)})) continue;
      if ((is_adaptive() || std::ranges::binary_search(targets_[link.reverse], target)) && random.below(++seen) == 0)
        at = link.to;
    }
  }
  return found;
}

std::optional<PairTest> ProbeParts::test_across(PartId part, const std::function<bool(PartId)>& is_taken,
                                                Random& random) const {
  const auto any_of = [&](const std::vector<EndpointId>& hosts) { return hosts[random.below(hosts.size())]; };
  const EndpointId host = host_of(part);
  PairTest test{0, host, host};
  if (host == no_id<EndpointId>) {
    test.target = any_of(targets_[ChannelId{raw(part)}]);
    if (is_taken(of(test.target, true))) return std::nullopt;
    test.source = free_host(fabric_.channels[ChannelId{raw(part)}].from, test.target, is_taken, random);
  } else {
    (part == of(host, false) ? test.target : test.source) = any_of(hosts_);
  }
  std::vector<PartId> parts;
  if (test.source == no_id<EndpointId> || test.source == test.target || !crossed_by(test.source, test.target, parts) ||
      std::ranges::any_of(parts, is_taken))
    return std::nullopt;
  return test;
}

}  // namespace weft
