#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "engines/balancer.hpp"

namespace weft {

// The channels that each switch may take towards one home switch. A switch comes after all those that it may forward
// to, so the cheapest paths fall out of one sweep, with no heap. All LIDs of the home switch share it.
class Choices {
 public:
  void clear();
  void allow(const Fabric& fabric, ChannelId channel) { options_.push_back({channel, fabric.heads[channel]}); }
  // The channels allowed since the last call, at least one and in rising order, belong to this switch.
  void end_switch(SwitchId at);

 private:
  friend class ChoiceGrower;
  struct Option {
    ChannelId channel;
    SwitchId to;
  };
  // A switch and the twins that follow it. Twins' options are consecutive channels to the same switches in the same
  // order, as in a neatly cabled tree, so vector instructions can price them.
  struct Group {
    std::uint32_t options_end;
    std::uint32_t twins;
  };
  std::vector<Option> options_;  // of each group's first switch
  std::vector<Group> groups_;
  std::vector<SwitchId> switches_;
  std::vector<ChannelId> first_channels_;  // of each switch
  std::size_t twin_width_ = 0;             // the options of the last group, or 0 if it can have no twins
};

using ListChoices = std::function<void(SwitchId home, Choices&)>;

class ChoiceGrower final : public TreeGrower {
 public:
  ChoiceGrower(const Fabric& fabric, ListChoices list) : list_(std::move(list)), cost_(fabric.switches.size()) {}
  void aim_at(SwitchId home) override;
  void grow(const Traffic& traffic, Tree& tree) override;
  bool has_one_tree() const override { return choices_.options_.size() == choices_.groups_.size(); }
  void take_off(const ForwardingTables& tables, TargetId target, Traffic& traffic, Flows& flows) const override;
  void put_on(const Tree& grown, int times, Traffic& traffic, Flows& flows) const override;
  std::unique_ptr<TreeGrower> clone() const override { return std::make_unique<ChoiceGrower>(*this); }
  bool had_a_choice() const { return *had_a_choice_; }

 private:
  using FourCosts [[gnu::vector_size(16)]] = float;
  using FourPlaces [[gnu::vector_size(16)]] = std::uint32_t;
  struct Block {
    FourCosts onward;   // from the far ends of four options
    FourPlaces places;  // among a twin's options
  };

  void accept(std::size_t nth, double offer, Choices::Option option, Tree& tree);
  void grow_twins(std::span<const Choices::Option> like, std::size_t first, std::size_t count, const Traffic& traffic,
                  Tree& tree);

  ListChoices list_;
  Choices choices_;
  IdVector<SwitchId, float> cost_;
  std::vector<Block> blocks_;
  std::vector<TreeStep> steps_;                                                              // of the last tree
  std::shared_ptr<std::atomic<bool>> had_a_choice_ = std::make_shared<std::atomic<bool>>();  // its clones' too
};

// Every channel on a shortest path, by the fabric's hop weights if it has any.
ListChoices shortest_choices(const Fabric& fabric);

// The hosts' base LIDs, balanced within the given choices.
Draft balanced_within(const Fabric& fabric, ListChoices list, unsigned most_passes = 8);

// Complete, balanced tables within the given choices.
ForwardingTables route_within(const Fabric& fabric, const ListChoices& list);

}  // namespace weft
