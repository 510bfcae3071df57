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
  void allow(const Fabric& fabric, ChannelId channel) { options_.push_back({channel, fabric.channels[channel].to}); }
  // The channels allowed since the last call, at least one, belong to this switch.
  void end_switch(SwitchId at) {
    switches_.push_back(at);
    ends_.push_back(static_cast<std::uint32_t>(options_.size()));
  }

 private:
  friend class ChoiceGrower;
  struct Option {
    ChannelId channel;
    SwitchId to;
  };
  std::vector<Option> options_;
  std::vector<SwitchId> switches_;
  std::vector<std::uint32_t> ends_;  // of each switch's options
};

using ListChoices = std::function<void(SwitchId home, Choices&)>;

class ChoiceGrower final : public TreeGrower {
 public:
  ChoiceGrower(const Fabric& fabric, ListChoices list) : list_(std::move(list)), cost_(fabric.switches.size()) {}
  void aim_at(SwitchId home) override;
  void grow(const Traffic& traffic, Tree& tree) override;
  bool has_one_tree() const override { return choices_.options_.size() == choices_.switches_.size(); }
  void follow(const Tree& tree, Flows& flows) const override { flows.follow_in_order(tree, choices_.switches_); }
  std::unique_ptr<TreeGrower> clone() const override { return std::make_unique<ChoiceGrower>(*this); }
  bool had_a_choice() const { return *had_a_choice_; }

 private:
  ListChoices list_;
  Choices choices_;
  IdVector<SwitchId, float> cost_;
  std::shared_ptr<std::atomic<bool>> had_a_choice_ = std::make_shared<std::atomic<bool>>();  // its clones' too
};

// Every channel on a shortest path.
ListChoices shortest_choices(const Fabric& fabric);

// The hosts' base LIDs, balanced within the given choices.
Draft balanced_within(const Fabric& fabric, ListChoices list, unsigned most_passes = 8);

// Complete, balanced tables within the given choices.
ForwardingTables route_within(const Fabric& fabric, const ListChoices& list);

}  // namespace weft
