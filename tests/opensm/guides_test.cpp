#include <gtest/gtest.h>

#include "rig/subnet_rig.hpp"
#include "support/fabrics.hpp"
#include "support/manual.hpp"

namespace weft::test {
namespace {

// The guides' folders are moved into the sandbox, and OpenSM's cache folder is the manager's own.
TEST(Guides, LeadFromUpdnToThePluginAndBack) {
  const SimulatedFabric simulated(fabric_of("fattree:k=4"));
  const Sandbox& sandbox = simulated.sandbox();
  const std::filesystem::path config = sandbox / "opensm.conf";
  const auto moved = [&](std::string text) {
    for (const auto& [from, to] : {std::pair<std::string, std::string>("/var/lib/weft", sandbox / "lib"),
                                   {"/var/cache/opensm", sandbox / "sm"},
                                   {"/etc/opensm", sandbox.path()}}) {
      for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    }
    return text;
  };
  std::optional<SubnetManager> manager;
  const auto restart = [&] {
    if (manager) manager->stop();
    manager.emplace(simulated, "minhop", read_file(config));
    manager->wait_until_up();
  };
  const auto run = [&](std::string command) {
    if (command == "systemctl restart opensm") return restart(), Outcome{};
    if (command == "weft preflight")
      command += " sm/osm.conf --plugin '" WEFT_BINARY_DIR "/libweft_opensm.so' --opensm '" WEFT_OPENSM "'";
    if (command.starts_with("weft drain") || command.starts_with("weft rebalance")) command += " --state sm/weft";
    if (command.starts_with("weft status"))
      command = "for try in $(seq 100); do weft status --state sm/weft | grep -q ^SETTLED && break; sleep 0.1; done; " +
                command + " --state sm/weft";
    const bool is_attached = command.starts_with("dump_fts") || command.find("--live") != std::string::npos;
    Outcome outcome = is_attached ? simulated.run_attached(moved(command)) : sandbox.run(moved(command));
    EXPECT_EQ(outcome.err.find("weft-live"), std::string::npos) << outcome.err;
    return outcome;
  };
  const auto configure = [&](const std::string& line) {
    write_text(config, read_file(config) + moved(line) + '\n');
    manager->configure(moved(line));
  };
  write_text(config, "event_plugin_name (null)\nrouting_engine updn\nqos FALSE\n");
  restart();
  const std::string before = simulated.tool("dump_fts");
  EXPECT_GT(follow_page(WEFT_SOURCE_DIR "/docs/guides/deploy.md", "master$ ", run, configure), 0U);
  EXPECT_NE(simulated.tool("dump_fts"), before);
  EXPECT_GT(follow_page(WEFT_SOURCE_DIR "/docs/guides/drain.md", "master$ ", run, configure), 0U);
  EXPECT_EQ(simulated.tool("dump_fts"), before);
}

}  // namespace
}  // namespace weft::test
