// Switches that share most of the switches above them are siblings, and were meant to be cabled alike. The siblings
// vote on how many cables lead to each upper switch. One that has too many to one place and too few to another has a
// cable in the wrong socket. One that has too few in all has lost some. Switches that carry no compute server are
// compared only with their siblings, since sites cable them as they please.
#include <fmt/format.h>

#include <set>

#include "diagnose/patterns.hpp"
#include "topology/recognise/adjacency.hpp"

namespace weft {
namespace {

using Family = std::vector<SwitchId>;
using CablesTo = std::map<SwitchId, std::uint32_t>;

class TreeReader {
 public:
  TreeReader(const Fabric& fabric, const Shape& tree, const Roles& roles)
      : fabric_(fabric),
        level_(intended_levels(fabric, tree)),
        up_(fabric.switches.size()),
        uplinks_(fabric.switches.size()),
        below_(fabric.switches.size()),
        computes_(fabric.switches.size()),
        is_reported_(fabric.channels.size()) {
    for (const Channel& channel : fabric.channels) {
      if (level_[channel.to] != level_[channel.from] + 1) continue;
      ++uplinks_[channel.from];
      if (up_[channel.from][channel.to]++ == 0) below_[channel.to].push_back(channel.from);
    }
    mark_compute(roles);
  }

  Faults read() {
    std::map<std::pair<std::uint32_t, Port>, std::vector<std::uint32_t>> peers;
    for (SwitchId at : fabric_.switches.ids()) {
      if (computes_[at]) peers[kind_of(at)].push_back(uplinks_[at]);
    }
    for (const auto& [kind, counts] : peers) usual_uplinks_[kind] = usual_count(counts);
    for (const Family& family : families()) {
      const CablesTo pattern = pattern_of(family);
      std::vector<std::uint32_t> counts;
      for (SwitchId at : family) counts.push_back(uplinks_[at]);
      const std::uint32_t usual = pattern.empty() ? 0 : usual_count(counts);
      for (SwitchId at : family)
        compare(at, family, pattern, std::max(usual, computes_[at] ? usual_uplinks_[kind_of(at)] : 0));
    }
    for (ChannelId id : fabric_.channels.ids()) {
      if (is_stray(id) && !is_reported_[id]) report(id, {}, "the levels have no place for it");
    }
    return std::move(faults_);
  }

 private:
  std::pair<std::uint32_t, Port> kind_of(SwitchId at) const { return {level_[at], fabric_.switches[at].port_count}; }

  // It runs sideways, or up past a level.
  bool is_stray(ChannelId id) const {
    const Channel& channel = fabric_.channels[id];
    return !channel.is_loopback() && level_[channel.to] >= level_[channel.from] &&
           level_[channel.to] != level_[channel.from] + 1;
  }

  void mark_compute(const Roles& roles) {
    for (const std::vector<EndpointId>& server : roles.compute) {
      for (EndpointId port : server) computes_[fabric_.endpoints[port].at] = true;
    }
    std::vector<SwitchId> order = fabric_.switches.ids().to_vector();
    std::ranges::stable_sort(order, {}, [&](SwitchId at) { return level_[at]; });
    for (SwitchId at : order) {
      if (level_[at] > 0)
        computes_[at] = std::ranges::any_of(below_[at], [&](SwitchId lower) { return computes_[lower]; });
    }
  }

  // The best connected come first, so that a damaged switch joins a family and founds none.
  std::vector<Family> families() const {
    std::vector<SwitchId> order = fabric_.switches.ids().to_vector();
    std::ranges::stable_sort(order, std::greater(), [&](SwitchId at) { return up_[at].size(); });
    std::vector<Family> found;
    IdVector<SwitchId, std::size_t> family_of(order.size(), SIZE_MAX);
    IdVector<SwitchId, std::size_t> shared(order.size());
    for (SwitchId at : order) {
      std::vector<SwitchId> met;
      for (const auto& [upper, cables] : up_[at]) {
        for (SwitchId other : below_[upper]) {
          if (family_of[other] != SIZE_MAX && computes_[other] == computes_[at] && shared[other]++ == 0)
            met.push_back(other);
        }
      }
      const auto closest = std::ranges::max_element(met, {}, [&](SwitchId other) { return shared[other]; });
      family_of[at] = !met.empty() && 2 * shared[*closest] > up_[at].size() ? family_of[*closest] : found.size();
      found.resize(std::max(found.size(), family_of[at] + 1));
      found[family_of[at]].push_back(at);
      for (SwitchId other : met) shared[other] = 0;
    }
    return found;
  }

