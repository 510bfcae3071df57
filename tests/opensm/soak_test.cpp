// A seeded history of all that happens to a subnet with two managers, judged after each event by what is read back.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>
#include <set>

#include "support/fabrics.hpp"
#include "support/read_back.hpp"

namespace weft::test {
namespace {

class Soak {
 public:
  // With the cache, the two managers also share their state.
  Soak(const std::string& spec, bool with_cache)
      : fabric_(fabric_of(spec)),
        simulated_(fabric_),
        with_cache_(with_cache),
        random_(with_cache ? 1 : 2, spec.size()) {
    start(0);
    managers_[0]->wait_until_up();
    start_standby();
  }

  // The first rounds take each kind of event in turn.
  void run_event(unsigned number) {
    using Event = void (Soak::*)();
    constexpr std::array<Event, 9> events{&Soak::join,          &Soak::change_cable, &Soak::hand_over,
                                          &Soak::change_switch, &Soak::lose_packets, &Soak::restart,
                                          &Soak::reconfigure,   &Soak::hand_over,    &Soak::change_cable};
    const std::size_t kind = number < events.size() ? number : random_.below(events.size());
    SCOPED_TRACE(fmt::format("event {} of kind {}", number, kind));
    (this->*events.at(kind))();
    master().sweep();
    EXPECT_THAT(last_line_with(master(), "the switches "), testing::HasSubstr("hold the proven routing"));
    expect_switches_hold_the_proof(simulated_, master(), {members_.begin(), members_.end()});
    EXPECT_THAT(master().log(), testing::Not(testing::HasSubstr("cannot route")));
  }

 private:
  static constexpr unsigned highest_priority = 15;

  SubnetManager& master() { return *managers_.at(master_); }
  SwitchId seat_of(std::size_t manager) const { return id_at<SwitchId>(manager); }

  void start(std::size_t which) {
    managers_.at(which) =
        std::make_unique<SubnetManager>(simulated_, "weft",
                                        fmt::format("event_plugin_options save=saved {}\nuse_ucast_cache "
                                                    "{}\nsm_priority {}\nsminfo_polling_timeout 3600000\n{}",
                                                    with_cache_ ? "state=../state" : "", with_cache_ ? "TRUE" : "FALSE",
                                                    which == master_ ? highest_priority : standby_priority_, settings_),
                                        fmt::format("sm{}", which), simulator_name(fabric_.node(seat_of(which))));
  }

  void start_standby() {
    standby_priority_ = highest_priority - 1;
    start(1 - master_);
    managers_.at(1 - master_)->wait_for("Entering STANDBY state");
    master().sweep();
  }

  bool is_up(ChannelId id) const {
    const Channel& channel = fabric_.channels[id];
    return !dead_cables_.contains(std::min(id, channel.reverse)) && dead_switch_ != channel.from &&
           dead_switch_ != channel.to;
  }

  // Both managers must stay on one subnet.
  bool is_connected() const {
    std::set<SwitchId> seen{SwitchId{}};
    for (std::size_t known = 0; std::exchange(known, seen.size()) != seen.size();) {
      for (ChannelId id : fabric_.channels.ids()) {
        if (is_up(id) && seen.contains(fabric_.channels[id].from)) seen.insert(fabric_.heads[id]);
      }
    }
    return seen.size() + (dead_switch_ == no_id<SwitchId> ? 0 : 1) == fabric_.switches.size();
  }

  void change_cabling(const std::function<void()>& change) {
    std::vector<bool> was_up;
    for (ChannelId id : fabric_.channels.ids()) was_up.push_back(is_up(id));
    const auto before = std::pair(dead_cables_, dead_switch_);
    for (change(); !is_connected(); change()) std::tie(dead_cables_, dead_switch_) = before;
    for (ChannelId id : fabric_.channels.ids()) {
      const Channel& channel = fabric_.channels[id];
      if (channel.reverse < id || is_up(id) == was_up[raw(id)]) continue;
      is_up(id) ? simulated_.replug(fabric_.node(channel.from), channel.from_port)
                : simulated_.unplug(fabric_.node(channel.from), channel.from_port);
    }
  }

  void change_cable() {
    change_cabling([&] {
      const ChannelId id{random_.below(fabric_.channels.size())};
      if (random_.below(5) < dead_cables_.size()) {
        dead_cables_.erase(std::next(dead_cables_.begin(), random_.below(dead_cables_.size())));
      } else {
        dead_cables_.insert(std::min(id, fabric_.channels[id].reverse));
      }
    });
  }

