#pragma once

// The simulator: prepare an experiment once, then run workloads on it.

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <weft/pipelines.hpp>
#include <weft/policy.hpp>
#include <weft/verify.hpp>

namespace weft::sim {

// The result of one run.

enum class State : std::uint8_t { steady, saturated, unsettled, deadlocked };

// Times are in cycles, and loads are shares of the senders' links. A `margin` is half of a 95% confidence interval.
struct Point {
  double offered = 0;
  double accepted = 0;
  double accepted_margin = 0;
  State state = State::unsettled;
  std::uint64_t warmup = 0;
  std::uint64_t cycles = 0;
  std::uint64_t total_cycles = 0;
  // False if the run was left to find its own length, and ended before its accepted load had come to rest.
  bool is_sustained = true;
  std::optional<double> completion{};  // of a closed workload
  double sender_rate = 1;              // the senders' mean link rate, as a share of the fastest link's

  // Of the packets created while measuring, if all of them arrived. Otherwise of those that arrived while measuring.
  bool drained = false;
  std::uint64_t packets = 0;
  double latency_mean = 0;
  double latency_margin = 0;
  double latency_p50 = 0;
  double latency_p99 = 0;
  double routers_mean = 0;
  std::array<double, 4> level_shares{};

  // Over the whole run.
  std::uint64_t flit_hops = 0;
  std::uint64_t injected = 0;
  std::uint64_t delivered = 0;
  std::uint64_t in_flight = 0;

  // Jain's index of what the hosts sent, and the least that one did over the mean.
  double fairness = 1;
  double slowest_source = 1;
  std::optional<double> out_of_order{};
  double marked = 0;
  double notification_overhead = 0;  // as a share of all flits between switches

  // The share of the time that each channel spent sending on each of its lanes.
  unsigned lanes = 1;
  std::vector<float> use;
  std::vector<double> lane_use;  // the mean over the channels
  double peak_use = 0;
  std::optional<double> global_balance{};  // the global links' mean use over their highest

  struct Moment {
    double cycle;
    double accepted;
    double latency_mean;
    double detoured;
  };
  std::vector<Moment> series;

  std::vector<TracedHop> deadlock;  // each buffer is full of packets that wait for the next

  struct Hop {
    double cycle;
    SwitchId at;
    Port port;
    Vl lane;
    std::string reason;
  };
  std::vector<Hop> trace;
  EndpointId traced_destination = no_id<EndpointId>;

  // In bytes at the port's own rate: what it sent, and for how long it had a packet to send and no credit.
  struct PortCount {
    std::uint64_t sent = 0;
    std::uint64_t waited = 0;
  };
  std::vector<PortCount> ports{};  // if the workload asks: as `Fabric::sockets`, and then each host's

  // False if the run is too short for `latency_margin` to be trusted.
  bool has_latency_interval = false;
  double peak_host_use = 0;  // of the links to hosts

  // Of the packets that arrived while measuring. Their loads add up to `accepted`.
  struct Class {
    std::string name;
    double accepted;
    double latency_mean;
  };
  std::vector<Class> classes{};

  struct Job {
    std::string name;
    std::size_t ranks;
    std::optional<double> completion{};  // nothing if the run ended first
    std::optional<double> alone{};       // its completion with the network to itself, and no dying cable
    Servers servers{};                   // that its ranks fill, in this order
    unsigned ranks_per_server = 1;
    // Of a training job, in the mean of its GPUs: they compute, or wait for one kind of parallelism.
    std::optional<double> compute{};
    std::vector<std::pair<std::string, double>> exposed{};

    std::optional<double> slowdown() const {
      return completion && alone > 0 ? std::optional(*completion / *alone) : std::nullopt;
    }
  };
  std::vector<Job> jobs{};

  struct Event {
    double cycle;
    std::string what;
  };
  std::vector<Event> events{};
  std::uint64_t dropped = 0;  // packets, at a dead cable

  // The rest is of a closed workload.
  bool is_flow_level = false;  // it then has no packets
  double payload_bytes = 0;    // that an adapter sends into the fabric in a cycle, on average
  std::uint64_t resent = 0;    // the time-outs of messages
  struct CostlyLink {
    ChannelId channel;
    double cycles;  // for which it held messages back
  };
  std::vector<CostlyLink> costly_links{};  // the worst few
  struct Span {
    std::size_t job;
    std::uint32_t rank;
    std::string name;
    double start;
    double end;
    std::optional<std::uint64_t> bytes;  // none if it computes
  };
  std::vector<Span> timeline{};  // of a training job, or if the workload asks: what up to 32 of each job's ranks did

  double channel_use(ChannelId channel) const {
    double total = 0;
    for (unsigned lane = 0; lane < lanes; ++lane) total += use[std::size_t{raw(channel)} * lanes + lane];
    return total;
  }
};

// The highest offered load that any routing could carry in full: the maximum concurrent flow. It lies between the two.
// Past saturation the accepted load can be higher, since some flows then get more than others.
struct Ceiling {
  double lower;
  double upper;
};

}  // namespace weft::sim

