#include "sim/traffic/patterns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <weft/text.hpp>
#include "sim/core/network.hpp"
#include "sim/schedule/schedule.hpp"
#include "topology/recognise/lattice.hpp"

namespace weft::sim {
namespace {

Pattern from_all(const PatternContext& context, decltype(Pattern::destination) destination) {
  Pattern pattern{IdVector<EndpointId, bool>(context.fabric.host_count), std::move(destination)};
  for (EndpointId host : context.hosts) pattern.sends[host] = true;
  return pattern;
}

// Each host has one partner, given by its number. One that is its own partner stays silent without self-traffic.
template <class PartnerOf>
Pattern by_number(const PatternContext& context, PartnerOf partner_of) {
  std::vector<std::pair<EndpointId, EndpointId>> pairs;
  for (std::size_t number = 0; number < context.hosts.size(); ++number) {
    const std::size_t partner = partner_of(number);
    if (partner != number || context.self_traffic) pairs.emplace_back(context.hosts[number], context.hosts[partner]);
  }
  return pattern_of_pairs(context.fabric, pairs);
}

// A permutation of a larger range becomes one of the hosts by applying it until it lands on a host.
template <class Permute>
Pattern by_walking(const PatternContext& context, Permute permute) {
  return by_number(context, [&](std::size_t number) {
    do {
      number = permute(number);
    } while (number >= context.hosts.size());
    return number;
  });
}

std::vector<std::vector<EndpointId>> hosts_by_group(const PatternContext& context) {
  std::vector<std::vector<EndpointId>> groups(context.shape.group_count);
  for (EndpointId host : context.hosts) groups[context.shape.group[context.fabric.endpoints[host].at]].push_back(host);
  std::erase_if(groups, [](const auto& group) { return group.empty(); });
  return groups;
}

Pattern uniform(const PatternContext& context) {
  const std::size_t choices = context.hosts.size() - (context.self_traffic ? 0 : 1);
  // Without self-traffic, the last host stands in for a source that draws itself.
  Pattern pattern = from_all(
      context, [hosts = context.hosts, choices, self = context.self_traffic](EndpointId source, Random& random) {
        const EndpointId drawn = hosts[random.below(choices)];
        return drawn == source && !self ? hosts.back() : drawn;
      });
  pattern.share = [takes_part = pattern.sends, each = 1 / static_cast<double>(choices), self = context.self_traffic](
                      EndpointId from, EndpointId to) { return takes_part[to] && (self || from != to) ? each : 0; };
  return pattern;
}

Pattern adversarial(const PatternContext& context) {
  if (context.shape.group.empty()) {
    throw Refusal(fmt::format("adv+i needs a fabric with groups, and the shape of this one is {}. Try shift or tornado",
                              to_string(context.shape.kind)));
  }
  auto groups = hosts_by_group(context);
  if (context.argument % groups.size() == 0) {
    throw Refusal(fmt::format("with {}, adv+{} leads back to a host's own group", counted(groups.size(), "group"),
                              context.argument));
  }
  IdVector<EndpointId, std::size_t> home(context.fabric.host_count, SIZE_MAX);
  IdVector<EndpointId, std::size_t> target(context.fabric.host_count);
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (EndpointId host : groups[group])
      std::tie(home[host], target[host]) = std::pair(group, (group + context.argument) % groups.size());
  }
  Pattern pattern = from_all(context, [groups, target](EndpointId source, Random& random) {
    const std::vector<EndpointId>& group = groups[target[source]];
    return group[random.below(group.size())];
  });
  pattern.share = [=](EndpointId from, EndpointId to) {
    return home[to] == target[from] ? 1 / static_cast<double>(groups[home[to]].size()) : 0;
  };
  return pattern;
}

Pattern hotspot(const PatternContext& context) {
  constexpr unsigned usually_one_in = 20;
  std::vector<EndpointId> hot = context.hosts;
  const std::size_t count = context.hot_hosts.value_or(std::max<std::size_t>(1, hot.size() / 100));
  if (count > hot.size())
    throw Refusal(fmt::format("a hot spot of {} needs more than the {} here", count, counted(hot.size(), "host")));
  Random(context.seed, 1).shuffle(hot);
  hot.resize(count);
  Pattern pattern = from_all(
      context, [hot, share = context.share, rest = uniform(context).destination](EndpointId source, Random& random) {
        const bool is_drawn = share ? random.unit() <= *share : random.below(usually_one_in) == 0;
        const EndpointId drawn = is_drawn ? hot[random.below(hot.size())] : source;
        return drawn == source ? rest(source, random) : drawn;
      });
  IdVector<EndpointId, bool> is_hot(context.fabric.host_count);
  for (EndpointId host : hot) is_hot[host] = true;
  const double share = context.share.value_or(1.0 / usually_one_in);
  pattern.share = [=, each = share / static_cast<double>(count), rest = uniform(context).share](EndpointId from,
                                                                                                EndpointId to) {
    return (is_hot[to] && to != from ? each : 0) + (1 - share + (is_hot[from] ? each : 0)) * rest(from, to);
  };
  pattern.classes = {"victims", "to the hot spot"};
  pattern.class_of = [is_hot](EndpointId, EndpointId to) { return is_hot[to] ? 1U : 0U; };
  return pattern;
}

// A host's neighbours are those of its group, or of its switch where there are no groups.
Pattern local(const PatternContext& context) {
  IdVector<EndpointId, std::uint32_t> home(context.fabric.host_count, UINT32_MAX);
  std::vector<std::vector<EndpointId>> members(context.fabric.switches.size());
  for (EndpointId host : context.hosts) {
    const SwitchId at = context.fabric.endpoints[host].at;
    members[home[host] = context.shape.group.empty() ? raw(at) : context.shape.group[at]].push_back(host);
  }
  if (std::ranges::none_of(members, [](const auto& near) { return near.size() > 1; }))
    throw Refusal("local needs hosts that share a group or a switch");
  const double share = context.share.value_or(1);
  Pattern pattern = from_all(context, [=, rest = uniform(context).destination](EndpointId source, Random& random) {
    const std::vector<EndpointId>& near = members[home[source]];
    if (near.size() == 1 || random.unit() > share) return rest(source, random);
    const EndpointId drawn = near[random.below(near.size() - 1)];
    return drawn == source ? near.back() : drawn;
  });
  pattern.share = [=, rest = uniform(context).share](EndpointId from, EndpointId to) {
    const auto others = static_cast<double>(members[home[from]].size() - 1);
    if (others == 0) return rest(from, to);
    return (home[from] == home[to] && from != to ? share / others : 0) + (1 - share) * rest(from, to);
  };
  if (share == 1) return pattern;
  pattern.classes = {"local", "remote"};
  pattern.class_of = [home](EndpointId from, EndpointId to) { return home[from] == home[to] ? 0U : 1U; };
  return pattern;
}

Pattern permutation(const PatternContext& context) {
  std::vector<std::size_t> partner(context.hosts.size());
  std::iota(partner.begin(), partner.end(), 0);
  Random random(context.seed, 2);
  const auto has_fixed_point = [&] {
    return std::any_of(partner.begin(), partner.end(), [&](const std::size_t& to) { return &to == &partner[to]; });
  };
  while (has_fixed_point()) random.shuffle(partner);
  return by_number(context, [&](std::size_t number) { return partner[number]; });
}

Pattern shift(const PatternContext& context) {
  const std::size_t stride =
      context.shape.group_count > 1
          ? hosts_by_group(context).front().size()
          : context.fabric.switches[context.fabric.endpoints[context.hosts.front()].at].hosts.size();
  const std::size_t distance = context.argument * (stride >= context.hosts.size() ? 1 : stride);
  return by_number(context, [&](std::size_t number) { return (number + distance) % context.hosts.size(); });
}

Pattern tornado(const PatternContext& context) {
  const Fabric& fabric = context.fabric;
  const std::size_t count = context.hosts.size();
  if (!context.shape.is_grid() || count < fabric.host_count)
    return by_number(context, [&](std::size_t number) { return (number + (count + 1) / 2 - 1) % count; });
  const GridIndex grid(context.shape);
  std::vector<std::pair<EndpointId, EndpointId>> pairs;
  for (SwitchId at : fabric.switches.ids()) {
    Coordinates place = context.shape.coordinates[at];
    for (std::size_t d = 0; d < context.shape.dimensions.size(); ++d) {
      const std::uint32_t size = context.shape.dimensions[d].size;
      place[d] = (place[d] + (size + 1) / 2 - 1) % size;
    }
    const SwitchId to = grid.at(place);
    if (to == no_id<SwitchId> || (to == at && !context.self_traffic)) continue;
    for (std::size_t i = 0; i < std::min(fabric.switches[at].hosts.size(), fabric.switches[to].hosts.size()); ++i) {
      pairs.emplace_back(fabric.switches[at].hosts[i], fabric.switches[to].hosts[i]);
    }
  }
  return pattern_of_pairs(fabric, pairs);
}

Pattern transpose(const PatternContext& context) {
  const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(context.hosts.size()))));
  return by_walking(context, [&](std::size_t number) { return number % side * side + number / side; });
}

