#include "sim/schedule/playback.hpp"

namespace weft::sim {

Playback::Playback(const Schedule& schedule, const Scenario& scenario)
    : payload_(std::max(1U, scenario.model.payload_bytes())), players_(scenario.fabric->host_count) {
  const double ticks_per_nanosecond = ticks_per_cycle / scenario.network.cycle_nanoseconds;
  for (const Job& job : schedule.jobs) {
    for (std::uint32_t rank = 0; rank < job.ranks.size(); ++rank) {
      Player& player = *(players_[job.hosts[rank]] =
                             std::make_unique<Player>(Player{job, rank, {job.ranks[rank], ticks_per_nanosecond}}));
      for (const Operation& operation : job.ranks[rank].operations) {
        if (operation.kind == Operation::Kind::send)
          player.connections[job.hosts[operation.peer]].messages.emplace_back();
      }
    }
  }
}

EndpointId Playback::next_packet(EndpointId host, Tick now) {
  Player& player = *players_[host];
  RankRun& run = player.run;
  for (run.advance(now); !run.sends.empty(); run.advance(now)) {
    const Operation& send = player.job.ranks[player.rank].operations[run.sends.front()];
    const EndpointId to = player.job.hosts[send.peer];
    if (to != host) {
      Connection& connection = player.connections.at(to);
      if (player.packets_left == 0) player.packets_left = packets_of(*(connection.messages[connection.sent++] = &send));
      return to;
    }
    run.end_at(run.sends.front(), now);
    run.sends.pop_front();
    run.receive(player.rank, send.tag, now);
  }
  return no_id<EndpointId>;
}

void Playback::note_sent(EndpointId host, Tick gone) {
  Player& player = *players_[host];
  if (--player.packets_left > 0) return;
  player.run.end_at(player.run.sends.front(), gone);
  player.run.sends.pop_front();
}

void Playback::note_arrived(EndpointId source, EndpointId destination, Tick now) {
  Connection& connection = players_[source]->connections.at(destination);
  const Operation& send = *connection.messages[connection.received];
  if (++connection.packets_arrived < packets_of(send)) return;
  connection.packets_arrived = 0;
  ++connection.received;
  players_[destination]->run.receive(players_[source]->rank, send.tag, now);
}

std::optional<RankRun::Time> Playback::end_of(const Job& job) const {
  RankRun::Time last = 0;
  for (EndpointId host : job.hosts) {
    if (!players_[host]->run.is_done()) return std::nullopt;
    last = std::max(last, players_[host]->run.last_end());
  }
  return last;
}

}  // namespace weft::sim
