#include "engines/choice_grower.hpp"

#include <algorithm>
#include <bit>

#include "fabric/distances.hpp"

namespace weft {

void Choices::clear() {
  options_.clear();
  switches_.clear();
  ends_.clear();
}

void ChoiceGrower::aim_at(SwitchId home) {
  choices_.clear();
  list_(home, choices_);
  cost_[home] = 0;
  if (!has_one_tree()) *had_a_choice_ = true;
}

void ChoiceGrower::grow(const Traffic& traffic, Tree& tree) {
  std::fill(tree.begin(), tree.end(), no_id<ChannelId>);
  const Choices::Option* option = choices_.options_.data();
  const std::uint32_t* options_end = choices_.ends_.data();
  for (SwitchId at : choices_.switches_) {
    // Floats of one sign order as their bits do, so one integer minimum finds both the cost and its channel.
    std::uint64_t best = UINT64_MAX;
    for (const Choices::Option* end = choices_.options_.data() + *options_end++; option != end; ++option) {
      const float cost = traffic.cost(option->channel) + cost_[option->to];
      best = std::min(best, std::uint64_t{std::bit_cast<std::uint32_t>(cost)} << 32U | raw(option->channel));
    }
    cost_[at] = std::bit_cast<float>(static_cast<std::uint32_t>(best >> 32U));
    tree[at] = ChannelId{static_cast<std::uint32_t>(best)};
  }
}

ListChoices shortest_choices(const Fabric& fabric) {
  return [&fabric](SwitchId home, Choices& choices) {
    const Distances distances = distances_from(fabric, {home});
    for (SwitchId at : std::span(distances.nearest_first).subspan(1)) {
      for (ChannelId channel : fabric.leaving(at)) {
        if (distances.hops[fabric.channels[channel].to] < distances.hops[at]) choices.allow(fabric, channel);
      }
      choices.end_switch(at);
    }
  };
}

Draft balanced_within(const Fabric& fabric, ListChoices list, unsigned most_passes) {
  ChoiceGrower grower(fabric, std::move(list));
  Draft draft(fabric);
  balance(fabric, grower, draft, 1);
  if (grower.had_a_choice())
    balance(fabric, grower, draft, std::min(most_passes, passes_within(fabric, 2e8, 2, 8)) - 1);
  return draft;
}

ForwardingTables route_within(const Fabric& fabric, const ListChoices& list) {
  ChoiceGrower grower(fabric, list);
  return finish(fabric, grower, balanced_within(fabric, list));
}

}  // namespace weft