Pattern bit_reverse(const PatternContext& context) {
  return by_walking(context, [&](std::size_t number) {
    std::size_t reversed = 0;
    for (std::size_t bit = 1; bit < context.hosts.size(); bit *= 2)
      reversed = 2 * reversed + ((number & bit) != 0 ? 1 : 0);
    return reversed;
  });
}

Pattern shuffle(const PatternContext& context) {
  const std::size_t range = std::bit_ceil(context.hosts.size());
  return by_walking(context, [&](std::size_t number) { return 2 * number % range + 2 * number / range; });
}

Pattern bit_complement(const PatternContext& context) {
  return by_number(context, [&](std::size_t number) { return context.hosts.size() - 1 - number; });
}

}  // namespace

std::span<const PatternKind> patterns() {
  static constexpr auto registry = std::to_array<PatternKind>({
      {"uniform", "any other host", uniform},
      {"adv", "adv+i: a random host of the i-th next group", adversarial},
      {"hotspot", "hotspot:hosts=N,share=X: 5% of packets to 1% of the hosts unless told, the rest uniform", hotspot},
      {"local", "local:share=X: all packets, or that share, stay in their group or switch; the rest uniform", local},
      {"permutation", "one seeded derangement", permutation},
      {"shift", "shift+i: the host i groups further on, or i switches where there are no groups", shift},
      {"tornado", "just under half way round each dimension", tornado},
      {"transpose", "row and column of the host's number swapped", transpose},
      {"bit-reverse", "the bits of the host's number reversed", bit_reverse},
      {"shuffle", "the bits of the host's number rotated left", shuffle},
      {"bit-complement", "host i to host N-1-i", bit_complement},
  });
  return registry;
}