  // Empty if a quarter of the cables would break it.
  CablesTo pattern_of(const Family& family) const {
    std::map<SwitchId, Votes<std::uint32_t>> votes;
    for (SwitchId at : family) {
      for (const auto& [upper, cables] : up_[at]) {
        Votes<std::uint32_t>& own = votes.try_emplace(upper, Votes<std::uint32_t>{{0, family.size()}}).first->second;
        --own[0];
        ++own[cables];
      }
    }
    CablesTo pattern;
    std::size_t total = 0;
    std::size_t breaking = 0;
    for (const auto& [upper, own] : votes) {
      const std::uint32_t wanted = winner(own).first;
      if (wanted > 0) pattern[upper] = wanted;
      total += wanted * family.size();
      for (const auto& [cables, count] : own) breaking += count * (std::max(cables, wanted) - std::min(cables, wanted));
    }
    return family.size() > 1 && 4 * breaking <= total ? pattern : CablesTo{};
  }

  // How many siblings use each port for a cable to `upper`.
  Votes<Port> ports_towards(const Family& family, SwitchId upper) const {
    Votes<Port> votes;
    for (ChannelId id : fabric_.leaving(upper)) {
      if (std::ranges::count(family, fabric_.heads[id]) > 0) ++votes[fabric_.channels[id].to_port];
    }
    return votes;
  }

  // A port of `at` that most of the others use for this, and that lacks it here. 0 if there is none.
  Port vacant_port(SwitchId at, SwitchId towards, Votes<Port> votes, bool may_be_taken) {
    const std::size_t most = votes.empty() ? 0 : winner(votes).second;
    std::erase_if(votes, [&](const auto& vote) {
      const Socket socket = fabric_.socket(at, vote.first);
      const bool is_right = socket.channel != no_id<ChannelId> && fabric_.heads[socket.channel] == towards;
      return 2 * vote.second < most || vote.second < 2 || is_right || (socket.connected() && !may_be_taken) ||
             vote.first > fabric_.switches[at].port_count || guessed_.contains({at, vote.first});
    });
    return votes.empty() ? Port{0} : guessed_.emplace(at, winner(votes).first).first->second;
  }

  Spot upper_end(SwitchId at, SwitchId upper, bool may_be_taken) {
    Votes<Port> votes;
    for (ChannelId id : fabric_.leaving(at)) {
      if (level_[fabric_.heads[id]] > level_[at]) ++votes[fabric_.channels[id].to_port];
    }
    return spot_of(fabric_.node(upper), vacant_port(upper, at, votes, may_be_taken));
  }

  // Of several cables to one switch, the odd ones are in the ports that the siblings use least for it.
  std::vector<ChannelId> odd_cables(SwitchId at, const Family& family, const CablesTo& pattern) const {
    std::vector<ChannelId> odd;
    for (ChannelId id : fabric_.leaving(at)) {
      if (is_stray(id) && !is_reported_[id]) odd.push_back(id);
    }
    for (const auto& [upper, cables] : up_[at]) {
      const std::uint32_t wanted = pattern.contains(upper) ? pattern.at(upper) : 0;
      if (pattern.empty() || cables <= wanted) continue;
      std::vector<ChannelId> own = fabric_.leaving(at).to_vector();
      std::erase_if(own, [&, to = upper](ChannelId id) { return fabric_.heads[id] != to; });
      Votes<Port> votes = ports_towards(family, upper);
      std::ranges::stable_sort(own, {}, [&](ChannelId id) { return votes[fabric_.exit_ports[id]]; });
      odd.insert(odd.end(), own.begin(), own.end() - wanted);
    }
    return odd;
  }

