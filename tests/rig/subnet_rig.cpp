#include "rig/subnet_rig.hpp"

#include <csignal>

#include <weft/formats.hpp>
#include "formats/fabric/fabric_reader.hpp"
#include "formats/tables/table_dump.hpp"
#include "formats/text/scanner.hpp"

namespace weft::test {

std::string simulator_name(const Node& node) {
  return fmt::format("{}-{:016x}", node.is_switch() ? 'S' : 'H', node.guid);
}

SimulatedFabric::SimulatedFabric(const Fabric& fabric) {
  write_file(sandbox_ / "sim.net", [&](Output& out) { write_net(out, fabric); });
  std::size_t ports = 64;
  for (const Node& node : fabric.nodes) ports += node.port_count + 1U;
  ibsim_ =
      std::make_unique<Process>(fmt::format("{}exec ibsim -s -N {} -S {} -P {} -L 49152 sim.net >sim.log 2>&1",
                                            environment(), fabric.nodes.size() + 8, fabric.switches.size() + 8, ports));
  wait_until("ibsim", [&] {
    if (!ibsim_->running()) throw std::runtime_error("ibsim stopped: " + read_file(sandbox_ / "sim.log"));
    return occurrences(read_file(sandbox_ / "sim.log"), "sim> ") > 0;
  });
}

std::string SimulatedFabric::environment() const {
  return fmt::format("{}export IBSIM_SOCKNAME={}; ", sandbox_.prelude(), sandbox_.path().filename().string());
}

std::string SimulatedFabric::tool(const std::string& command) const {
  const Outcome outcome = sandbox_.run(fmt::format("{}LD_PRELOAD={} {}", environment(), WEFT_UMAD2SIM, command));
  if (outcome.status != 0) throw std::runtime_error(command + " failed: " + outcome.err);
  return outcome.out;
}

Outcome SimulatedFabric::run_attached(const std::string& command) const {
  return sandbox_.run(fmt::format("{}LD_PRELOAD='{}' {}", environment(), WEFT_PRELOAD, command));
}

unsigned SimulatedFabric::path_sl(Lid source, Lid destination) const {
  const std::string record = tool(fmt::format("saquery -p --src-to-dst {}:{}", source, destination));
  Scanner fields(record);
  if (!fields.skip_past("\tsl...") || !fields.skip_past("0x")) throw std::runtime_error("no path record: " + record);
  return fields.integer<unsigned>(16).value();
}

void SimulatedFabric::command(const std::string& verb, const Node& node, Port port, const std::string& rest) {
  const auto prompts = [&] { return occurrences(read_file(sandbox_ / "sim.log"), "sim> "); };
  const std::size_t before = prompts();
  ibsim_->send_line(fmt::format("{} \"{}\"[{}]{}", verb, simulator_name(node), port, rest));
  wait_until("ibsim's prompt", [&] { return prompts() > before; });
}

void SimulatedFabric::unplug(const Node& node, Port port) { command("Unlink", node, port); }
void SimulatedFabric::replug(const Node& node, Port port) { command("ReLink", node, port); }

void SimulatedFabric::drop_packets(const Node& node, unsigned attribute, bool dropped) {
  for (Port port = 1; port <= node.port_count; ++port)
    command("Error", node, port, fmt::format(" {} {}", dropped ? 100 : 0, attribute));
}

void SimulatedFabric::join_broadcast_group(const Fabric& discovered, EndpointId host) const {
  const Endpoint& end = discovered.endpoints[host];
  tool(fmt::format("SIM_HOST={} join_group {}", simulator_name(discovered.nodes[end.node]), end.address.port_guid));
}

void SimulatedFabric::join_broadcast_group(const Fabric& discovered) const {
  for (EndpointId host : discovered.hosts()) join_broadcast_group(discovered, host);
}

Fabric SimulatedFabric::discover() const {
  LineReader reader = LineReader::from_text("ibnetdiscover", tool("ibnetdiscover"));
  return build_fabric(read_net(reader));
}

ForwardingTables SimulatedFabric::read_tables(const Fabric& discovered) const {
  LineReader reader = LineReader::from_text("dump_fts", tool("dump_fts"));
  return read_lfts(reader, discovered);
}

SubnetManager::SubnetManager(const SimulatedFabric& fabric, const std::string& engine, const std::string& settings,
                             const std::string& name, const std::string& node)
    : folder_(fabric.sandbox() / name) {
  std::filesystem::create_directories(folder_);
  std::filesystem::remove(folder_ / "osm.log");
  write_text(
      folder_ / "osm.conf",
      fmt::format("routing_engine {0},no_fallback\nevent_plugin_name weft_opensm\nqos TRUE\nlog_file {1}/osm.log\n"
                  "force_log_flush TRUE\ndump_files_dir {1}\nsweep_interval 0\nconsole off\n"
                  "transaction_timeout 5000\nsubnet_timeout 11\npacket_life_time 11\nhead_of_queue_lifetime 11\n"
                  "leaf_head_of_queue_lifetime 11\n{2}\n",
                  engine, folder_.string(), settings));
  // ibsim's client library reads past the end of its own buffer, and OpenSM frees a request whose answer overtakes it.
  write_text(folder_ / "asan.supp", "interceptor_via_lib:libumad2sim.so\ninterceptor_via_lib:libibumad.so\n");
  const char* plugins = std::getenv("WEFT_PLUGIN_DIR");
  opensm_ = std::make_unique<Process>(
      fmt::format("{}cd {}; {} OSM_CACHE_DIR=$PWD OSM_TMP_DIR=$PWD LD_LIBRARY_PATH='{}' LD_PRELOAD='{}' "
                  "ASAN_OPTIONS=detect_leaks=0:suppressions=$PWD/asan.supp "
                  "exec '{}' -F osm.conf >osm.out 2>&1",
                  fabric.environment(), name, node.empty() ? "" : "SIM_HOST=" + node,
                  plugins == nullptr ? WEFT_BINARY_DIR : plugins, WEFT_PRELOAD, WEFT_OPENSM));
}

void SubnetManager::wait_for(const std::string& text, std::size_t times, double seconds) {
  try {
    wait_until(
        text,
        [&] {
          if (!opensm_->running()) throw std::runtime_error("OpenSM stopped");
          const std::string so_far = log();
          if (occurrences(so_far, text) >= times) return true;
          if (occurrences(so_far, "No routing engine able") > 0) throw std::runtime_error("OpenSM has no routing");
          return false;
        },
        seconds);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}\n{}\n{}", error.what(), read_file(folder_ / "osm.out"), log()));
  }
}

