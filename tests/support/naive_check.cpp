#include "support/naive_check.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>

namespace weft::test {
namespace {

using Buffer = std::pair<ChannelId, Vl>;
using Waits = std::set<std::pair<Buffer, Buffer>>;

struct Walk {
  std::vector<Buffer> buffers;
  bool arrives = false;
};

Walk walk(const Fabric& fabric, const Routing& routing, EndpointId source, TargetId target, Sl sl) {
  Walk result;
  if (routing.lanes.at_source(source)[sl] == 15) return result;
  SwitchId at = fabric.endpoints[source].at;
  Port in = fabric.endpoints[source].switch_port;
  while (result.buffers.size() < 2 * fabric.switches.size() + 2) {
    const Port out = routing.tables.port(at, target);
    const Socket socket = fabric.socket(at, out);
    if (!socket.connected()) break;
    const Vl vl = routing.lanes.at_turn(at, in, out)[sl];
    if (vl == 15 && out != 0) break;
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
  Waits granted, replies, sl0, all_lids;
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

}  // namespace

void expect_naive_checker_agrees(const Fabric& fabric, const Routing& routing, const Verdict& verdict) {
  Tally tally;
  for (EndpointId from : fabric.endpoints.ids()) {
    for (EndpointId to : fabric.endpoints.ids()) {
      if (from != to) add_pair(fabric, routing, from, to, tally);
    }
  }
  EXPECT_EQ(verdict.reach.disconnected_pairs, tally.disconnected);
  EXPECT_EQ(verdict.reach.lost_pairs, tally.lost);
  EXPECT_EQ(verdict.reach.lost_other_pairs, tally.lost_other);
  expect_true_loop(fabric, routing, verdict.loops.granted, tally.granted);
  expect_true_loop(fabric, routing, verdict.loops.replies, tally.replies);
  expect_true_loop(fabric, routing, verdict.loops.sl0, tally.sl0);
  expect_true_loop(fabric, routing, verdict.loops.all_lids, tally.all_lids);
  std::uint64_t max_load = 0;
  for (const auto& [channel, load] : tally.loads) max_load = std::max(max_load, load);
  EXPECT_EQ(verdict.loads.max_load, max_load);
  if (tally.lost == 0) {
    EXPECT_LE(verdict.loads.load_bound, max_load);
    EXPECT_GE(verdict.loads.stretch, 1);
  }
}

}  // namespace weft::test
