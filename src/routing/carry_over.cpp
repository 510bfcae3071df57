#include "routing/carry_over.hpp"

#include <map>

#include <numeric>
#include <weft/threads.hpp>

namespace weft {
namespace {

class Carrier {
 public:
  Carrier(const Fabric& earlier, const Routing& routing, const Fabric& fabric)
      : earlier_(earlier), old_(routing), fabric_(fabric) {}

  CarriedOver run() {
    result_.routing.engine = old_.engine;
    result_.routing.remark = old_.remark;
    match_switches();
    match_endpoints();
    carry_sls();
    if (old_.tables.empty()) return std::move(result_);
    carry_tables();
    carry_lanes();
    carry_order();
    carry_by_lid();
    if (old_.groups.empty() && old_.provenance.knowledge.doubts().empty()) return std::move(result_);
    if (!result_.by_lid) result_.by_lid = result_.routing;
    Knowledge& knowledge = result_.by_lid->provenance.knowledge = old_.provenance.knowledge;
    if (!old_.groups.empty()) knowledge.lack(Part::groups, "the switches route adaptively");
    return std::move(result_);
  }

 private:
  void match_switches() {
    for (SwitchId at : fabric_.switches.ids()) {
      result_.known_switch.add(switch_was_[switch_was_.add(find_switch(earlier_, fabric_.node(at).guid))] !=
                               no_id<SwitchId>);
      result_.gained_cables = result_.gained_cables || !result_.known_switch[at];
    }
    channel_is_.assign(earlier_.channels.size(), no_id<ChannelId>);
    for (ChannelId id : fabric_.channels.ids()) {
      const Channel& channel = fabric_.channels[id];
      const ChannelId was = result_.known_switch[channel.from]
                                ? earlier_.socket(switch_was_[channel.from], channel.from_port).channel
                                : no_id<ChannelId>;
      if (was != no_id<ChannelId> && earlier_.channels[was].to == switch_was_[channel.to] &&
          earlier_.channels[was].to_port == channel.to_port) {
        channel_is_[was] = id;
      } else {
        result_.gained_cables = true;
      }
      result_.known_channel.add(was != no_id<ChannelId> && channel_is_[was] == id);
    }
    result_.lost_cables =
        static_cast<std::size_t>(std::count(channel_is_.begin(), channel_is_.end(), no_id<ChannelId>)) / 2;
  }

  void match_endpoints() {
    std::unordered_map<Guid, EndpointId> by_guid;
    for (EndpointId id : fabric_.endpoints.ids()) {
      const Endpoint& end = fabric_.endpoints[id];
      EndpointId was = result_.known_switch[end.at] ? earlier_.socket(switch_was_[end.at], end.switch_port).endpoint
                                                    : no_id<EndpointId>;
      if (was == no_id<EndpointId> || earlier_.endpoints[was].address.port_guid != end.address.port_guid) {
        if (by_guid.empty()) by_guid = endpoints_by_guid(earlier_);
        was = by_guid.contains(end.address.port_guid) ? by_guid.at(end.address.port_guid) : no_id<EndpointId>;
      }
      endpoint_was_.add(was);
      result_.known_endpoint.add(was != no_id<EndpointId>);
      result_.new_hosts += was == no_id<EndpointId> && fabric_.is_host(id) ? 1U : 0U;
      result_.moved_lids +=
          was != no_id<EndpointId> && earlier_.endpoints[was].address.lid != end.address.lid ? 1U : 0U;
      for (std::uint32_t n = 0; n < end.targets.size(); ++n) {
        const bool known = was != no_id<EndpointId> && n < earlier_.endpoints[was].targets.size();
        target_was_.add(known ? earlier_.endpoints[was].targets[n] : no_id<TargetId>);
        result_.known_target.add(known);
      }
    }
  }

