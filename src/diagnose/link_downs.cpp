// Tells restarts from flapping. When a server or a switch restarts, all of its links go down together. So a cable flaps
// only if it went down clearly more often than the other cables of the boxes at its ends.
//
// The counts of one server need not agree, since its rails' leaves began to count at different times. A count that
// another of its ports shares is one of restarts, and each leaf's usual count says how much older its counters are.

#include "diagnose/health.hpp"

#include "fabric/names.hpp"

namespace weft {
namespace {

using Count = std::uint64_t;

// Fewer may be someone reseating a cable.
constexpr Count least_flaps = 3;
// For a server of one port, whose adapter has counted none of them.
constexpr Count least_unconfirmed_flaps = 10;
// Far above any real count, and safe to multiply.
constexpr Count most_downs = Count{1} << 30U;

Count quantile(std::vector<Count> counts, std::size_t quarters) {
  if (counts.empty()) return 0;
  const auto place = counts.begin() + static_cast<std::ptrdiff_t>((counts.size() - 1) * quarters / 4);
  std::ranges::nth_element(counts, place);
  return *place;
}

bool agree(Count one, Count other) {
  const auto [low, high] = std::minmax(one, other);
  return high - low <= std::max<Count>(2, high / 8);
}

bool stands_out(Count count, Count restarts, Count least) {
  return count >= restarts + (restarts == 0 ? least : std::max(least, restarts / 2 + 2));
}

class DownsReader {
 public:
  DownsReader(const Fabric& fabric, const PortMap& ports, const PortReadings& readings, bool is_recent)
      : fabric_(fabric), ports_(ports), readings_(readings), is_recent_(is_recent) {
    result_.causes.resize(ports.size());
    result_.family.resize(ports.size(), 0);
    result_.families.emplace_back();
  }

  LinkDowns read() {
    std::vector<EndpointId> named = ports_in_name_order(fabric_, "");
    Servers servers;
    std::erase_if(named, [&](EndpointId host) {
      const bool is_nameless = !has_own_name(fabric_.nodes[fabric_.endpoints[host].node]);
      if (is_nameless) servers.push_back({host});
      return is_nameless;
    });
    for (std::vector<EndpointId>& server : by_server(fabric_, named)) servers.push_back(std::move(server));
    // An adapter forgets its count when its server starts, so the two sides are judged apart.
    for (const bool at_switch : {false, true}) judge_hosts(servers, at_switch);
    judge_trunks();
    for (SenderId id : ports_.ids()) {
      if (ports_[id].port != 0 && ports_[id].peer == no_id<SenderId>)
        note(id, std::min(count(id), most_restarts_), stands_out(count(id), most_restarts_, least_unconfirmed_flaps));
    }
    return std::move(result_);
  }

 private:
  Count count(SenderId id) const { return std::min(most_downs, readings_[id][Counter::link_downed].value); }

  std::vector<Count> counts_of(const std::vector<SenderId>& ids) const {
    std::vector<Count> counts(ids.size());
    std::ranges::transform(ids, counts.begin(), [&](SenderId id) { return count(id); });
    return counts;
  }

  void add_family(const std::vector<SenderId>& ids) {
    for (SenderId id : ids) result_.family[id] = static_cast<std::uint32_t>(result_.families.size());
    result_.families.push_back(ids);
  }

  void note(SenderId id, Count restarts, bool flaps) {
    LinkDowns::Cause cause = result_.causes[id];
    cause.restarts = std::max(cause.restarts, flaps ? restarts : count(id));
    if (flaps && count(id) - restarts >= cause.flaps)
      std::tie(cause.flaps, cause.counted_at) = std::pair(count(id) - restarts, id);
    result_.causes[id] = cause;
    if (ports_[id].peer != no_id<SenderId>) result_.causes[ports_[id].peer] = cause;
  }

  SenderId sender_of(EndpointId host, bool at_switch) const {
    const SenderId id = sender_at(fabric_, fabric_.endpoints[host].at, fabric_.endpoints[host].switch_port);
    return at_switch ? id : ports_[id].peer;
  }

