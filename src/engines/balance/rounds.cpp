#include "engines/balance/balancer.hpp"

#include <list>

namespace weft {

std::vector<Round> rounds_of(const Fabric& fabric) {
  // Enough work to outweigh bringing the two sides' loads together.
  constexpr std::size_t hosts_per_side = 16;
  // What one side does not see must be too little to matter.
  const std::size_t most_unseen = fabric.host_count / 32;
  constexpr std::size_t most_tries = 256;
  std::list<SwitchId> left;
  for (SwitchId at : fabric.switches.ids()) {
    if (!fabric.switches[at].hosts.empty()) left.push_back(at);
  }
  std::vector<Round> rounds;
  IdVector<SwitchId, std::size_t> near_first_side(fabric.switches.size());
  while (!left.empty()) {
    Round& round = rounds.emplace_back();
    for (std::size_t hosts = 0; hosts < hosts_per_side && !left.empty(); left.pop_front()) {
      round[0].push_back(left.front());
      hosts += fabric.switches[left.front()].hosts.size();
      for (ChannelId channel : fabric.leaving(left.front()))
        near_first_side[fabric.channels[channel].to] = rounds.size();
    }
    auto candidate = left.begin();
    for (std::size_t hosts = 0, tries = 0; hosts < hosts_per_side && candidate != left.end() && tries < most_tries;
         ++tries) {
      bool apart = near_first_side[*candidate] != rounds.size() &&
                   std::max<std::size_t>(hosts_per_side, fabric.switches[*candidate].hosts.size()) <= most_unseen;
      for (ChannelId channel : fabric.leaving(*candidate))
        apart = apart && near_first_side[fabric.channels[channel].to] != rounds.size();
      if (!apart) {
        ++candidate;
        continue;
      }
      round[1].push_back(*candidate);
      hosts += fabric.switches[*candidate].hosts.size();
      candidate = left.erase(candidate);
    }
  }
  return rounds;
}

}  // namespace weft
