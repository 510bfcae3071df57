#pragma once

#include <weft/control.hpp>

namespace weft::test {

// OpenSM and its switches, under cables that fail and flap, switches that go deaf, drains, restarts and handovers.
// A deaf switch may take a table all the same, or only some entries of it, and may hold either until it answers.
class ModelSubnet {
 public:
  struct Counts {
    std::size_t events = 0;
    std::size_t lost_sends = 0;
    std::size_t later_stages = 0;
    std::size_t stages_in_doubt = 0;
    std::size_t handovers = 0;
    std::size_t flaps = 0;
    std::size_t rests = 0;
  };

  ModelSubnet(const Fabric& whole, unsigned vls, std::uint64_t seed);

  // One thing happens, or the next alarm rings. It fails the test if anything is amiss.
  void run();
  std::string recent_log() const;

  Counts counts;

 private:
  // Every value that a table may have had since the switches were last quiet.
  struct Possible {
    std::vector<std::set<Port>> entries;  // by LID
    std::map<std::pair<Port, Port>, std::set<Vl>> lanes;
    std::set<std::set<Port>> trees;
  };
  struct Held {
    std::vector<Port> entries;
    std::map<std::pair<Port, Port>, Vl> lanes;
    std::set<Port> tree;
  };
  struct ModelSwitch {
    Held held;
    Possible possible;
    bool is_deaf = false;
    bool is_behind = false;
    double answered_at = 0;
  };

  void change_cables();
  void hand_over();
  control::Subnet subnet() const;
  control::Effects feed(control::Event event);
  void heavy_sweep();
  std::optional<Proven<Stage>> pass();
  template <class Change>
  bool send(SwitchId at, Change change);
  void bring_up(ChannelId id);
  void forget_what_has_drained();
  bool is_up(ChannelId id) const { return active_[id]; }
  void expect_no_loop() const;
  void expect_all_is_well();

  Random random_;
  unsigned vls_;
  Fabric whole_;
  Fabric fabric_;
  Failure dead_;
  IdVector<ChannelId, bool> active_;  // of the whole fabric
  IdVector<SwitchId, ModelSwitch> switches_;
  std::vector<std::string> drain_;
  control::State state_;
  std::optional<SavedRouting> saved_goal_;
  std::optional<SavedRouting> saved_stage_;
  std::optional<double> heavy_at_ = 0;
  std::optional<double> routing_at_;
  std::optional<double> steady_at_;
  double now_ = 0;
  std::deque<std::string> log_;
};

}  // namespace weft::test