  void judge_hosts(const Servers& servers, bool at_switch) {
    std::vector<Count> all;
    usual_.assign(fabric_.switches.size(), std::nullopt);
    for (SwitchId at : fabric_.switches.ids()) {
      std::vector<SenderId> own;
      for (EndpointId host : fabric_.switches[at].hosts) own.push_back(sender_of(host, at_switch));
      add_family(own);
      const std::vector<Count> counts = counts_of(own);
      all.insert(all.end(), counts.begin(), counts.end());
      if (own.size() > 3) usual_[at] = quantile(counts, 2);
    }
    fleet_ = quantile(all, 3);
    for (const std::vector<EndpointId>& server : servers) {
      std::vector<SenderId> own;
      own.reserve(server.size());
      for (EndpointId host : server) own.push_back(sender_of(host, at_switch));
      if (own.size() > 2) add_family(own);
      const std::vector<Count> counts = counts_of(own);
      Count fewest = most_downs;
      for (std::size_t i = 0; i < own.size(); ++i) {
        judge_host(server, counts, i, own[i]);
        fewest = std::min(fewest, result_.causes[own[i]].flaps > 0 && own.size() == 1 ? 0 : counts[i]);
        if (result_.causes[own[i]].flaps == 0) most_restarts_ = std::max(most_restarts_, counts[i]);
      }
      result_.restarted_servers += at_switch && fewest > 0 ? 1U : 0U;
    }
  }

  void judge_host(const std::vector<EndpointId>& server, const std::vector<Count>& counts, std::size_t i, SenderId id) {
    const auto sharers = [&](std::size_t one) {
      return static_cast<std::size_t>(
          std::ranges::count_if(counts, [&](Count other) { return agree(counts[one], other); }));
    };
    const std::optional<Count>& usual = usual_[fabric_.endpoints[server[i]].at];
    const Count fleet = std::max(fleet_, usual.value_or(0));
    if (server.size() == 1) {
      const bool is_unconfirmed = fabric_.nodes[ports_[id].node].is_switch() &&
                                  readings_[ports_[id].peer][Counter::link_downed].has_value() &&
                                  count(ports_[id].peer) < least_flaps;
      return note(id, fleet, counts[i] >= 2 * fleet + (is_unconfirmed ? least_unconfirmed_flaps : least_flaps));
    }
    const bool has_common_count = std::ranges::any_of(
        counts, [&](const Count& each) { return sharers(static_cast<std::size_t>(&each - counts.data())) > 1; });
    std::optional<Count> restarts;
    for (std::size_t other = 0; other < counts.size(); ++other) {
      if (agree(counts[other], counts[i]) || (has_common_count ? sharers(other) == 1 : counts[other] > counts[i]))
        continue;
      const Count theirs = usual_[fabric_.endpoints[server[other]].at].value_or(most_downs);
      const Count own = usual.value_or(0);
      const Count older =
          own <= theirs ? 0
                        : std::max(own - theirs, counts[other] * (own - theirs) / std::max<Count>(theirs, own / 8 + 1));
      restarts = std::max(restarts.value_or(0), counts[other] + older);
    }
    // The two ports of one module share their faults too.
    const bool is_shared =
        sharers(i) > 1 && (2 * sharers(i) >= counts.size() || counts[i] < 2 * fleet + least_unconfirmed_flaps);
    note(id, restarts.value_or(0), restarts && !is_shared && stands_out(counts[i], *restarts, least_flaps));
  }

  void judge_trunks() {
    const auto counter_of = [&](ChannelId id) {
      const SenderId near = sender_at(fabric_, fabric_.channels[id].from, fabric_.channels[id].from_port);
      return count(near) >= count(ports_[near].peer) ? near : ports_[near].peer;
    };
    IdVector<SwitchId, std::vector<Count>> sorted(fabric_.switches.size());
    for (SwitchId at : fabric_.switches.ids()) {
      std::vector<SenderId> own;
      for (ChannelId id : fabric_.leaving(at)) {
        own.push_back(sender_at(fabric_, at, fabric_.exit_ports[id]));
        sorted[at].push_back(count(counter_of(id)));
      }
      std::ranges::sort(sorted[at]);
      add_family(own);
    }
    const auto usual_at = [&](SwitchId at) {
      return sorted[at].size() < 2 ? 0 : sorted[at][(sorted[at].size() - 1) / 2];
    };
    for (ChannelId id : fabric_.channels.ids()) {
      const Count restarts = std::max(usual_at(fabric_.channels[id].from), usual_at(fabric_.heads[id]));
      note(counter_of(id), restarts, stands_out(count(counter_of(id)), restarts, is_recent_ ? 1 : least_flaps));
    }
  }

  const Fabric& fabric_;
  const PortMap& ports_;
  const PortReadings& readings_;
  bool is_recent_;
  // Of the side that is being judged: each leaf's median, and the upper quartile of all hosts.
  IdVector<SwitchId, std::optional<Count>> usual_;
  Count fleet_ = 0;
  Count most_restarts_ = 0;
  LinkDowns result_;
};

}  // namespace

LinkDowns explain_link_downs(const Fabric& fabric, const PortMap& ports, const PortReadings& readings, bool is_recent) {
  return DownsReader(fabric, ports, readings, is_recent).read();
}

}  // namespace weft
