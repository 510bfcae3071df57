#include "sim/core/shard.hpp"

namespace weft::sim {

ShardState::ShardState(World& shared, ShardId own)
    : world(shared),
      scenario(shared.scenario),
      network(scenario.network),
      id(own),
      tables(scenario.tables),
      ports(shared.ports.data()),
      lanes(shared.lanes.data()),
      lane_count(network.lanes),
      packet_flits(network.packet_flits),
      fifo_inputs(!scenario.model.virtual_output_queues),
      observed(scenario.control.enabled() || scenario.kind.adaptive || shared.plan.traffic->schedule ||
               shared.plan.traced != no_id<EndpointId>),
      next_survey(scenario.kind.watch == PolicyKind::Watch::nothing ? never : 0),
      wheel{network.horizon - 1, std::vector<Slot>(network.horizon)},
      random(shared.plan.seed, (1ULL << 32U) + raw(own)),
      packet_mail(network.shards.size()),
      credit_mail(network.shards.size()) {}

Shard::Shard(World& world, ShardId id) : state_(world, id) {
  if (world.plan.then == nullptr) state_.tally.classes.resize(world.plan.traffic->classes.size());
  if (!world.plan.traffic->schedule) start_hosts(state_);
}

void Shard::each_under_way(const std::function<void(const Packet&)>& packet,
                           const std::function<void(LaneRef, std::int32_t)>& credit) const {
  const auto credit_for = [&](std::uint32_t subject) {
    credit({subject & ~one_flit}, (subject & one_flit) != 0 ? 1 : state_.packet_flits);
  };
  for (const Slot& each : state_.wheel.slots) {
    state_.packets.each_in_list(each.arrivals, packet);
    state_.packets.each_in_list(each.fronts, packet);
    state_.wheel.events.each_in_list(each.credits, [&](const Event& event) { credit_for(event.subject); });
  }
  for (std::size_t shard = 0; shard < state_.world.shards.size(); ++shard) {
    for (const Packet& letter : state_.packet_mail.sealed_for(shard, state_.world.windows_done + 1)) packet(letter);
    for (const CreditLetter& letter : state_.credit_mail.sealed_for(shard, state_.world.windows_done + 1))
      credit_for(letter.subject);
  }
}

}  // namespace weft::sim
