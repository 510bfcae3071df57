// Real Slurm daemons, on ports of their own on this machine, read the exported topology and run the example scripts.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <netinet/in.h>
#include <unistd.h>

#include <deque>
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

class PrivateSlurm {
 public:
  // Only the first `running` servers get a daemon.
  PrivateSlurm(const std::vector<std::string>& servers, std::size_t running, const std::string& topology = "") {
    const std::string plugins = sandbox.run("printf %s '" WEFT_SOURCE_DIR "'/build/tools/usr/lib/*/slurm-wlm").out;
    std::string settings = fmt::format(
        "ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\nCommunicationParameters=NoCtldInAnyAddr,NoInAddrAny\n"
        "SlurmctldPort={0}\nSlurmUser={1}\nSlurmdUser={1}\nAuthType=auth/none\nCredType=cred/none\nPluginDir={2}\n"
        "StateSaveLocation={3}\nSlurmctldPidFile={3}/pid\nSlurmdPidFile={3}/%n.pid\nSlurmdSpoolDir={3}/%n\nMailProg=/"
        "bin/true\n"
        "TopologyPlugin=topology/{4}\nSlurmdTimeout=0\nMessageTimeout=10\nProctrackType=proctrack/"
        "pgid\nTaskPlugin=task/none\n"
        "SlurmdParameters=config_overrides\nSchedulerParameters=batch_sched_delay=0,sched_min_interval=0\n",
        ports_.emplace_back().number, getuid(), plugins, sandbox.path().string(), topology.empty() ? "none" : "tree");
    for (std::size_t i = 0; i < servers.size(); ++i) {
      settings += fmt::format("NodeName={} NodeAddr=127.0.0.1 CPUs=2 Port={} {}\n", servers[i],
                              (i < running ? ports_.emplace_back() : ports_.back()).number,
                              i < running ? "NodeHostname=" + servers[i] : "State=DOWN");
    }
    write_text(sandbox / "slurm.conf", settings + "PartitionName=all Nodes=ALL Default=YES\n");
    write_text(sandbox / "topology.conf", topology);
    environment_ =
        fmt::format("export SLURM_CONF=$PWD/slurm.conf LD_LIBRARY_PATH='{0}' PATH='{1}/bin:{1}/sbin':$PATH; ", plugins,
                    WEFT_SOURCE_DIR "/build/tools/usr");
    Process& controller =
        daemons_.emplace_back(sandbox.prelude() + environment_ + "exec slurmctld-wlm -D -i >log 2>&1");
    wait_until("slurmctld", [&] { return !controller.running() || occurrences(log(), "as primary") > 0; });
    for (const std::string& server : std::span(servers).first(running)) {
      daemons_.emplace_back(
          sandbox.prelude() + environment_ +
          fmt::format("mkdir {0}; exec slurmd-wlm -D -N {0} -d \"$(command -v slurmstepd-wlm)\" >>log 2>&1", server));
    }
  }

  std::string log() const { return read_file(sandbox / "log"); }
  Outcome run(const std::string& command) const { return sandbox.run(environment_ + command); }

  const Sandbox sandbox;

 private:
  std::deque<HeldPort> ports_;
  std::string environment_;
  std::deque<Process> daemons_;
};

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
  const PrivateSlurm slurm(servers, 0, topology);
  const std::string shown = slurm.run("scontrol show topology").out;
  const std::string log = slurm.log();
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

TEST(Slurm, TheTimerListsRunningJobsAndABatchScriptOrdersItsRanks) {
  const PrivateSlurm slurm({"a1", "a2", "a3", "a4"}, 4);
  // Odd and even servers are on two switches, so the order by name crosses their cable twice.
  slurm.sandbox.output(
      "weft gen mesh:2,p=2 | sed 's/node0000/a1/; s/node0001/a3/; s/node0002/a2/; s/node0003/a4/' | weft route - -o "
      "routing");
  const std::string examples = WEFT_SOURCE_DIR "/examples/slurm/";
  wait_until("four idle nodes", [&] { return slurm.run("sinfo -h -t idle -o %D").out == "4\n"; });
  write_text(slurm.sandbox / "task",
             "#!/bin/sh\necho $SLURMD_NODENAME >rank$SLURM_PROCID\nwhile [ ! -e stop ]; do sleep 0.1; done\n");
  ASSERT_EQ(slurm
                .run("chmod +x task; WEFT_ROUTES=routing WEFT_JOBS=jobs sbatch -o out --nodes=4 --ntasks-per-node=2 " +
                     examples + "ordered.sbatch ./task")
                .status,
            0);
  wait_until("all ranks", [&] { return slurm.run("cat rank? | wc -l").out == "8\n"; });
  EXPECT_EQ(slurm.run("cat rank? | paste -sd,").out, "a1,a1,a3,a3,a2,a2,a4,a4\n")
      << read_file(slurm.sandbox / "out") << slurm.log();
  const auto listed = [&] { return slurm.run(examples + "weft-jobs jobs && cat jobs").out; };
  EXPECT_EQ(listed(), "a1,a3,a2,a4 ring\n");
  EXPECT_THAT(slurm.run("weft job routing --jobs jobs").out, testing::StartsWith("No job runs below"));
  ASSERT_EQ(slurm.run("scontrol update JobId=1 Comment=\"$(printf 'shift a1,b2\\nb[1-9] ring')\"").status, 0);
  EXPECT_EQ(listed(), "a[1-4] shift\n");
  write_text(slurm.sandbox / "stop", "");
  wait_until("the job's end", [&] { return slurm.run("squeue -h").out.empty(); });
  EXPECT_EQ(listed(), "");
}

}  // namespace
}  // namespace weft::test
