#pragma once

// A schedule on the simulated hosts. Each sends its messages one after another, as whole packets.

#include <unordered_map>

#include "sim/core/scenario.hpp"
#include "sim/schedule/rank_run.hpp"

namespace weft::sim {

class Playback {
 public:
  Playback(const Schedule& schedule, const Scenario& scenario);

  // Where the host's next packet goes; no_id if it has none to send now.
  EndpointId next_packet(EndpointId host, Tick now);
  // That packet will have left by then.
  void note_sent(EndpointId host, Tick gone);
  void note_arrived(EndpointId source, EndpointId destination, Tick now);
  RankRun& run_of(EndpointId host) { return players_[host]->run; }
  // In ticks; nothing if the job has not ended.
  std::optional<RankRun::Time> end_of(const Job& job) const;

 private:
  // Packets have no room for their message's number, so the sender notes the order of its messages here, and the
  // receiver counts packets. It reads an entry only after a packet has crossed to its shard, so the two never touch one
  // at once.
  struct Connection {
    std::vector<const Operation*> messages;
    std::size_t sent = 0;
    std::size_t received = 0;
    std::uint64_t packets_arrived = 0;
  };
  struct Player {
    const Job& job;
    std::uint32_t rank;
    RankRun run;
    std::unordered_map<EndpointId, Connection> connections{};
    std::uint64_t packets_left = 0;  // of the first send
  };

  std::uint64_t packets_of(const Operation& send) const {
    return std::max<std::uint64_t>(1, (send.amount + payload_ - 1) / payload_);
  }

  std::uint64_t payload_;
  IdVector<EndpointId, std::unique_ptr<Player>> players_;
};

}  // namespace weft::sim
