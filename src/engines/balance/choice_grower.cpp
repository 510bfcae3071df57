#include "engines/balance/choice_grower.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <set>

#include "fabric/distances.hpp"

namespace weft {

namespace {

// An offer is a cost in the upper half of a double, over an option's place in the lower. Floats of one sign order as
// their bits do, so one minimum finds both the least cost and its option.
using Offer [[gnu::vector_size(8)]] = float;
using TwoOffers [[gnu::vector_size(16)]] = double;
constexpr double no_offer = std::numeric_limits<double>::max();
static_assert(std::endian::native == std::endian::little);

template <class Offers>
Offers least(Offers a, Offers b) {
  return a < b ? a : b;
}

std::uint32_t place_of(double offer) { return static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(offer)); }

// Dijkstra's search, from the home switch against the direction of travel.
void list_lightest_choices(const Fabric& fabric, SwitchId home, Choices& choices) {
  IdVector<SwitchId, std::uint32_t> hops(fabric.switches.size(), UINT32_MAX);
  std::set<std::pair<std::uint32_t, SwitchId>> queue{{hops[home] = 0, home}};
  while (!queue.empty()) {
    const auto [here, at] = queue.extract(queue.begin()).value();
    for (ChannelId channel : fabric.leaving(at)) {
      const SwitchId to = fabric.heads[channel];
      if (hops[to] < here && hops[to] + fabric.hop_weights[channel] == here) choices.allow(fabric, channel);
      const std::uint32_t through_here = here + fabric.hop_weights[fabric.channels[channel].reverse];
      if (through_here >= hops[to]) continue;
      queue.erase({hops[to], to});
      queue.emplace(hops[to] = through_here, to);
    }
    if (at != home) choices.end_switch(at);
  }
}

}  // namespace

void Choices::clear() {
  options_.clear();
  switches_.clear();
  groups_.clear();
  first_channels_.clear();
  twin_width_ = 0;
}

void Choices::end_switch(SwitchId at) {
  const std::size_t begin = groups_.empty() ? 0 : groups_.back().options_end;
  const std::span<const Option> own = std::span(options_).subspan(begin);
  switches_.push_back(at);
  first_channels_.push_back(own.front().channel);
  const bool wide = own.size() >= 4 && raw(own.back().channel) - raw(own.front().channel) == own.size() - 1;
  const auto same_end = [](Option one, Option other) { return one.to == other.to; };
  if (wide && own.size() == twin_width_ && std::equal(own.begin(), own.end(), own.data() - own.size(), same_end)) {
    ++groups_.back().twins;
    options_.resize(begin);
    return;
  }
  groups_.push_back({static_cast<std::uint32_t>(options_.size()), 0});
  twin_width_ = wide ? own.size() : 0;
}

void ChoiceGrower::aim_at(SwitchId home) {
  choices_.clear();
  list_(home, choices_);
  cost_[home] = 0;
  steps_.resize(choices_.switches_.size());
  if (!has_one_tree()) *had_a_choice_ = true;
}

void ChoiceGrower::grow(const ChannelLoads& traffic, Tree& tree) {
  std::fill(tree.begin(), tree.end(), no_id<ChannelId>);
  const Choices::Option* option = choices_.options_.data();
  std::size_t next = 0;
  for (const Choices::Group& group : choices_.groups_) {
    const std::span options(option, choices_.options_.data() + group.options_end);
    double best = no_offer;
    for (std::uint32_t place = 0; place < options.size(); ++place) {
      const Offer offer{std::bit_cast<float>(place), traffic.cost(options[place].channel) + cost_[options[place].to]};
      best = least(best, std::bit_cast<double>(offer));
    }
    accept(next++, best, options[place_of(best)], tree);
    if (group.twins > 0) grow_twins(options, next, group.twins, traffic, tree);
    next += group.twins;
    option += options.size();
  }
}

void ChoiceGrower::accept(std::size_t nth, double offer, Choices::Option option, Tree& tree) {
  const SwitchId at = choices_.switches_[nth];
  cost_[at] = std::bit_cast<Offer>(offer)[1];
  tree[at] = option.channel;
  steps_[nth] = {at, option.to, option.channel};
}