Pattern pattern_of_pairs(const Fabric& fabric, const std::vector<std::pair<EndpointId, EndpointId>>& pairs) {
  if (pairs.empty()) throw Refusal("under this traffic no host has another to send to");
  Pattern pattern{IdVector<EndpointId, bool>(fabric.host_count), {}};
  IdVector<EndpointId, std::vector<EndpointId>> partners(fabric.host_count);
  for (const auto& [source, destination] : pairs) {
    pattern.sends[source] = true;
    partners[source].push_back(destination);
  }
  pattern.share = [partners](EndpointId from, EndpointId to) {
    return static_cast<double>(std::ranges::count(partners[from], to)) / static_cast<double>(partners[from].size());
  };
  pattern.destination = [partners = std::move(partners)](EndpointId source, Random& random) {
    return partners[source][random.below(partners[source].size())];
  };
  return pattern;
}

Pattern pattern_of_flows(const Fabric& fabric, const std::vector<Flow>& flows) {
  require_valid(fabric, {.flows = flows});
  // For each source, its destinations in their order, with the weights up to and including each.
  using Partner = std::pair<EndpointId, double>;
  const auto steps = std::make_shared<IdVector<EndpointId, std::vector<Partner>>>(fabric.host_count);
  for (const Flow& flow : flows) {
    if (flow.weight > 0 && flow.source != flow.destination)
      (*steps)[flow.source].emplace_back(flow.destination, flow.weight);
  }
  Pattern pattern;
  for (std::vector<Partner>& own : *steps) {
    std::ranges::sort(own);
    for (std::size_t i = 1; i < own.size(); ++i) own[i].second += own[i - 1].second;
    pattern.sends.add(!own.empty());
    pattern.rates.add(own.empty() ? 0 : own.back().second);
  }
  const double heaviest = std::ranges::max(pattern.rates);
  if (heaviest == 0) throw Refusal("under this traffic no host has another to send to");
  for (double& rate : pattern.rates) rate /= heaviest;
  pattern.share = [steps](EndpointId from, EndpointId to) {
    const std::vector<Partner>& own = (*steps)[from];
    const auto before = [&](auto place) { return place == own.begin() ? 0 : place[-1].second; };
    const auto [first, last] = std::ranges::equal_range(own, to, {}, &Partner::first);
    return (before(last) - before(first)) / own.back().second;
  };
  pattern.destination = [steps](EndpointId source, Random& random) {
    const std::vector<Partner>& own = (*steps)[source];
    return std::ranges::lower_bound(own, random.unit() * own.back().second, {}, &Partner::second)->first;
  };
  return pattern;
}

Pattern pattern_of_schedule(const Fabric& fabric, Schedule schedule) {
  Pattern pattern{.sends = IdVector<EndpointId, bool>(fabric.host_count)};
  for (const Job& job : schedule.jobs) {
    for (const std::vector<EndpointId>& server : job.placement.servers) {
      if (const auto taken = std::ranges::find_if(server, [&](EndpointId host) -> bool { return pattern.sends[host]; });
          taken != server.end())
        throw InputError(describe(fabric, *taken) + " is given to two jobs");
      for (EndpointId host : server) pattern.sends[host] = true;
    }
  }
  pattern.schedule = std::make_shared<Schedule>(std::move(schedule));
  return pattern;
}

std::vector<EndpointId> hosts_in_shape_order(const Fabric& fabric, const Shape& shape) {
  std::vector<EndpointId> hosts;
  for (SwitchId at : switches_in_shape_order(fabric, shape)) {
    for (EndpointId host : fabric.switches[at].hosts) hosts.push_back(host);
  }
  return hosts;
}

}  // namespace weft::sim
