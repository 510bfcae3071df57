// A real Slurm controller, on a port of its own on this machine, reads the exported topology.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <netinet/in.h>
#include <unistd.h>

#include <map>
#include <sstream>

#include "fabric/names.hpp"
#include "report/details.hpp"
#include "rig/process.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

// Bound until the end, so that nothing else takes it. Slurm can share it, since this never listens.
class HeldPort {
 public:
  HeldPort() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int yes = 1;
    setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    EXPECT_EQ(bind(socket_, reinterpret_cast<sockaddr*>(&address), size), 0);
    getsockname(socket_, reinterpret_cast<sockaddr*>(&address), &size);
    number = ntohs(address.sin_port);
  }
  HeldPort(const HeldPort&) = delete;
  ~HeldPort() { close(socket_); }

  unsigned number = 0;

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

// What `scontrol show topology` prints, and the controller's log.
std::pair<std::string, std::string> as_slurm_reads(const std::string& topology,
                                                   const std::vector<std::string>& servers) {
  const Sandbox sandbox;
  const HeldPort controller;
  const HeldPort nodes;
  const std::string tools = WEFT_SOURCE_DIR "/build/tools/usr";
  const std::string plugins = sandbox.run(fmt::format("printf %s '{}'/lib/*/slurm-wlm", tools)).out;
  std::string settings = fmt::format(
      "ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\nCommunicationParameters=NoCtldInAnyAddr,NoInAddrAny\n"
      "SlurmctldPort={0}\nSlurmdPort={1}\nSlurmUser={2}\nAuthType=auth/none\nCredType=cred/none\nPluginDir={3}\n"
      "StateSaveLocation={4}\nSlurmctldPidFile={4}/pid\nMailProg=/bin/true\nTopologyPlugin=topology/tree\n"
      "SlurmdTimeout=0\nMessageTimeout=2\n",
      controller.number, nodes.number, getuid(), plugins, sandbox.path().string());
  for (const std::string& server : servers)
    settings += fmt::format("NodeName={} NodeAddr=127.0.0.1 State=DOWN\n", server);
  write_text(sandbox / "slurm.conf", settings + "PartitionName=all Nodes=ALL\n");
  write_text(sandbox / "topology.conf", topology);
  const std::string slurm = fmt::format("env SLURM_CONF=$PWD/slurm.conf LD_LIBRARY_PATH='{}' '{}'", plugins, tools);
  Process daemon(sandbox.prelude() + "exec " + slurm + "/sbin/slurmctld-wlm -D -i >log 2>&1");
  wait_until("slurmctld",
             [&] { return !daemon.running() || occurrences(read_file(sandbox / "log"), "as primary") > 0; });
  return {sandbox.run(slurm + "/bin/scontrol show topology").out, read_file(sandbox / "log")};
}

void expect_slurm_takes(const Fabric& fabric, std::size_t least_servers) {
  const std::string topology = slurm_topology(fabric, recognise(fabric), roles_of(fabric));
  std::vector<std::string> servers;
  std::istringstream lines(topology);
  for (std::string word; lines >> word;) {
    if (word.starts_with("Nodes="))
      std::ranges::move(expand_host_list(word.substr(6), fabric.host_count), std::back_inserter(servers));
  }
  EXPECT_GE(servers.size(), least_servers);
  // A server under two leaves would be defined twice, which Slurm refuses.
  const auto [shown, log] = as_slurm_reads(topology, servers);
  EXPECT_EQ(occurrences(shown, "SwitchName="), occurrences(topology, "SwitchName=")) << log;
  EXPECT_THAT(log, testing::Not(testing::ContainsRegex("fatal|TOPOLOGY: warning|lack access|[Ii]nvalid")));
  const std::string top = shown.substr(shown.rfind("Nodes=") + 6);
  EXPECT_EQ(expand_host_list(top.substr(0, top.find_first_of(" \n")), fabric.host_count).size(), servers.size());
}

TEST(Slurm, TakesTheExportAsItIs) {
  expect_slurm_takes(racked("rails:servers=200,rails=4,k=16", 1, 0.02), 200);
  expect_slurm_takes(racked("dragonfly:a=4,h=2,p=2"), 72);
  if (const std::optional<std::string> path = real_fabric("selene-compute.net"))
    expect_slurm_takes(load_routable_fabric(*path), 400);
}

}  // namespace
}  // namespace weft::test