void ChoiceGrower::grow_twins(std::span<const Choices::Option> like, std::size_t first, std::size_t count,
                              const ChannelLoads& traffic, Tree& tree) {
  blocks_.clear();
  for (std::size_t done = 0; done < like.size(); done += 4) {
    // The last block may overlap the one before.
    const auto from = static_cast<std::uint32_t>(std::min(done, like.size() - 4));
    const auto onward = [&](std::uint32_t n) { return cost_[like[from + n].to]; };
    blocks_.push_back({FourCosts{onward(0), onward(1), onward(2), onward(3)}, FourPlaces{0, 1, 2, 3} + from});
  }
  for (std::size_t twin = first; twin < first + count; ++twin) {
    const ChannelId channel = choices_.first_channels_[twin];
    const float* own = traffic.costs_from(channel);
    TwoOffers best{no_offer, no_offer};
    for (const Block& block : blocks_) {
      FourCosts costs;
      std::memcpy(&costs, own + block.places[0], sizeof costs);
      costs += block.onward;
      const auto places = std::bit_cast<FourCosts>(block.places);
      best = least(best, least(std::bit_cast<TwoOffers>(__builtin_shufflevector(places, costs, 0, 4, 1, 5)),
                               std::bit_cast<TwoOffers>(__builtin_shufflevector(places, costs, 2, 6, 3, 7))));
    }
    const double offer = least(best[0], best[1]);
    accept(twin, offer, {ChannelId{raw(channel) + place_of(offer)}, like[place_of(offer)].to}, tree);
  }
}

void ChoiceGrower::take_off(const ForwardingTables& tables, TargetId target, ChannelLoads& traffic,
                            TreeLoads& tree_loads) const {
  tree_loads.count_in_order(tables.tree(target), choices_.switches_, -1, traffic);
}

void ChoiceGrower::put_on(const Tree& /*grown*/, int times, ChannelLoads& traffic, TreeLoads& tree_loads) const {
  tree_loads.count_steps(steps_, times, traffic);
}

ListChoices shortest_choices(const Fabric& fabric) {
  return [&fabric](SwitchId home, Choices& choices) {
    if (!fabric.hop_weights.empty()) return list_lightest_choices(fabric, home, choices);
    // Breadth first. By the time that a switch's turn comes, all nearer ones are known. Each channel is listed and
    // then perhaps overwritten, since a branch on whether it leads nearer would be a coin toss.
    IdVector<SwitchId, Hops> hops(fabric.switches.size(), out_of_reach);
    std::vector<SwitchId> queue(fabric.switches.size(), home);
    std::array<ChannelId, no_route + 1> nearer{};
    hops[home] = 0;
    for (std::size_t i = 0, queued = 1; i < queued; ++i) {
      const SwitchId at = queue[i];
      const auto further = static_cast<Hops>(hops[at] + 1);
      std::size_t count = 0;
      for (ChannelId channel : fabric.leaving(at)) {
        const SwitchId to = fabric.heads[channel];
        const Hops there = hops[to];
        nearer[count] = channel;
        count += there + 1 < further ? 1U : 0U;
        if (there != out_of_reach) continue;
        hops[to] = further;
        queue[queued++] = to;
      }
      for (ChannelId channel : std::span(nearer).first(count)) choices.allow(fabric, channel);
      if (at != home) choices.end_switch(at);
    }
  };
}

Draft balanced_within(const Fabric& fabric, ListChoices list, Budget budget, const Demand& demand,
                      unsigned most_passes) {
  ChoiceGrower grower(fabric, std::move(list));
  Draft draft(fabric, budget, demand);
  balance(fabric, grower, draft, 1);
  if (grower.had_a_choice())
    balance(fabric, grower, draft, std::min(most_passes, budget.passes(steps::balancing, 2, 8)) - 1);
  return draft;
}

ForwardingTables route_within(const Fabric& fabric, const ListChoices& list, const Demand& demand) {
  ChoiceGrower grower(fabric, list);
  return finish(fabric, grower, balanced_within(fabric, list, Budget(fabric), demand));
}

}  // namespace weft
