// What a policy may know, and the refusal of anything more.

#include "sim/core/shard_state.hpp"

namespace weft::sim {

SwitchId Senses::destination() const { return shard_.network.hosts[packet_.destination].at; }

Random& Senses::random() { return shard_.random; }

std::int32_t Senses::port_buffer() const { return shard_.network.port_flits(); }

PortId Senses::link(SwitchId at, Port port) const {
  if (shard_.scenario.fabric->socket(at, port).channel == no_id<ChannelId>)
    throw Refusal("the policy asks about a port that leads to no switch");
  return shard_.network.port(at, port);
}

std::int32_t Senses::backlog(Port port) const { return backlog_of(shard_, link(at_, port)); }

PortReport Senses::own_report(Port port) {
  if (shard_.world.reports.empty()) throw Refusal("the policy reads reports, but does not declare what it watches");
  return update_report(shard_, link(at_, port));
}

PortReport Senses::heard(Port via, Port theirs) const {
  if (shard_.world.notices.empty()) return {};
  const Notices& notices = shard_.world.notices[link(at_, via)];
  const std::vector<PortReport>& known = notices.arrival <= shard_.now ? notices.coming : notices.heard;
  return theirs < known.size() ? known[theirs] : PortReport{};
}

std::int32_t Senses::backlog_at(SwitchId at, Port port) const {
  if (!shard_.scenario.kind.oracle)
    throw Refusal("the policy reads another switch's queue, but is not declared an oracle");
  return backlog_of(shard_, link(at, port));
}

bool Senses::is_traced() const { return packet_.is(Packet::traced); }

void Senses::note(const std::string& reason) {
  shard_.tracer.reason += (shard_.tracer.reason.empty() ? "" : "; ") + reason;
}

}  // namespace weft::sim