// The first to end may be one that was already under way.
void SubnetManager::sweep() {
  for (int round = 0; round < 2; ++round) {
    const std::size_t before = occurrences(log(), "SUBNET UP");
    kill(opensm_->id(), SIGHUP);
    wait_for("SUBNET UP", before + 1, 30);
    wait_for_last_stage();
  }
}

void SubnetManager::wait_for_last_stage() {
  wait_until("the last stage", [&] {
    const std::string so_far = log();
    const std::size_t stage = so_far.rfind("the switches hold stage");
    // A heavy sweep has more to send after its line about the switches.
    const std::size_t engine = so_far.rfind("weft: engine");
    const auto follows = [&](std::size_t place, const char* text) {
      return place == std::string::npos || so_far.find(text, place) != std::string::npos;
    };
    return (stage != std::string::npos && follows(stage, "the switches may NOT")) ||
           (follows(stage, "the switches hold the proven") && follows(engine, "SUBNET UP"));
  });
}

void SubnetManager::configure(const std::string& line) const {
  write_text(folder_ / "next.conf", read_file(folder_ / "osm.conf") + line + "\n");
  std::filesystem::rename(folder_ / "next.conf", folder_ / "osm.conf");
}

void SubnetManager::stop() {
  kill(opensm_->id(), SIGTERM);
  opensm_->wait();
}

}  // namespace weft::test
