#include "engines/algorithms/bans_apart.hpp"

#include "engines/turns/make_safe.hpp"

namespace weft {

std::uint32_t BansApart::place(SwitchId at, std::size_t dimension) const {
  const Dimension& ring = grid_.dimensions[dimension];
  return (grid_.coordinates[at].at(dimension) +
          (ring.wraps ? ring.size + ring.size / 2 - grid_.coordinates[origin_].at(dimension) : 0)) %
         ring.size;
}

std::size_t BansApart::dimension_between(SwitchId one, SwitchId other) const {
  std::size_t d = 0;
  while (d + 1 < grid_.dimensions.size() && grid_.coordinates[one].at(d) == grid_.coordinates[other].at(d)) ++d;
  return d;
}

// One line in the first dimension, lines in the second from each of its switches, and so on. Its turns against the
// order of the dimensions close no cycle.
Backbone BansApart::comb() const {
  std::vector<SwitchId> roots = fabric_.switches.ids().to_vector();
  std::swap(roots.front(), roots[raw(origin_)]);
  return grow_tree(fabric_, roots, 0, [&](ChannelId id) {
    const Channel& down = fabric_.channels[id];
    const std::size_t own = dimension_between(down.from, down.to);
    bool is_off = place(down.from, own) + 1 != place(down.to, own) && place(down.to, own) + 1 != place(down.from, own);
    for (std::size_t d = own + 1; d < grid_.dimensions.size(); ++d)
      is_off = is_off || place(down.from, d) != place(origin_, d);
    return is_off ? 1U : 0U;
  });
}

TurnOrder BansApart::order() const {
  TurnWeights weights(fabric_, one_lane(fabric_));
  weights.add_turns(fabric_, [&](const Channel& in, const Channel& out) {
    const std::size_t d = dimension_between(in.from, in.to);
    if (const std::size_t onward = dimension_between(out.from, out.to); d != onward) return d < onward ? 1.0F : 0.0F;
    const std::uint32_t size = grid_.dimensions[d].size;
    const bool goes_up = place(in.to, d) == (place(in.from, d) + 1) % size;
    return place(in.to, d) == (goes_up ? size - 1 : 0) ? 0.0F : 1.0F;
  });
  Backbone escape = comb();
  BufferRanks ranks = sort_by_weight(TurnGraph(fabric_, weights, escape, 0));
  return {weights.plan(), std::move(escape), std::move(ranks)};
}

void BansApart::route_hosts(ForwardingTables& tables) const {
  std::vector<Port> cables;
  for (EndpointId host : fabric_.hosts()) {
    const Endpoint& end = fabric_.endpoints[host];
    for (SwitchId at : fabric_.switches.ids()) {
      const std::size_t d = dimension_between(at, end.at);
      const auto [size, wraps, parallel] = grid_.dimensions[d];
      const std::uint32_t from = place(at, d);
      const std::uint32_t to = place(end.at, d);
      const bool crosses_the_cut =
          wraps && ((from == 0 && 2 * to >= size) || (from == size - 1 && 2 * (to + 1) <= size));
      const std::uint32_t onward = (from + ((to > from) != crosses_the_cut ? 1 : size - 1)) % size;
      cables.clear();
      for (ChannelId out : at == end.at ? IdRange<ChannelId>{} : fabric_.leaving(at)) {
        if (place(fabric_.heads[out], d) == onward) cables.push_back(fabric_.exit_ports[out]);
      }
      if (!cables.empty()) tables.set(at, end.targets.first, cables[raw(host) % cables.size()]);
    }
  }
}

}  // namespace weft
