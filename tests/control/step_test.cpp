// Drives the plugin's logic against a model of OpenSM and its switches.

#include <gmock/gmock.h>

#include <weft/control.hpp>

#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using namespace control;

class ModelSubnet {
 public:
  static constexpr double pause = 1;

  explicit ModelSubnet(std::uint64_t seed)
      : random_(seed),
        whole_(fabric_of(std::array{"torus:5", "mesh:3x2", "random:switches=6,degree=3"}.at(seed % 3))),
        fabric_(whole_),
        held_(whole_) {}

  void run() {
    const unsigned roll = random_.below(100);
    const std::optional<double> alarm = heavy_at_ ? heavy_at_ : routing_at_;
    if (alarm && roll < 85) {
      now_ = std::max(now_, *alarm);
      return heavy_at_ ? heavy_sweep() : pass();
    }
    if (!alarm && events > 0) expect_all_is_well();
    now_ += 3 * random_.unit();
    if (roll % 10 == 0) toggle_a_cable();
    if (roll == 1)
      drain_ = drain_.empty() ? std::vector{fabric_.node(SwitchId{random_.below(4)}).name} : std::vector<std::string>{};
    if (roll == 2 || roll == 92) restart();
    roll % 10 < 5 || roll > 90 ? heavy_sweep() : pass();
  }

  std::size_t events = 0;
  std::size_t lost_sends = 0;
  std::size_t later_stages = 0;
  std::size_t takeovers = 0;
  std::size_t rests = 0;

 private:
  void toggle_a_cable() {
    const Channel& channel = whole_.channels[ChannelId{random_.below(whole_.channels.size())}];
    dead_ = dead_.size() < 2 && random_.below(2) == 0 ? dead_ : Failure{};
    if (random_.below(4) != 0) dead_.push_back({channel.from, channel.from_port});
    if (fabric_without(whole_, dead_).piece_count > 1) dead_.clear();
    fabric_ = fabric_without(whole_, dead_);
  }

  void restart() {
    state_ = {};
    heavy_at_ = routing_at_ = std::nullopt;
    // It has read the switches, and owes their last stage no pause.
    last_sent_.reset();
    ++takeovers;
  }

  Subnet subnet() const {
    Subnet found{.fabric = fabric_,
                 .options = {.threads = 1, .pause = pause, .steady = 0},
                 .why_one_lane = "the model has one",
                 .drain = drain_};
    if (!state_.is_unread) return found;
    for (SwitchId at : fabric_.switches.ids()) {
      SwitchTables& tables = found.tables[fabric_.node(at).guid] = {
          std::vector<Port>(fabric_.owner.size() + 1, no_route), std::vector<SlToVl>(no_route)};
      for (TargetId target : fabric_.owner.ids()) tables.by_lid.at(fabric_.lid(target)) = held_.port(at, target);
    }
    found.saved_goal = saved_goal_;
    found.saved_stage = saved_stage_;
    return found;
  }

  std::optional<Proven<Stage>> feed(Event event) {
    ++events;
    Effects effects = step(state_, now_, std::move(event));
    for (const LogLine& line : effects.log.lines) {
      is_unchecked_ = is_unchecked_ || line.text.find("the transition is unchecked") != std::string::npos;
      EXPECT_TRUE(line.level != LogLine::Level::error || line.text.find("not acknowledged") != std::string::npos)
          << line.text;
    }
    if (effects.heavy_sweep_at) heavy_at_ = effects.heavy_sweep_at;
    if (effects.routing_at) routing_at_ = effects.routing_at;
    if (effects.writes_files && !effects.log.lines.empty()) {
      if (!std::exchange(state_.goal->is_saved, true))
        saved_goal_ = {state_.goal->fabric, state_.goal->checked.routing};
      const Proven<Stage>& sent = state_.rollout.sent->stage;
      saved_stage_ =
          state_.rollout.ahead.empty() ? std::nullopt : std::optional(SavedRouting{sent.fabric(), sent.routing()});
    }
    return effects.install;
  }

  void heavy_sweep() {
    feed(Discovered{});
    pass();
    feed(SweepEnded{});
  }

  void pass() {
    heavy_at_ = routing_at_ = std::nullopt;
    const std::optional<Proven<Stage>> stage =
        feed(TablesWanted{state_.needs_subnet() ? std::optional(subnet()) : std::nullopt});
    ASSERT_TRUE(stage);
    const ForwardingTables& tables = stage->routing().tables;
    if (last_sent_ && tables != *last_sent_ && !is_unchecked_) {
      EXPECT_TRUE(held_ == *last_sent_) << "a stage went out before the last had arrived";
      EXPECT_GE(now_ + 1e-6, arrived_at_ + pause) << "a stage went out before the pause was over";
      later_stages += state_.rollout.stages - state_.rollout.ahead.size() > 1 ? 1 : 0;
    }
    const std::size_t behind = send(tables);
    last_sent_ = tables;
    lost_sends += behind > 0 ? 1 : 0;
    feed(TablesSent{behind});
  }

  // In any order, and now and then a switch does not answer. Returns how many did not.
  std::size_t send(const ForwardingTables& tables) {
    if (held_ == tables) return 0;
    std::vector<SwitchId> order = fabric_.switches.ids().to_vector();
    random_.shuffle(order);
    std::size_t behind = 0;
    for (SwitchId at : order) {
      if (random_.below(12) == 0 && ++behind > 0) continue;
      for (TargetId target : fabric_.owner.ids()) held_.set(at, target, tables.port(at, target));
      EXPECT_TRUE(is_unchecked_ || check(fabric_, {"", held_}).deadlock_free()) << "the switches hold a credit loop";
    }
    arrived_at_ = now_;
    is_unchecked_ = is_unchecked_ && behind > 0;
    return behind;
  }

  void expect_all_is_well() {
    ++rests;
    EXPECT_TRUE(check(fabric_, {"", held_}).fit_to_install()) << "nothing more is to come, and the switches lose pairs";
    EXPECT_TRUE(held_ == state_.goal->checked.routing.tables);
  }

  Random random_;
  Fabric whole_;
  Fabric fabric_;
  Failure dead_;
  std::vector<std::string> drain_;
  ForwardingTables held_;
  State state_;
  std::optional<SavedRouting> saved_goal_;
  std::optional<SavedRouting> saved_stage_;
  std::optional<ForwardingTables> last_sent_;
  std::optional<double> heavy_at_ = 0;
  std::optional<double> routing_at_;
  double now_ = 0;
  double arrived_at_ = 0;
  bool is_unchecked_ = false;  // as the log has said
};

TEST(Step, NeverHurriesAStageOrLeavesALoopAndAlwaysArrives) {
  constexpr unsigned subnets = 6;
  for (std::uint64_t seed = 0; seed < subnets; ++seed) {
    ModelSubnet model(seed);
    while (model.events <= case_count("WEFT_EVENTS", 100'000) / subnets && !HasFailure()) model.run();
    ASSERT_FALSE(HasFailure()) << "seed " << seed << ", event " << model.events;
    EXPECT_THAT((std::array{model.lost_sends, model.later_stages, model.takeovers, model.rests}),
                testing::Each(testing::Gt(20U)));
  }
}

}  // namespace
}  // namespace weft::test
