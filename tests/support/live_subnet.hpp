#pragma once

// A subnet under OpenSM, judged by what is read back from its switches after every routing pass.

#include <gtest/gtest.h>

#include <csignal>

#include <weft/update.hpp>

#include "routing/carry_over.hpp"
#include "support/fabrics.hpp"
#include "support/read_back.hpp"

namespace weft::test {

class LiveSubnet {
 public:
  explicit LiveSubnet(const std::string& spec) : fabric(fabric_of(spec)), simulated(fabric) {}

  // With `gated`, its first routing pass is judged too.
  void start(const std::string& engine, const std::string& options, bool gated = false) {
    if (manager) manager->stop();
    std::filesystem::create_directories(file(""));
    gated ? write_text(file("gate"), "") : void(std::filesystem::remove(file("gate")));
    manager.emplace(simulated, engine,
                    "sweep_on_trap FALSE\nevent_plugin_name weft_opensm other_plugin\nevent_plugin_options " + options);
    if (gated) return;
    manager->wait_until_up();
    held = read_back(simulated);
    held.routing.sls = load_routing_folder(file("saved")).routing.sls;
  }

  void set_cable(ChannelId id, bool plugged) {
    const Channel& channel = fabric.channels[id];
    plugged ? simulated.replug(fabric.node(channel.from), channel.from_port)
            : simulated.unplug(fabric.node(channel.from), channel.from_port);
  }

  void begin_sweep() {
    write_text(file("gate"), "");
    kill(manager->process().id(), SIGHUP);
  }

  // Waits for the next pass, judges the step into it, and leaves OpenSM waiting. Returns whether it was the last.
  bool judge_pass(bool may_lose) {
    wait_until(
        "a routing pass", [&] { return std::filesystem::exists(file("waiting")); }, 60);
    SavedRouting now = read_back(simulated);
    const CarriedOver before = carry_over(held.fabric, held.routing, now.fabric);
    now.routing.sls = before.routing.sls;
    const Verdict verdict = check(now.fabric, now.routing);
    // A step answers for all traffic that is safe both before it and after it.
    const bool any_sl = verdict.mixed_sl_safe() && check(held.fabric, held.routing).mixed_sl_safe();
    // Another engine's routes between switches may loop.
    const Uses uses = only_hosts ? Uses{} : Uses{true, true, any_sl, true};
    const UpdateVerdict step = check_update(now.fabric, before.held(), std::vector{Stage{now.routing, uses}});
    EXPECT_TRUE(step.proven() && step.old_loop_ends() == 0) << manager->log();
    EXPECT_TRUE(step.hitless() || may_lose);
    EXPECT_TRUE(may_lose || verdict.reach.lost_pairs == 0) << manager->log();
    held = std::move(now);
    return last_line_with(*manager, "weft: the switches ").find("hold the proven") != std::string::npos;
  }
  void release() const { std::filesystem::remove(file("waiting")); }

  unsigned judge_until_done(bool may_lose) {
    unsigned passes = 1;
    for (; !judge_pass(may_lose) && !testing::Test::HasFailure(); ++passes) release();
    std::filesystem::remove(file("gate"));
    release();
    manager->wait_until_up();
    EXPECT_EQ(check(held.fabric, held.routing).reach.lost_pairs, 0U);
    return passes;
  }

  unsigned sweep(bool may_lose) {
    begin_sweep();
    return judge_until_done(may_lose);
  }

  std::uint64_t routes_on(ChannelId id) const { return loads_of(held.fabric, held.routing).routes[id]; }
  std::filesystem::path file(const std::string& name) const { return simulated.sandbox() / "sm" / name; }

  Fabric fabric;
  SimulatedFabric simulated;
  std::optional<SubnetManager> manager;
  SavedRouting held;
  bool only_hosts = false;
};

}  // namespace weft::test
