#include "common.hpp"

namespace weft::cli {
namespace {

std::shared_ptr<const Experiment> experiment_of(const Arguments& arguments) {
  ExperimentPlan plan{.route = route_request(arguments), .allow_unproven = arguments.has("--allow-unproven")};
  // The seed is the traffic's: with it the routing stays the one that `weft route` gives.
  plan.route.options.seed = 1;
  if (arguments.has("--vls")) plan.policy_vls = plan.route.options.vls;
  choose_model(plan, arguments.text("--model", "ib"));
  if (arguments.has("--packet-flits"))
    plan.changes.push_back(
        {"packet_flits", std::to_string(arguments.number("--packet-flits", 1, 4096, 1)), "--packet-flits"});
  for (const std::string& text : arguments.all("--set")) plan.changes.push_back(parse_assignment(text, "--set"));
  Fabric fabric = named(arguments, open_source(arguments.text("SOURCE"), arguments.text("--routing"), plan));
  return prepare_experiment(std::move(fabric), std::move(plan));
}

Workload workload_of(const Arguments& arguments) {
  Workload workload{arguments.text("--traffic", "uniform"), arguments.text("--then"), arguments.text("--hosts"),
                    arguments.text("--adapters", "*")};
  workload.message_bytes = arguments.number("--message-bytes", 1, 1ULL << 40U, workload.message_bytes);
  if (arguments.has("--load") && arguments.text("--load") != "search")
    workload.loads = parse_loads(arguments.text("--load"));
  if (arguments.has("--warmup")) workload.warmup = arguments.number("--warmup", 0, sim::most_cycles, 0);
  if (arguments.has("--cycles")) workload.cycles = arguments.number("--cycles", 1, sim::most_cycles, 0);
  workload.seed = arguments.number("--seed", 0, UINT64_MAX, 1);
  workload.traced = arguments.text("--trace");
  workload.failing = arguments.text("--fail");
  workload.counts_ports = arguments.has("--counters");
  if (workload.counts_ports && workload.loads.size() != 1)
    throw InputError("--counters are those of one run: give one --load");
  workload.ranks_per_server = static_cast<unsigned>(arguments.number("--ranks-per-server", 1, 4096, 0));
  workload.crosses_rails = arguments.has("--cross-rails");
  workload.is_flow_level = one_of("--fidelity", arguments.text("--fidelity", "packet"), {"packet", "flow"}) == 1;
  workload.keeps_timeline = arguments.has("--timeline");
  workload.progress = progress_of("");
  return workload;
}

Status run_sim(const Arguments& arguments) {
  if (arguments.has("--csv") && arguments.has("--json")) throw InputError("choose one of --csv and --json");
  const Workload workload = workload_of(arguments);
  const std::shared_ptr<const Experiment> experiment = experiment_of(arguments);
  const Simulation simulation = run_workload(*experiment, workload);
  const Status status =
      present(arguments, document_of(*experiment, simulation, arguments.has("--every-link")),
              arguments.has("--csv") ? std::optional(simulation_csv(*experiment, simulation)) : std::nullopt);
  if (workload.counts_ports)
    save_file(arguments.text("--counters"),
              [&](Output& out) { write_counters(out, *experiment, simulation.points.front()); });
  if (workload.keeps_timeline)
    save_file(arguments.text("--timeline"),
              [&](Output& out) { out.write(timeline_json(*experiment, simulation.points.front())); });
  return status;
}

template <class Entries>
std::string listing(const Entries& entries) {
  std::string lines;
  for (const auto& entry : entries) lines += fmt::format("\n  {}: {}", entry.name, entry.summary);
  return lines;
}

}  // namespace

Command sim_command() {
  std::vector<Option> options = with_route_settings(
      {{"SOURCE", "", "a fabric dump, a spec, or a routing folder", Option::Count::required},
       {"--routing", "NAME",
        "an engine (" + join(engine_names()) +
            "), a routing folder,\nadaptive or adaptive-flow for auto with adaptive groups, or a policy below.\nAdd "
            "+fecn for InfiniBand's congestion control. Default: the "
            "folder's, or auto" +
            listing(sim::policies())},
       {"--traffic", "NAME",
        "file:PATH for pairs of hosts, goal:PATH for a GOAL schedule, aicb:PATH for a training job,\njobs:PATH for "
        "several jobs, a mix by host such "
        "as local/adv+1, or one of (default uniform):" +
            listing(traffic_kinds())},
       {"--load", "X[:TO:STEP],...",
        "offered loads, as shares of a host's link (default: search for the saturation load)"},
       {"--model", "ib|booksim|FILE", "the hardware (default ib)"},
       {"--set", "KEY=VALUE",
        "change a parameter of the model; times are in cycles unless they end in ns:" + listing(model_parameters()),
        Option::Count::repeated},
       {"--packet-flits", "N", "the packet size"},
       {"--warmup", "N", "cycles before measuring (default: half of the measured ones)"},
       {"--cycles", "N", "cycles to measure (default: enough for the network and the load)"},
       {"--then", "NAME", "change to this traffic half way through, and show the time series"},
       {"--fail", "NAME:PORT", "this cable dies a quarter into the run, and its repair arrives by stages"},
       {"--hosts", "LIST", "only these servers take part: a Slurm host list"},
       {"--adapters", "PATTERN", "and only their adapters that match, such as 'mlx5_[0-3]'"},
       {"--message-bytes", "N", "of a closed workload (default 65536)"},
       {"--ranks-per-server", "N",
        "of a closed workload; they divide the adapters or share them (default: one on each)"},
       {"--cross-rails", "",
        "each rank sends from its own adapter, as in MPI; else messages stay on a rail, as in NCCL"},
       {"--fidelity", "packet|flow", "flow runs a closed workload far faster, with messages that share links fairly"},
       {"--timeline", output_file, "write what the ranks of a closed workload did when, for Perfetto"},
       {"--trace", "HOST", "print the path of this host's first measured packet, with the reason for each choice"},
       {"--allow-unproven", "", "run a policy that is not proven free of deadlock"},
       {"--every-link", "", "list the use of every link and VL in the JSON, not only the busiest"},
       {"--counters", output_file, "write the fabric and its ports' counters as a .db_csv, for weft health"},
       {"--csv", "", "print the result as CSV"}});
  for (Option& option : options) {
    if (option.name == "--seed") option.help = "seeds the traffic and the policy (default 1)";
    if (option.name == "--vls") option.help = "the most virtual lanes to use (default 4 for an engine, 8 for a policy)";
  }
  return {"sim",
          "Simulate a routing under load, or a job on a cluster",
          options,
          {"weft sim dragonfly:a=4,h=2,p=2 --routing dla --traffic uniform --load 0.1:0.9:0.2",
           "weft sim dragonfly:a=4,h=1,p=5 --routing amlr --traffic adv+1",
           "weft sim routing --traffic all-to-all --hosts 'node[0000-0015]'"},
          run_sim};
}

}  // namespace weft::cli
