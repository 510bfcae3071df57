// Looks at a whole run between two windows of time.

#include "sim/core/simulate.hpp"

#include <map>
#include <stdexcept>

#include "verify/cycles.hpp"

namespace weft::sim {
namespace {

// The output lane whose credits stand for the buffer that a packet is in.
std::size_t feeder_of(const Network& network, const Packet& packet) {
  return network.lane_index(network.wires[packet.held.port()].peer, packet.held.lane());
}

// Calls `visit(shard, port, index of the lane)`.
template <class Visit>
void each_lane(const World& world, Visit visit) {
  const Network& network = world.scenario.network;
  for (ShardId shard : network.shards.ids()) {
    for (PortId port : network.shards[shard]) {
      for (unsigned lane = 0; lane < network.lanes; ++lane)
        visit(*world.shards[raw(shard)], port, network.lane_index(port, lane));
    }
  }
}

struct Starved {
  // Flits that wait for this lane, and the lanes whose credits they hold.
  std::vector<std::pair<std::size_t, std::int32_t>> holders;
  std::int32_t held = 0;
  bool may_move = false;
  std::uint32_t vertex = 0;
};

std::map<std::size_t, Starved> starved_lanes(const World& world) {
  const Network& network = world.scenario.network;
  std::map<std::size_t, Starved> starved;
  each_lane(world, [&](const Shard& shard, PortId, std::size_t index) {
    const LaneState& lane = world.lanes[index];
    if (lane.credits >= network.packet_flits || lane.waiting.empty()) return;
    auto& holders = starved[index].holders;
    shard.packets().each_in_list(lane.waiting.first, [&](const Packet& packet) {
      std::int32_t flits = shard.flits_of(packet);
      const PacketQueue& behind = world.lanes[network.lane_index(packet.held.port(), packet.held.lane())].behind_front;
      shard.packets().each_in_list(behind.first, [&](const Packet& other) { flits += shard.flits_of(other); });
      holders.emplace_back(feeder_of(network, packet), flits);
    });
  });
  for (auto& [index, lane] : starved) {
    std::erase_if(lane.holders, [&](const auto& holder) { return !starved.contains(holder.first); });
    for (const auto& [feeder, flits] : lane.holders) starved.at(feeder).held += flits;
  }
  return starved;
}

}  // namespace

// A lane is dead if packets that wait for dead lanes leave no room in its buffer. Start from all lanes without credits,
// and strike out those that would get some back.
std::vector<TracedHop> find_deadlock(const World& world) {
  const Network& network = world.scenario.network;
  std::map<std::size_t, Starved> starved = starved_lanes(world);
  std::vector<Starved*> freed;
  const auto free_if_room = [&](Starved& lane) {
    if (network.lane_flits - lane.held >= network.packet_flits && !std::exchange(lane.may_move, true))
      freed.push_back(&lane);
  };
  for (auto& entry : starved) free_if_room(entry.second);
  while (!freed.empty()) {
    const Starved* lane = freed.back();
    freed.pop_back();
    for (const auto& [feeder, flits] : lane->holders) {
      starved.at(feeder).held -= flits;
      free_if_room(starved.at(feeder));
    }
  }
  std::erase_if(starved, [](const auto& entry) { return entry.second.may_move; });

  std::vector<std::size_t> lanes;
  for (auto& [index, lane] : starved) {
    lane.vertex = static_cast<std::uint32_t>(lanes.size());
    lanes.push_back(index);
  }
  Digraph waited_for_by;
  for (const auto& [index, lane] : starved) {
    for (const auto& holder : lane.holders) {
      if (starved.contains(holder.first)) waited_for_by.heads.push_back(starved.at(holder.first).vertex);
    }
    waited_for_by.end_vertex();
  }
  std::vector<TracedHop> cycle;
  for (std::uint32_t vertex : find_short_cycle(waited_for_by)) {
    const Wire& wire = network.wires[id_at<PortId>(lanes[vertex] / network.lanes)];
    cycle.push_back({world.scenario.fabric->socket(SwitchId{wire.owner}, wire.number).channel,
                     static_cast<Vl>(lanes[vertex] % network.lanes)});
  }
  return {cycle.rbegin(), cycle.rend()};
}

std::uint64_t audit_conservation(const World& world) {
  const Network& network = world.scenario.network;
  std::vector<std::int32_t> flits(world.lanes.size());
  std::uint64_t in_flight = 0;
  std::uint64_t expected = 0;
  const auto count = [&](const Packet& packet) {
    flits[feeder_of(network, packet)] += world.shards.front()->flits_of(packet);
    ++in_flight;
  };
  for (const std::unique_ptr<Shard>& shard : world.shards) {
    shard->each_under_way(
        count, [&](LaneRef to, std::int32_t credits) { flits[network.lane_index(to.port(), to.lane())] += credits; });
    expected += shard->tally().injected - shard->tally().ejected;
  }
  each_lane(world, [&](const Shard& shard, PortId, std::size_t index) {
    shard.packets().each_in_list(world.lanes[index].waiting.first, count);
    shard.packets().each_in_list(world.lanes[index].behind_front.first, count);
  });
  if (in_flight != expected) throw std::logic_error("the simulator has lost or made up a packet");
  for (std::size_t index = 0; index < flits.size(); ++index) {
    const std::int32_t credits = world.lanes[index].credits;
    if (credits < 0 || flits[index] + credits != network.lane_flits)
      throw std::logic_error("the simulator has lost or made up a credit");
  }
  return in_flight;
}

}  // namespace weft::sim
