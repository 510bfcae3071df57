#pragma once

#include <atomic>

#include "engines/balance/balancer.hpp"

namespace weft {

class ChoiceGrower final : public TreeGrower {
 public:
  ChoiceGrower(const Fabric& fabric, ListChoices list) : list_(std::move(list)), cost_(fabric.switches.size()) {}
  void aim_at(SwitchId home) override;
  void grow(const ChannelLoads& traffic, Tree& tree) override;
  bool has_one_tree() const override { return choices_.options_.size() == choices_.groups_.size(); }
  void take_off(const ForwardingTables& tables, TargetId target, ChannelLoads& traffic,
                TreeLoads& tree_loads) const override;
  void put_on(const Tree& grown, int times, ChannelLoads& traffic, TreeLoads& tree_loads) const override;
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
  void grow_twins(std::span<const Choices::Option> like, std::size_t first, std::size_t count,
                  const ChannelLoads& traffic, Tree& tree);

  ListChoices list_;
  Choices choices_;
  IdVector<SwitchId, float> cost_;
  std::vector<Block> blocks_;
  std::vector<TreeStep> steps_;                                                              // of the last tree
  std::shared_ptr<std::atomic<bool>> had_a_choice_ = std::make_shared<std::atomic<bool>>();  // its clones' too
};

// The hosts' base LIDs, balanced within the given choices.
Draft balanced_within(const Fabric& fabric, ListChoices list, Budget budget, const Demand& demand,
                      unsigned most_passes = 8);

}  // namespace weft