  void carry_sls() {
    PathSls& sls = result_.routing.sls;
    if (old_.sls.class_count == 0) return;
    sls.class_count = old_.sls.class_count;
    sls.between = old_.sls.between;
    for (EndpointId id : fabric_.endpoints.ids()) {
      const Endpoint& end = fabric_.endpoints[id];
      const EndpointId like =
          result_.known_endpoint[id] ? endpoint_was_[id] : endpoint_was_[fabric_.switches[end.at].self];
      sls.source_class.add(like == no_id<EndpointId> ? SlClass{} : old_.sls.class_of(like));
      for (TargetId target : end.targets) {
        sls.target_class.add(like == no_id<EndpointId>
                                 ? SlClass{}
                                 : old_.sls.class_of(result_.known_target[target]
                                                         ? target_was_[target]
                                                         : earlier_.endpoints[like].targets.first));
      }
    }
  }

  void carry_tables() {
    ForwardingTables& tables = result_.routing.tables = ForwardingTables(fabric_);
    std::vector<const Channel*> lost;
    for (ChannelId id : channel_is_.ids()) {
      if (channel_is_[id] == no_id<ChannelId>) lost.push_back(&earlier_.channels[id]);
    }
    const bool same_switches = !result_.gained_cables && fabric_.switches.size() == earlier_.switches.size();
    std::vector<char> broken(fabric_.owner.size(), 1);
    parallel_slices(fabric_.owner.size(), [&](std::size_t begin, std::size_t end) {
      for (TargetId target : id_range<TargetId>(begin, end)) {
        const TargetId was = target_was_[target];
        if (was == no_id<TargetId>) continue;
        const std::span<const Port> old_ports = old_.tables.tree(was);
        if (same_switches) {
          std::copy(old_ports.begin(), old_ports.end(), tables.tree(target).begin());
        } else {
          for (SwitchId at : switch_was_.ids())
            tables.set(at, target, result_.known_switch[at] ? old_ports[raw(switch_was_[at])] : no_route);
        }
        const Endpoint& owner = fabric_.endpoints[fabric_.owner[target]];
        broken[raw(target)] = static_cast<char>(switch_was_[owner.at] != earlier_.home(was) ||
                                                tables.port(owner.at, target) != owner.switch_port ||
                                                std::any_of(lost.begin(), lost.end(), [&](const Channel* channel) {
                                                  return old_ports[raw(channel->from)] == channel->from_port;
                                                }));
      }
    });
    for (TargetId target : fabric_.owner.ids()) {
      if (broken[raw(target)] != 0) result_.broken.push_back(target);
    }
  }

  // A port that had no cable gets the tables of port 0.
  void carry_lanes() {
    if (old_.lanes.is_single_lane()) return;
    LaneMaps& lanes = result_.routing.lanes;
    for (EndpointId id : fabric_.endpoints.ids()) {
      if (result_.known_endpoint[id]) lanes.set_source(fabric_, id, old_.lanes.at_source(endpoint_was_[id]));
    }
    for (SwitchId at : fabric_.switches.ids()) {
      const SwitchId was = switch_was_[at];
      if (was == no_id<SwitchId>) continue;
      each_turn(fabric_, at, [&](Port in, const Channel& out) {
        if (!earlier_.socket(was, out.from_port).connected()) return;
        lanes.set_turn(fabric_, at, in, out.from_port,
                       old_.lanes.at_turn(was, earlier_.socket(was, in).connected() ? in : Port{0}, out.from_port));
      });
    }
  }

  void carry_order() {
    for (SwitchId at : old_.backbone.empty() ? IdRange<SwitchId>{} : fabric_.switches.ids()) {
      const ChannelId up = result_.known_switch[at] ? old_.backbone[switch_was_[at]] : no_id<ChannelId>;
      result_.routing.backbone.add(up == no_id<ChannelId> ? up : channel_is_[up]);
    }
    if (old_.ranks.empty()) return;
    const std::size_t lanes = old_.ranks.size() / earlier_.channels.size();
    result_.routing.ranks.resize(fabric_.channels.size() * lanes);
    // New channels rank above all others.
    std::iota(result_.routing.ranks.begin(), result_.routing.ranks.end(),
              *std::max_element(old_.ranks.begin(), old_.ranks.end()) + 1);
    for (ChannelId was : channel_is_.ids()) {
      if (channel_is_[was] != no_id<ChannelId>)
        std::copy_n(&old_.ranks[raw(was) * lanes], lanes, &result_.routing.ranks[raw(channel_is_[was]) * lanes]);
    }
  }

