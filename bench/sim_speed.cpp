// Runs Weft's simulator, BookSim 2 and CNSim side by side, under uniform traffic on dragonflies with minimal routing.

#include <fmt/format.h>

#include <csignal>
#include <filesystem>

#include <weft/basics.hpp>
#include "rig/process.hpp"

namespace weft::test {
namespace {

struct Case {
  unsigned p;  // a dragonfly with p hosts and p global links per switch, and 2p switches per group
  double load;
  unsigned flits;

  double hosts() const { return 2.0 * p * p * (2.0 * p * p + 1); }
};

struct Measured {
  double rate = 0;  // flit-hops per second
  double megabytes = 0;
};

// The whole process counts: reading the spec, recognising the shape and printing too.
Measured run_weft(const Case& each, unsigned cycles, unsigned threads) {
  const Sandbox sandbox;
  const Stopwatch stopwatch;
  Process process(fmt::format(
      "{}exec weft sim dragonfly:a={},h={},p={} --routing minimal --model booksim --load {} --packet-flits {} "
      "--warmup {} --cycles {} --threads {} --json >out",
      sandbox.prelude(), 2 * each.p, each.p, each.p, each.load, each.flits, cycles / 2, cycles, threads));
  process.wait();
  const double seconds = stopwatch.seconds();
  return {number_after(read_file(sandbox / "out"), "\"flit_hops\":") / seconds, process.peak_megabytes()};
}

// BookSim prints no total, so it is credited with the offered load for every cycle that it ran, which is slightly too
// much.
Measured run_booksim(const std::string& binary, const Case& each) {
  const Sandbox sandbox;
  write_text(
      sandbox / "config",
      fmt::format(
          "topology = dragonflynew; k = {}; n = 1; routing_function = min; num_vcs = 2; vc_buf_size = 256;\n"
          "vc_allocator = separable_input_first; sw_allocator = separable_input_first; credit_delay = 2; routing_delay "
          "= 0; internal_speedup = 2.0;\n"
          "traffic = uniform; injection_rate = {}; injection_rate_uses_flits = 1; packet_size = {};\n"
          "sample_period = 300; warmup_periods = 1; max_samples = 5; stopping_thres = 0.5; acc_stopping_thres = 0.5;\n",
          each.p, each.load, each.flits));
  const Stopwatch stopwatch;
  Process process(fmt::format("{}exec '{}' config >out", sandbox.prelude(), binary));
  process.wait();
  const double seconds = stopwatch.seconds();
  const std::string out = read_file(sandbox / "out");
  return {number_after(out, "Time taken is") * each.load * each.hosts() * number_after(out, "Hops average =") / seconds,
          process.peak_megabytes()};
}

// CNSim times its measured cycles itself, without its set-up. It would go on to higher loads, so it is stopped after
// the first.
Measured run_cnsim(const std::string& binary, const Case& each, unsigned cycles) {
  const Sandbox sandbox;
  write_text(sandbox / "config",
             fmt::format("[Network]\ntopology = DragonflySW\nsw_radix = {}\nvc_number = 3\nbuffer_size = 256\n"
                         "[Workload]\ntraffic = uniform\npacket_length = {}\n[Simulation]\ninjection_increment = "
                         "{}\nsimulation_time = {}\nthreads = 1\n"
                         "[Files]\noutput_file = csv\nlog_file = log\n",
                         4 * each.p, each.flits, each.load, cycles));
  Process process(fmt::format("{}exec '{}' config >out", sandbox.prelude(), binary));
  wait_until(
      "CNSim", [&] { return occurrences(read_file(sandbox / "out"), "Other Hops") > 0 || !process.running(); }, 600);
  if (process.running()) kill(process.id(), SIGTERM);
  process.wait();
  const std::string out = read_file(sandbox / "out");
  if (number_after(out, "receiving rate:") < 0.95 * each.load)
    throw std::runtime_error("CNSim did not carry the load:\n" + out);
  // It counts the links, those of both hosts included.
  double routers = -1;
  for (const char* kind : {"Internal Hops:", "Parallel Hops:", "Serial Hops:", "Other Hops:"})
    routers += number_after(out, kind);
  return {number_after(out, "Arrived:") * each.flits * routers / number_after(out, "Time elapsed:"),
          process.peak_megabytes()};
}

// They take turns for three rounds, and each keeps its best. The ratio is the first's speed over the row's.
void compare(const std::string& title, const std::vector<std::pair<std::string, std::function<Measured()>>>& contenders,
             int rounds = 3) {
  std::vector<Measured> best(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      const Measured measured = contenders[i].second();
      if (measured.rate > best[i].rate) best[i] = measured;
    }
  }
  fmt::print("{}\n", title);
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    fmt::print("  {:<16} {:8.2f} M flit-hops/s  ratio {:6.2f} {:6.0f} MB\n", contenders[i].first, best[i].rate / 1e6,
               best[0].rate / best[i].rate, best[i].megabytes);
  }
  std::fflush(stdout);
}

void compare_all(const std::string& booksim, const std::string& cnsim) {
  for (unsigned flits : {1U, 16U}) {
    const Case each{4, 0.4, flits};
    compare(fmt::format("1,056 hosts, load 0.4, {}-flit packets, one thread", flits),
            {{"Weft", [&] { return run_weft(each, 10'000 * flits, 1); }},
             {"BookSim 2", [&] { return run_booksim(booksim, each); }},
             {"CNSim", [&] { return run_cnsim(cnsim, each, 1000 * flits); }}});
  }
  const Case large{8, 0.1, 1};
  compare("16,512 hosts, load 0.1, 1-flit packets", {{"Weft, 2 threads", [&] { return run_weft(large, 6000, 2); }},
                                                     {"Weft, 1 thread", [&] { return run_weft(large, 6000, 1); }},
                                                     {"CNSim", [&] { return run_cnsim(cnsim, large, 200); }}});
  compare("262,656 hosts, load 0.1, 1-flit packets",
          {{"Weft, 2 threads",
            [] {
              return run_weft({16, 0.1, 1}, 600, 2);
            }}},
          1);
}

}  // namespace
}  // namespace weft::test

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: sim_speed BOOKSIM_BINARY CNSIM_BINARY");
  weft::test::compare_all(std::filesystem::canonical(argv[1]), std::filesystem::canonical(argv[2]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
