// Runs the same GOAL schedules in Weft, LogGOPSim and htsim: first for the predicted times, then for the CPU time.

#include <fmt/format.h>

#include <filesystem>

#include <weft/basics.hpp>
#include "rig/process.hpp"

namespace weft::test {
namespace {

struct Peers {
  std::string loggopsim;  // the folder of LogGOPSim and txt2bin
  std::string htsim;
};

// In each step a rank sends to the one at that distance. It first computes for up to `most_compute` ns.
std::string goal_of(unsigned ranks, const std::vector<unsigned>& distances, std::uint64_t bytes,
                    unsigned most_compute = 0) {
  Random random(ranks);
  std::string text = fmt::format("num_ranks {}\n", ranks);
  for (unsigned rank = 0; rank < ranks; ++rank) {
    text += fmt::format("rank {} {{\n", rank);
    for (std::size_t step = 0; step < distances.size(); ++step) {
      text += fmt::format("s{0}: send {1}b to {2} tag {0}\nr{0}: recv {1}b from {3} tag {0}\n", step, bytes,
                          (rank + distances[step]) % ranks, (rank + ranks - distances[step]) % ranks);
      if (step == 0) continue;
      text += most_compute == 0
                  ? fmt::format("s{0} requires r{1}\n", step, step - 1)
                  : fmt::format("c{0}: calc {2}\nc{0} requires r{1}\nc{0} requires s{1}\ns{0} requires c{0}\n", step,
                                step - 1, 1 + random.below(most_compute));
    }
    text += "}\n";
  }
  return text;
}

std::vector<unsigned> all_distances(unsigned ranks) {
  std::vector<unsigned> distances(ranks - 1);
  for (unsigned i = 1; i < ranks; ++i) distances[i - 1] = i;
  return distances;
}

struct Timed {
  std::string out;
  double seconds = 1e9;
};

Timed best_of(int runs, const Sandbox& sandbox, const std::string& command) {
  Timed best;
  for (int run = 0; run < runs; ++run) {
    Process process(sandbox.prelude() + "exec " + command + " >out");
    if (process.wait() != 0) throw std::runtime_error("this failed: " + command + "\n");
    best = {read_file(sandbox / "out"), std::min(best.seconds, process.cpu_seconds())};
  }
  return best;
}

void write_schedule(const Sandbox& sandbox, const Peers& peers, const std::string& goal) {
  write_text(sandbox / "s.goal", goal);
  best_of(1, sandbox, fmt::format("'{}/txt2bin' -i s.goal -o s.bin", peers.loggopsim));
}

double loggopsim_nanoseconds(const std::string& out) { return number_after(out.substr(0, out.rfind('(')), ":"); }

void compare_times(const Peers& peers) {
  const Sandbox sandbox;
  fmt::print("schedule of 32 ranks      L     o     g     G   LogGOPSim, us   packets   flows\n");
  for (const auto& [latency, overhead, gap, per_byte] : {std::tuple(2500, 1500, 1000, 6.0), {3700, 200, 5, 0.04}}) {
    for (const std::uint64_t bytes : {8U, 4096U, 32768U, 262144U}) {
      for (const auto& [name, goal] : {std::pair("ring", goal_of(32, std::vector(62, 1U), bytes)),
                                       {"all-to-all", goal_of(32, all_distances(32), bytes)},
                                       {"ring, computing", goal_of(32, std::vector(20, 1U), bytes, 50'000)}}) {
        write_schedule(sandbox, peers, goal);
        const double theirs =
            loggopsim_nanoseconds(best_of(1, sandbox,
                                          fmt::format("'{}/LogGOPSim' -f s.bin -L {} -o {} -g {} -G {}",
                                                      peers.loggopsim, latency, overhead, gap, per_byte))
                                      .out);
        write_text(
            sandbox / "model",
            fmt::format("flit_bytes=4\nheader_bytes=0\nswitch_latency=0\ninjection_latency=0\nejection_latency=0\n"
                        "queue_pairs=1\nhost_latency={}ns\noverhead={}ns\nmessage_gap={}ns\nadapter_gbps={}\nmtu=64\n",
                        latency, overhead, gap, 8 / per_byte));
        fmt::print("{:>7} {:<16}{:>5}{:>6}{:>6}{:>6}{:>14.1f}", bytes, name, latency, overhead, gap, per_byte,
                   theirs / 1000);
        for (const char* fidelity : {"packet", "flow"}) {
          const Timed own = best_of(
              1, sandbox,
              fmt::format(
                  "weft sim dragonfly:a=1,h=0,p=32,speed={} --model model --traffic goal:s.goal --json --fidelity {}",
                  per_byte > 1 ? "1xSDR" : "4xHDR", fidelity));
          fmt::print("{:>+9.2f}%", 100 * (number_after(own.out, "\"completion_ns\":") / theirs - 1));
        }
        fmt::print("\n");
      }
    }
  }
}

std::string htsim_tree(unsigned k) {
  std::string text = fmt::format("Nodes {}\nTiers 3\nPodsize {}\n", k * k * k / 4, k * k / 4);
  for (unsigned tier = 0; tier < 3; ++tier) {
    text += fmt::format(
        "\nTier {}\nDownlink_speed_Gbps 200\nRadix_Down {}\n{}Downlink_Latency_ns 500\nSwitch_Latency_ns 0\n", tier,
        tier < 2 ? k / 2 : k, tier < 2 ? fmt::format("Radix_Up {}\n", k / 2) : "");
  }
  return text;
}

// Weft's time is that of its whole process, less that of an empty schedule on the same stored routing.
void compare_speeds(const Peers& peers) {
  constexpr std::uint64_t bytes = 262144;
  const Sandbox sandbox;
  write_text(sandbox / "none.goal", "num_ranks 1\n");
  write_text(sandbox / "model",
             "link_latency=500ns\ninjection_latency=500ns\nejection_latency=500ns\nswitch_latency=0\n"
             "overhead=0\nhost_latency=0\nmessage_gap=0\n");
  fmt::print("\nCPU seconds               flows   packets  LogGOPSim     htsim  htsim over flows\n");
  for (const auto& [name, ranks, distances] : {std::tuple("ring", 128U, std::vector(254, 1U)),
                                               {"all-to-all", 128, all_distances(128)},
                                               {"ring, 16 steps", 1024, std::vector(16, 1U)},
                                               {"all-to-all", 1024, all_distances(1024)}}) {
    const bool is_long = ranks * distances.size() > 100'000;
    write_schedule(sandbox, peers, goal_of(ranks, distances, bytes));
    best_of(1, sandbox, fmt::format("weft route fattree:k={},speed=4xHDR -o r{}", ranks == 128 ? 8 : 16, ranks));
    const auto own = [&, hosts = ranks](const char* goal, const char* fidelity, int runs) {
      return best_of(runs, sandbox,
                     fmt::format("weft sim r{} --model model --threads 1 --traffic goal:{} --fidelity {}", hosts, goal,
                                 fidelity))
          .seconds;
    };
    const double set_up = own("none.goal", "flow", 5);
    const double flows = own("s.goal", "flow", is_long ? 2 : 5) - set_up;
    const double packets = own("s.goal", "packet", 1) - set_up;
    const double loggopsim =
        best_of(2, sandbox, fmt::format("'{}/LogGOPSim' -f s.bin -L 3000 -o 0 -g 0 -G 0.04", peers.loggopsim)).seconds;
    fmt::print("{:<15}{:>6}{:>10.3f}{:>10.2f}{:>11.2f}", name, ranks, flows, packets, loggopsim);
    if (!is_long) {
      write_text(sandbox / "tree", htsim_tree(ranks == 128 ? 8 : 16));
      const double htsim = best_of(1, sandbox,
                                   fmt::format("'{}' -goal s.bin -nodes {} -linkspeed 200000 -hop_latency 0.5 "
                                               "-topo tree -strat ecmp_host -mtu 4096 -paths 128 -q 1000000",
                                               peers.htsim, ranks))
                               .seconds;
      fmt::print("{:>10.1f}{:>18.0f}", htsim, htsim / flows);
    }
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace weft::test

int main(int count, char** words) try {
  if (count != 3) throw std::runtime_error("usage: bench/run schedules LOGGOPSIM_FOLDER HTSIM_UEC_BINARY");
  const weft::test::Peers peers{std::filesystem::absolute(words[1]), std::filesystem::absolute(words[2])};
  weft::test::compare_times(peers);
  weft::test::compare_speeds(peers);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
