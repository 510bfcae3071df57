#include "support/naive_check.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <set>

#include <weft/analysis.hpp>

namespace weft::test {
namespace {

using Buffer = std::pair<ChannelId, Vl>;
using Waits = std::set<std::pair<Buffer, Buffer>>;

bool carries(const Fabric& fabric, SwitchId at, Port port, Vl vl) {
  return vl != 15 && (fabric.vls_at(at, port) == 0 || vl < fabric.vls_at(at, port));
}

Waits united(Waits one, const Waits& other) {
  one.insert(other.begin(), other.end());
  return one;
}

struct Walk {
  std::vector<Buffer> buffers;
  bool arrives = false;
};

Walk walk(const Fabric& fabric, const Routing& routing, EndpointId source, TargetId target, Sl sl) {
  Walk result;
  SwitchId at = fabric.endpoints[source].at;
  Port in = fabric.endpoints[source].switch_port;
  if (!carries(fabric, at, in, routing.lanes.at_source(source)[sl])) return result;
  while (result.buffers.size() < 2 * fabric.switches.size() + 2) {
    const Port out = routing.tables.port(at, target);
    const Socket socket = fabric.socket(at, out);
    if (!socket.connected()) break;
    const Vl vl = routing.lanes.at_turn(at, in, out)[sl];
    if (!carries(fabric, at, out, vl) && out != 0) break;
    result.arrives = socket.endpoint == fabric.owner[target];
    if (socket.channel == no_id<ChannelId>) break;
    result.buffers.emplace_back(socket.channel, vl);
    at = fabric.channels[socket.channel].to;
    in = fabric.channels[socket.channel].to_port;
  }
  return result;
}

void add_waits(const Walk& route, Waits& waits) {
  for (std::size_t i = 1; i < route.buffers.size(); ++i) waits.emplace(route.buffers[i - 1], route.buffers[i]);
}

// Drops waits for buffers that themselves wait for nothing, until none is left or none can be dropped.
bool is_acyclic(Waits waits) {
  for (std::size_t dropped = 1; dropped > 0;) {
    std::set<Buffer> waiting;
    for (const auto& wait : waits) waiting.insert(wait.first);
    dropped = std::erase_if(waits, [&](const auto& wait) { return !waiting.contains(wait.second); });
  }
  return waits.empty();
}

struct Tally {
  Waits granted, replies, sl0, all_lids, mixed;
  Waits safe;  // as many of those as close no loop together
  bool with_replies = false, with_sl0 = false;
  std::map<ChannelId, std::uint64_t> loads;
  std::uint64_t disconnected = 0, lost = 0, lost_other = 0;
};

void add_pair(const Fabric& fabric, const Routing& routing, EndpointId from, EndpointId to, Tally& tally) {
  const bool hosts = fabric.is_host(from) && fabric.is_host(to);
  bool all_arrive = true;
  for (TargetId target : fabric.endpoints[to].targets) {
    const Walk route = walk(fabric, routing, from, target, routing.sls.sl(from, target));
    all_arrive = all_arrive && route.arrives;
    add_waits(route, tally.all_lids);
    if (!hosts) continue;
    add_waits(route, tally.granted);
    add_waits(route, tally.replies);
    add_waits(walk(fabric, routing, from, target, 0), tally.sl0);
    for (TargetId back : fabric.endpoints[from].targets)
      add_waits(walk(fabric, routing, from, target, routing.sls.sl(to, back)), tally.replies);
    if (!route.arrives || target != fabric.endpoints[to].targets.first) continue;
    for (const Buffer& buffer : route.buffers) ++tally.loads[buffer.first];
  }
  const bool cabled =
      fabric.switches[fabric.endpoints[from].at].piece == fabric.switches[fabric.endpoints[to].at].piece;
  if (!cabled && hosts) ++tally.disconnected;
  if (cabled && !all_arrive) ++(hosts ? tally.lost : tally.lost_other);
}

void expect_true_loop(const Fabric& fabric, const Routing& routing, const CreditLoop& loop, const Waits& allowed) {
  EXPECT_EQ(loop.empty(), is_acyclic(allowed));
  for (std::size_t i = 0; i < loop.size(); ++i) {
    const LoopStep& next = loop[(i + 1) % loop.size()];
    const std::pair<Buffer, Buffer> wait{{loop[i].channel, loop[i].vl}, {next.channel, next.vl}};
    Waits caused;
    add_waits(walk(fabric, routing, loop[i].source, loop[i].target, loop[i].sl), caused);
    EXPECT_TRUE(caused.contains(wait) && allowed.contains(wait)) << "step " << i;
  }
}

Tally tally_of(const Fabric& fabric, const Routing& routing) {
  Tally tally;
  for (EndpointId from : fabric.endpoints.ids()) {
    for (EndpointId to : fabric.endpoints.ids()) {
      if (from != to) add_pair(fabric, routing, from, to, tally);
    }
  }
  tally.safe = is_acyclic(tally.all_lids) ? tally.all_lids : tally.granted;
  tally.mixed = united(united(tally.safe, tally.replies), tally.sl0);
  tally.with_sl0 = is_acyclic(tally.mixed);
  tally.with_replies = is_acyclic(united(tally.safe, tally.replies));
  if (tally.with_replies) tally.safe = tally.with_sl0 ? tally.mixed : united(tally.safe, tally.replies);
  return tally;
}

using Exits = std::map<SwitchId, std::set<Port>>;

// One source's packet, or its copies, by every exit and under every set of lanes.
void spread(const Fabric& fabric, const Exits& exits, const std::vector<const LaneMaps*>& lanes, EndpointId source,
            Sl sl, bool may_turn_back, Waits& waits) {
  std::set<Buffer> seen;
  const std::function<void(SwitchId, Port, const Buffer*)> leave = [&](SwitchId at, Port in, const Buffer* held) {
    if (!exits.contains(at)) return;
    for (Port out : exits.at(at)) {
      const ChannelId channel = fabric.socket(at, out).channel;
      if (channel == no_id<ChannelId> || (out == in && !may_turn_back)) continue;
      for (const LaneMaps* each : lanes) {
        const Buffer wanted{channel, each->at_turn(at, in, out)[sl]};
        if (!carries(fabric, at, out, wanted.second)) continue;
        if (held != nullptr) waits.emplace(*held, wanted);
        if (seen.insert(wanted).second) leave(fabric.channels[channel].to, fabric.channels[channel].to_port, &wanted);
      }
    }
  };
  leave(fabric.endpoints[source].at, fabric.endpoints[source].switch_port, nullptr);
}

// For routings with at most one group. False if neither has multicast.
bool add_multicast(const Fabric& fabric, const std::vector<const Routing*>& routings, Waits& waits) {
  Exits exits;
  std::vector<const LaneMaps*> lanes;
  std::set<Sl> sls;
  for (const Routing* routing : routings) {
    lanes.push_back(&routing->lanes);
    if (routing->multicast) {
      for (const auto& [at, port] : routing->multicast->at(0).ports) exits[at].insert(port);
      sls.insert(routing->multicast->at(0).sl);
      continue;
    }
    for (ChannelId up : routing->backbone) {
      sls.insert(0);
      if (up == no_id<ChannelId>) continue;
      exits[fabric.channels[up].from].insert(fabric.channels[up].from_port);
      exits[fabric.channels[up].to].insert(fabric.channels[up].to_port);
    }
  }
  for (Sl sl : sls) {
    for (EndpointId source : fabric.endpoints.ids()) spread(fabric, exits, lanes, source, sl, false, waits);
  }
  return !sls.empty();
}

std::map<Lid, TargetId> lids_of(const Fabric& fabric) {
  std::map<Lid, TargetId> targets;
  for (TargetId target : fabric.owner.ids()) targets[fabric.lid(target)] = target;
  return targets;
}

// Returns false if some choice drops the packet. Choices that lead round in a circle show as a credit loop.
bool search_choices(const Fabric& fabric, const Routing& routing, EndpointId source, TargetId target, Waits& waits) {
  const Sl sl = routing.sls.sl(source, target);
  std::vector<Buffer> way;
  std::set<Buffer> done;
  const std::function<bool(SwitchId, Port)> leave = [&](SwitchId at, Port in) {
    std::set<Port> exits{routing.tables.port(at, target)};
    const std::span<const Port> group = routing.groups.of(at, target, sl);
    exits.insert(group.begin(), group.end());
    if (!group.empty()) exits.erase(in);
    bool arrives = !exits.empty();
    for (Port out : exits) {
      const Socket socket = fabric.socket(at, out);
      const Buffer next{socket.channel, socket.connected() ? routing.lanes.at_turn(at, in, out)[sl] : Vl{0}};
      if (socket.channel == no_id<ChannelId> || next.second == drop_vl) {
        arrives &= socket.endpoint == fabric.owner[target];
        continue;
      }
      if (!way.empty()) waits.emplace(way.back(), next);

      if (!done.insert(next).second) continue;
      way.push_back(next);
      arrives &= leave(fabric.channels[next.first].to, fabric.channels[next.first].to_port);
      way.pop_back();
    }
    return arrives;
  };
  return leave(fabric.endpoints[source].at, fabric.endpoints[source].switch_port);
}

}  // namespace

void expect_naive_search_agrees(const Fabric& fabric, const Routing& routing, const Verdict& verdict) {
  Waits of_hosts;
  Waits of_all;
  std::uint64_t lost = 0;
  for (EndpointId from : fabric.endpoints.ids()) {
    for (EndpointId to : fabric.endpoints.ids()) {
      if (from == to) continue;
      const bool hosts = fabric.is_host(from) && fabric.is_host(to);
      bool arrives = true;
      for (TargetId target : fabric.endpoints[to].targets)
        arrives &= search_choices(fabric, routing, from, target, hosts ? of_hosts : of_all);
      lost += hosts && !arrives ? 1U : 0U;
    }
  }
  EXPECT_EQ(verdict.deadlock_free(), is_acyclic(of_hosts));
  EXPECT_EQ(verdict.deadlock_free_all_lids(), is_acyclic(united(of_hosts, of_all)));
  EXPECT_EQ(verdict.reach.unreachable_pairs(), lost);
  const CreditLoop& loop = verdict.loops.granted;
  for (std::size_t i = 0; i < loop.size(); ++i) {
    const LoopStep& next = loop[(i + 1) % loop.size()];
    Waits caused;
    search_choices(fabric, routing, loop[i].source, loop[i].target, caused);
    EXPECT_TRUE(caused.contains({{loop[i].channel, loop[i].vl}, {next.channel, next.vl}})) << "step " << i;
  }
}

bool naive_transition_is_safe(const Fabric& earlier, const Routing& before, const Fabric& fabric,
                              const Routing& after) {
  const Tally tally = tally_of(fabric, after);
  Waits waits = united(tally.safe, tally.all_lids);
  add_multicast(fabric, {&before, &after}, waits);
  const std::map<Lid, TargetId> old_lids = lids_of(earlier);
  const std::map<Lid, TargetId> new_lids = lids_of(fabric);
  // A LID that nobody had gets the SLs that its owner had.
  const auto old_target = [&](TargetId now) {
    return old_lids.contains(fabric.lid(now)) ? old_lids.at(fabric.lid(now)) : now;
  };
  std::map<Lid, TargetId> all = new_lids;
  all.insert(old_lids.begin(), old_lids.end());
  for (const auto& [lid, target] : all) {
    const bool is_gone = !new_lids.contains(lid);
    Exits exits;
    for (SwitchId at : fabric.switches.ids()) {
      if (old_lids.contains(lid)) exits[at].insert(before.tables.port(at, old_lids.at(lid)));
      if (!is_gone) exits[at].insert(after.tables.port(at, target));
    }
    const EndpointId owner = fabric.owner[target];
    for (EndpointId source : fabric.endpoints.ids()) {
      if (source == owner && !is_gone) continue;
      std::set<Sl> sls{before.sls.sl(source, is_gone ? target : old_target(target))};
      if (!is_gone) sls.insert(after.sls.sl(source, target));
      const bool of_hosts = fabric.is_host(source) && (is_gone || fabric.is_host(owner));
      if (of_hosts && tally.with_sl0) sls.insert(0);
      for (TargetId back : of_hosts&& tally.with_replies ? fabric.endpoints[source].targets : IdRange<TargetId>{}) {
        sls.insert(before.sls.sl(owner, old_target(back)));
        if (!is_gone) sls.insert(after.sls.sl(owner, back));
      }
      for (Sl sl : sls) {
        if (before.lanes.at_source(source)[sl] != 15 || after.lanes.at_source(source)[sl] != 15)
          spread(fabric, exits, {&before.lanes, &after.lanes}, source, sl, true, waits);
      }
    }
  }
  return is_acyclic(waits);
}

void expect_naive_checker_agrees(const Fabric& fabric, const Routing& routing, const Verdict& verdict) {
  const Tally tally = tally_of(fabric, routing);
  Waits with_multicast = tally.safe;
  EXPECT_EQ(verdict.multicast, !add_multicast(fabric, {&routing}, with_multicast) ? MulticastVerdict::unchecked
                               : is_acyclic(with_multicast)                       ? MulticastVerdict::safe
                                                                                  : MulticastVerdict::loop);
  expect_true_loop(fabric, routing, verdict.loops.mixed, tally.mixed);
  EXPECT_EQ(verdict.reach.disconnected_pairs, tally.disconnected);
  EXPECT_EQ(verdict.reach.lost_pairs, tally.lost);
  EXPECT_EQ(verdict.reach.lost_other_pairs, tally.lost_other);
  expect_true_loop(fabric, routing, verdict.loops.granted, tally.granted);
  expect_true_loop(fabric, routing, verdict.loops.replies, tally.replies);
  expect_true_loop(fabric, routing, verdict.loops.sl0, tally.sl0);
  expect_true_loop(fabric, routing, verdict.loops.all_lids, tally.all_lids);
  const Loads loads = loads_of(fabric, routing);
  std::uint64_t max_load = 0;
  for (const auto& [channel, load] : tally.loads) max_load = std::max(max_load, load);
  EXPECT_EQ(loads.max_load, max_load);
  if (tally.lost == 0) {
    EXPECT_LE(loads.load_bound, max_load);
    EXPECT_GE(loads.stretch, 1);
  }
}

}  // namespace weft::test
