// The routes that all dragonfly engines share: local, global, local.

#include "engines/algorithms/algorithms.hpp"

#include <algorithm>

namespace weft {
namespace {

class DirectRoutes {
 public:
  DirectRoutes(const Fabric& fabric, const Shape& shape)
      : fabric_(fabric), shape_(shape), stage_(fabric.switches.size()), only_way_(fabric.switches.size()) {}

  // Sorts the switches into stages: 0 for home, 1 for its group, 2 for gateways, 3 for their groups, and then detours.
  // Returns whether there were no detours.
  bool sort_towards(SwitchId home) {
    std::fill(stage_.begin(), stage_.end(), unsorted);
    order_.assign(1, home);
    stage_[home] = 0;
    for (unsigned stage = 1, from = 0; stage <= 3; ++stage) {
      const auto end = static_cast<unsigned>(order_.size());
      for (unsigned i = from; i < end; ++i) spread(order_[i], stage);
      from = stage == 1 ? 0 : end;
    }
    const bool direct = order_.size() == stage_.size();
    for (std::size_t i = 0; !direct && i < order_.size(); ++i) spread(order_[i], std::max(4U, stage_[order_[i]] + 1));
    return direct;
  }

  void list(Choices& choices) const {
    for (SwitchId at : std::span(order_).subspan(1)) {
      if (only_way_[at] != no_id<ChannelId>) {
        choices.allow(fabric_, only_way_[at]);
      } else {
        for (ChannelId id : fabric_.leaving(at)) {
          const Channel& channel = fabric_.channels[id];
          if (stage_[channel.to] < stage_[at] && fits(channel, stage_[at])) choices.allow(fabric_, id);
        }
      }
      choices.end_switch(at);
    }
  }

 private:
  static constexpr unsigned unsorted = UINT32_MAX;

  bool fits(const Channel& channel, unsigned stage) const {
    return stage > 3 || shape_.is_global(channel) == (stage == 2);
  }

  void spread(SwitchId from, unsigned stage) {
    for (ChannelId id : fabric_.leaving(from)) {
      const Channel& channel = fabric_.channels[id];
      if (stage_[channel.to] < stage || !fits(channel, stage)) continue;
      const bool first = stage_[channel.to] == unsorted;
      only_way_[channel.to] = first && stage <= 3 ? channel.reverse : no_id<ChannelId>;
      if (!first) continue;
      stage_[channel.to] = stage;
      order_.push_back(channel.to);
    }
  }

  const Fabric& fabric_;
  const Shape& shape_;
  IdVector<SwitchId, unsigned> stage_;
  IdVector<SwitchId, ChannelId> only_way_;  // no_id if there may be several
  std::vector<SwitchId> order_;
};

}  // namespace

bool has_direct_routes(const Fabric& fabric, const Shape& dragonfly) {
  if (dragonfly.gaps.empty()) return true;
  DirectRoutes routes(fabric, dragonfly);
  for (SwitchId home : fabric.switches.ids()) {
    if (!routes.sort_towards(home)) return false;
  }
  return true;
}

ListChoices dragonfly_choices(const Fabric& fabric, const Shape& dragonfly) {
  return [routes = DirectRoutes(fabric, dragonfly)](SwitchId home, Choices& choices) mutable {
    routes.sort_towards(home);
    routes.list(choices);
  };
}

Backbone star_tree(const Fabric& fabric, const Shape& dragonfly, SwitchId root) {
  std::vector<SwitchId> roots = fabric.switches.ids().to_vector();
  return grow_tree(fabric, roots, raw(root), [&](ChannelId id) {
    const Channel& channel = fabric.channels[id];
    return !dragonfly.is_global(channel) ? 0U : dragonfly.group[channel.from] == dragonfly.group[root] ? 1U : 2U;
  });
}

EscapeTrees dragonfly_escape_trees(const Fabric& fabric, const Shape& dragonfly, std::uint64_t seed) {
  return [&, roots = promising_roots(fabric, Random(seed))](std::size_t n) {
    return star_tree(fabric, dragonfly, roots[n]);
  };
}

}  // namespace weft
