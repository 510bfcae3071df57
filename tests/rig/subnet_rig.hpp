#pragma once

// Real OpenSM on a private ibsim.

#include <memory>
#include <string>
#include <vector>

#include <weft/routing.hpp>

#include "rig/process.hpp"

namespace weft::test {

class SimulatedFabric {
 public:
  explicit SimulatedFabric(const Fabric& fabric);

  const Sandbox& sandbox() const { return sandbox_; }
  // What a command line needs in front of it to reach this fabric.
  std::string environment() const;
  // Runs an InfiniBand tool, such as `dump_fts`, and returns what it prints. Throws if it fails.
  std::string tool(const std::string& command) const;
  // The same for a program that may fail, or may be built with the sanitizers.
  Outcome run_attached(const std::string& command) const;

  // From the subnet administrator's path record.
  unsigned path_sl(Lid source, Lid destination) const;

  // These return once ibsim has carried them out.
  void unplug(const Node& node, Port port);
  void replug(const Node& node, Port port);
  // Drops the management packets with this attribute that reach any port of the node, or lets them through again.
  void drop_packets(const Node& node, unsigned attribute, bool dropped = true);
  // Has one host, or every host, join the IPoIB broadcast group.
  void join_broadcast_group(const Fabric& discovered, EndpointId host) const;
  void join_broadcast_group(const Fabric& discovered) const;

  // The fabric as ibnetdiscover finds it, and the tables as dump_fts reads them from its switches.
  Fabric discover() const;
  ForwardingTables read_tables(const Fabric& discovered) const;

 private:
  void command(const std::string& verb, const Node& node, Port port, const std::string& rest = "");

  Sandbox sandbox_;
  std::unique_ptr<Process> ibsim_;
};

// What ibsim calls the node.
std::string simulator_name(const Node& node);

class SubnetManager {
 public:
  // Loads the plugin, with QoS on, unless `settings`, the last lines of opensm.conf, say otherwise.
  // Packets live for 8 ms, so stages follow each other quickly.
  // It runs on the node that ibsim calls `node`, by default the first, and keeps its files in the folder `name`.
  SubnetManager(const SimulatedFabric& fabric, const std::string& engine, const std::string& settings = "",
                const std::string& name = "sm", const std::string& node = "");

  std::filesystem::path folder() const { return folder_; }
  std::string log() const { return read_file(folder_ / "osm.log"); }
  Process& process() { return *opensm_; }

  // Throws, with the log, if OpenSM dies or the text does not come.
  void wait_for(const std::string& text, std::size_t times = 1, double seconds = 120);
  void wait_for_last_stage();
  void wait_until_up() {
    wait_for("SUBNET UP");
    wait_for_last_stage();
  }
  // Asks for a heavy sweep, and returns once one that began after this call has ended.
  void sweep();
  // Adds a line to its configuration, which it reads again at the next heavy sweep.
  void configure(const std::string& line) const;
  // Ends it as an administrator would.
  void stop();

 private:
  std::filesystem::path folder_;
  std::unique_ptr<Process> opensm_;
};

}  // namespace weft::test