  void carry_by_lid() {
    const bool same_lids = result_.moved_lids == 0 && fabric_.owner.size() == earlier_.owner.size() &&
                           std::count(target_was_.begin(), target_was_.end(), no_id<TargetId>) == 0;
    result_.lids_differ = !same_lids;
    if (same_lids && !result_.gained_cables && !old_.multicast) return;
    std::vector<TargetId> unclaimed = targets_by_lid(earlier_);
    IdVector<TargetId, TargetId> column_was;
    for (TargetId target : fabric_.owner.ids())
      column_was.add(std::exchange(unclaimed[fabric_.lid(target)], no_id<TargetId>));
    std::erase(unclaimed, no_id<TargetId>);
    for (TargetId stale : unclaimed) column_was.add(stale);

    const Routing& by_guid = result_.routing;
    Routing& held = result_.by_lid.emplace(Routing{old_.engine, ForwardingTables(fabric_, unclaimed.size()),
                                                   by_guid.sls, by_guid.lanes, by_guid.backbone});
    for (TargetId target : column_was.ids()) {
      for (SwitchId at : column_was[target] == no_id<TargetId> ? IdRange<SwitchId>{} : switch_was_.ids()) {
        if (result_.known_switch[at])
          held.tables.set(at, target, old_.tables.port(switch_was_[at], column_was[target]));
      }
    }
    if (held.sls.class_count > 0) {
      held.sls.target_class.resize(column_was.size());
      for (TargetId target : column_was.ids()) {
        if (column_was[target] != no_id<TargetId>)
          held.sls.target_class[target] = old_.sls.class_of(column_was[target]);
      }
      for (TargetId stale : unclaimed) held.sls.source_class.add(old_.sls.class_of(earlier_.owner[stale]));
    }
    held.multicast = multicast_by_port();
  }

  std::optional<std::vector<MulticastGroup>> multicast_by_port() const {
    std::optional<std::vector<MulticastGroup>> groups = multicast_groups(earlier_, old_);
    if (!groups) return groups;
    for (MulticastGroup& group : *groups) {
      for (auto& [at, port] : group.ports) at = find_switch(fabric_, earlier_.node(at).guid);
      std::erase_if(group.ports, [](const auto& entry) { return entry.first == no_id<SwitchId>; });
    }
    return groups;
  }

  const Fabric& earlier_;
  const Routing& old_;
  const Fabric& fabric_;
  CarriedOver result_;
  IdVector<SwitchId, SwitchId> switch_was_;
  IdVector<EndpointId, EndpointId> endpoint_was_;
  IdVector<TargetId, TargetId> target_was_;
  IdVector<ChannelId, ChannelId> channel_is_;
};

}  // namespace

CarriedOver carry_over(const Fabric& earlier, const Routing& routing, const Fabric& fabric) {
  return Carrier(earlier, routing, fabric).run();
}

std::uint64_t pairs_with_another_sl(const Fabric& fabric, const CarriedOver& before, const PathSls& sls,
                                    bool hosts_only) {
  const PathSls& old = before.routing.sls;
  if (old == sls) return 0;
  std::map<std::pair<SlClass, SlClass>, std::uint64_t> sources;
  std::map<std::pair<SlClass, SlClass>, std::uint64_t> targets;
  std::uint64_t to_self = 0;
  for (EndpointId id : hosts_only ? fabric.hosts() : fabric.endpoints.ids()) {
    if (!before.known_endpoint[id]) continue;
    ++sources[{old.class_of(id), sls.class_of(id)}];
    for (TargetId target : fabric.endpoints[id].targets) {
      if (!before.known_target[target]) continue;
      ++targets[{old.class_of(target), sls.class_of(target)}];
      to_self += old.sl(id, target) != sls.sl(id, target) ? 1U : 0U;
    }
  }
  std::uint64_t pairs = 0;
  for (const auto& [from, source_count] : sources) {
    for (const auto& [to, target_count] : targets)
      pairs += old.sl(from.first, to.first) != sls.sl(from.second, to.second) ? source_count * target_count : 0;
  }
  return pairs - to_self;
}

}  // namespace weft