  void report(ChannelId id, Spot expected, const char* why) {
    const Channel& channel = fabric_.channels[id];
    is_reported_[id] = is_reported_[channel.reverse] = true;
    faults_.push_back(fault_at(fabric_, FaultKind::miscabled, channel.from, channel.from_port, why));
    faults_.back().expected = std::move(expected);
  }

  void compare(SwitchId at, const Family& family, const CablesTo& pattern, std::uint32_t usual) {
    std::vector<SwitchId> lacking;
    for (const auto& [upper, wanted] : pattern) {
      const auto own = up_[at].find(upper);
      lacking.insert(lacking.end(), wanted - std::min(wanted, own == up_[at].end() ? 0 : own->second), upper);
    }
    std::uint32_t present = uplinks_[at];
    for (ChannelId id : odd_cables(at, family, pattern)) {
      if (lacking.empty()) {
        if (!is_stray(id) && !pattern.contains(fabric_.heads[id]))
          report(id, {}, "no switch like it has a cable there");
        continue;
      }
      const auto meant = std::ranges::max_element(
          lacking, {}, [&](SwitchId upper) { return ports_towards(family, upper)[fabric_.exit_ports[id]]; });
      report(id, upper_end(at, *meant, true), "as on the switches like it");
      lacking.erase(meant);
      present += is_stray(id) ? 1U : 0U;
    }
    for (std::size_t i = 0; present < usual; ++present, ++i) {
      if (i >= lacking.size()) {
        faults_.push_back({FaultKind::missing,
                           spot_of(fabric_.node(at)),
                           {},
                           {},
                           fmt::format("an uplink, of the {} that others of its level have", usual)});
        continue;
      }
      const Port port = vacant_port(at, lacking[i], ports_towards(family, lacking[i]), false);
      faults_.push_back({FaultKind::missing,
                         spot_of(fabric_.node(at), port),
                         upper_end(at, lacking[i], false),
                         {},
                         "an uplink that the switches like it have"});
    }
  }

  const Fabric& fabric_;
  IdVector<SwitchId, std::uint32_t> level_;
  IdVector<SwitchId, CablesTo> up_;
  IdVector<SwitchId, std::uint32_t> uplinks_;
  IdVector<SwitchId, std::vector<SwitchId>> below_;
  IdVector<SwitchId, bool> computes_;
  IdVector<ChannelId, bool> is_reported_;
  std::map<std::pair<std::uint32_t, Port>, std::uint32_t> usual_uplinks_;
  std::set<std::pair<SwitchId, Port>> guessed_;
  Faults faults_;
};

}  // namespace

IdVector<SwitchId, std::uint32_t> intended_levels(const Fabric& fabric, const Shape& tree) {
  IdVector<SwitchId, std::uint32_t> level = tree.level;
  const auto neighbours_on = [&](SwitchId at, std::uint32_t wanted) {
    return std::ranges::count_if(fabric.leaving(at).to_vector(), [&](ChannelId id) {
      return level[fabric.heads[id]] == wanted && fabric.heads[id] != at;
    });
  };
  const std::uint32_t highest = std::ranges::max(level);
  for (std::uint32_t current = 1; current <= highest; ++current) {
    // First those that hung from a switch that has risen.
    for (SwitchId at : fabric.switches.ids()) {
      if (level[at] == current && neighbours_on(at, current - 1) == 0) ++level[at];
    }
    for (SwitchId at : fabric.switches.ids()) {
      if (level[at] == current && neighbours_on(at, current) > neighbours_on(at, current - 1)) ++level[at];
    }
  }
  return level;
}

Faults tree_faults(const Fabric& fabric, const Shape& tree, const Roles& roles) {
  return TreeReader(fabric, tree, roles).read();
}

}  // namespace weft