  void change_switch() {
    change_cabling([&] {
      const bool comes_back = dead_switch_ != no_id<SwitchId> && random_.below(4) != 0;
      dead_switch_ = comes_back ? no_id<SwitchId> : SwitchId{2 + random_.below(fabric_.switches.size() - 2)};
    });
    if (dead_switch_ == no_id<SwitchId>) return;
    for (EndpointId host : fabric_.switches[dead_switch_].hosts)
      members_.erase(fabric_.endpoints[host].address.port_guid);
  }

  void lose_packets() {
    const Node& deaf = fabric_.node(SwitchId{2 + random_.below(fabric_.switches.size() - 2)});
    const unsigned attribute =
        std::array{sl2vl_attribute, sl2vl_attribute, arbitration_attribute, forwarding_attribute, multicast_attribute}
            .at(random_.below(5));
    simulated_.drop_packets(deaf, attribute);
    random_.below(2) == 0 ? change_switch() : change_cable();
    for (int sweep = 0; sweep < 2; ++sweep) {
      const auto ended = [&] {
        return occurrences(master().log(), "SUBNET UP") + occurrences(master().log(), "Errors during");
      };
      const std::size_t before = ended();
      kill(master().process().id(), SIGHUP);
      wait_until("a sweep", [&] { return ended() > before; });
    }
    simulated_.drop_packets(deaf, attribute, false);
  }

  void join() {
    const Fabric found = simulated_.discover();
    for (int count = 0; count < 3; ++count) {
      const EndpointId host{random_.below(found.host_count)};
      simulated_.join_broadcast_group(found, host);
      members_.insert(found.endpoints[host].address.port_guid);
    }
  }

  // A new master knows no members, and hosts join again as their drivers would.
  void rejoin() {
    const Fabric found = simulated_.discover();
    for (Guid member : members_) simulated_.join_broadcast_group(found, endpoints_by_guid(found).at(member));
  }

  // The standby goes first, or it would take over.
  void restart() {
    managers_.at(1 - master_)->stop();
    master().stop();
    start(master_);
    master().wait_until_up();
    start_standby();
    rejoin();
  }

  // The master steps down below the standby. Under ibsim a standby that claims the lead waits for ever for its answer.
  void hand_over() {
    if (standby_priority_ == 0) {
      managers_.at(1 - master_)->stop();
      start_standby();
    }
    SubnetManager& old = master();
    master_ = 1 - master_;
    const std::size_t sweeps = occurrences(master().log(), "SUBNET UP");
    old.configure(fmt::format("sm_priority {}", --standby_priority_));
    kill(old.process().id(), SIGHUP);
    master().wait_for("SUBNET UP", sweeps + 1);
    master().configure(fmt::format("sm_priority {}", highest_priority));
    master().sweep();
    rejoin();
  }

  void reconfigure() {
    settings_ = fmt::format("qos {}\nmax_op_vls {}", random_.below(3) == 0 ? "FALSE" : "TRUE",
                            std::array{1, 2, 4, 4}.at(random_.below(4)));
    for (const auto& manager : managers_) manager->configure(settings_);
  }

  Fabric fabric_;
  SimulatedFabric simulated_;
  bool with_cache_;
  Random random_;
  std::array<std::unique_ptr<SubnetManager>, 2> managers_;
  std::size_t master_ = 0;
  unsigned standby_priority_ = 0;
  std::string settings_;
  std::set<ChannelId> dead_cables_;
  SwitchId dead_switch_ = no_id<SwitchId>;
  std::set<Guid> members_;
};

class PluginSoak : public testing::TestWithParam<std::tuple<const char*, bool>> {};

TEST_P(PluginSoak, WhatIsReadBackEqualsWhatWasProven) {
  Soak soak(std::get<0>(GetParam()), std::get<1>(GetParam()));
  for (unsigned event = 0; event < case_count("WEFT_SOAK_EVENTS", 9) && !HasFailure(); ++event) soak.run_event(event);
}

INSTANTIATE_TEST_SUITE_P(OnThreeShapes, PluginSoak,
                         testing::Combine(testing::Values("torus:5x4", "dragonfly:a=3,h=2,p=1", "fattree:k=4"),
                                          testing::Bool()));

}  // namespace
}  // namespace weft::test