namespace weft {

// What routes the packets, and on what hardware.
struct ExperimentPlan {
  RouteRequest route{};  // its shape always counts, and its engine unless one of the next two is given
  std::optional<Routing> tables{};
  std::optional<sim::PolicyKind> policy{};
  bool adaptive = false;  // adds adaptive groups to the tables
  bool fecn = false;      // adds InfiniBand's congestion control
  unsigned policy_vls = 8;
  bool allow_unproven = false;
  std::string model = "ib";                                // a preset
  std::vector<Assignment> changes{};                       // to its parameters, by name
  std::function<void(sim::Model&, const Fabric&)> tune{};  // further ones
};

// `ib`, `booksim`, or a model file, whose lines become the plan's first changes.
void choose_model(ExperimentPlan& plan, const std::string& name);

// Sets the plan's engine or policy by a name that `weft sim --routing` takes, other than a folder.
// Throws InputError for an unknown one.
void name_routing(ExperimentPlan& plan, const std::string& routing);

// Loads a fabric or a routing folder, and does the same for any name. An empty one stands for the folder's routing, or
// auto.
Fabric open_source(const std::string& source, const std::string& routing, ExperimentPlan& plan);
std::vector<std::string> routing_names();

struct Described {
  std::string_view name;
  std::string_view summary;
};
// What `Workload::traffic` may name, and the parameters of a model.
std::vector<Described> traffic_kinds();
std::vector<Described> model_parameters();

// A network with its routing, ready to run.
struct Experiment;

// Routes the fabric, or makes the policy and proves it. Throws Refusal if either does not fit.
std::shared_ptr<const Experiment> prepare_experiment(Fabric fabric, ExperimentPlan plan);
// Free of deadlock.
bool is_proven(const Experiment& experiment);

struct Workload {
  std::string traffic = "uniform";  // a pattern or a collective; or file:, goal:, aicb: or jobs: and a path
  std::string then{};
  std::string hosts{};  // a Slurm host list. Empty for all, or in a closed workload for the compute servers
  std::string adapters = "*";
  std::uint64_t message_bytes = 1U << 16U;
  std::vector<double> loads{};  // none: search for the saturation load
  std::optional<std::uint64_t> warmup{};
  std::optional<std::uint64_t> cycles{};
  std::uint64_t seed = 1;
  std::string traced{};
  bool counts_ports = false;
  std::string failing{};  // the NAME:PORT of a cable that dies a quarter into the run
  bool finds_ceiling = true;
  // Either stands in place of `traffic`, which then only names it. The host whose flows weigh most offers the load, and
  // the others less in proportion.
  std::vector<Flow> flows{};
  std::string schedule{};  // the text of a GOAL file
  // Of a closed workload.
  unsigned ranks_per_server = 0;  // 0 for one on each adapter, or on as many as a GOAL schedule's ranks use
  bool crosses_rails = false;
  bool is_flow_level = false;
  bool keeps_timeline = false;
  Progress progress{};  // of one run after another, from any thread
};

struct Simulation {
  Workload workload;
  std::vector<sim::Point> points;
  std::optional<sim::Ceiling> ceiling{};  // nothing for a closed workload, or if the fabric is too large

  // The highest offered load that stays steady, and the highest accepted load that is sustained, if any is.
  std::optional<double> saturation() const;
  double throughput() const;
  // The next higher load that was tried; nothing if the highest was steady.
  std::optional<double> saturation_below() const;
  // Whether that load was shown to be too much, and not only left unsettled.
  bool has_found_limit() const;
};

Simulation run_workload(const Experiment& experiment, const Workload& workload);

// With no run. Nothing as for `Simulation::ceiling`.
std::optional<sim::Ceiling> ceiling_of(const Experiment& experiment, const Workload& workload);

// The payload that a sender gets through, on average.
double payload_gigabits(const Experiment& experiment, const sim::Point& point);

// `0.3`, `0.1:0.9:0.2`, or several of those apart by commas.
std::vector<double> parse_loads(std::string_view text);

// The PATH of a traffic such as file:PATH; empty if it reads none.
std::string file_of_traffic(std::string_view traffic);

// What `Point::timeline` holds, in the JSON format that Perfetto and Chrome open.
std::string timeline_json(const Experiment& experiment, const sim::Point& point);

// The hosts' parameters, fitted to the output of osu_latency and osu_bw between two servers on one switch.
struct Calibration {
  struct Size {
    std::uint64_t bytes;
    // Latencies in µs and bandwidths in MB/s, as they were measured and as the fitted model gives them.
    std::optional<std::pair<double, double>> latency{};
    std::optional<std::pair<double, double>> bandwidth{};
  };
  std::string model;  // as a file
  LinkSpeed speed;    // the slowest that can carry what was measured
  std::vector<Size> sizes;
};
Calibration calibrate(const std::string& latency_file, const std::string& bandwidth_file);

// The fabric with what its ports' counters would show after the run, as a .db_csv file. The workload must have asked
// for them.
void write_counters(Output& out, const Experiment& experiment, const sim::Point& point);

}  // namespace weft
