// From the names in a workload to what the simulator runs.

#include <fmt/format.h>

#include "fabric/names.hpp"
#include "formats/aicb.hpp"
#include "formats/fabric/site_files.hpp"
#include "formats/goal.hpp"
#include "formats/text/scanner.hpp"
#include "sim/experiments/experiment.hpp"
#include "sim/schedule/collectives.hpp"

namespace weft {
namespace {

std::vector<EndpointId> hosts_listed(const Testbed& testbed, std::string_view list, const std::string& adapters) {
  if (list.empty()) return sim::hosts_in_shape_order(testbed.fabric, testbed.shape);
  std::vector<EndpointId> hosts;
  for (const auto& server : select_servers(testbed.fabric, list, adapters))
    hosts.insert(hosts.end(), server.begin(), server.end());
  return hosts;
}

Servers servers_listed(const Testbed& testbed, std::string_view list, const std::string& adapters) {
  const Fabric& fabric = testbed.fabric;
  if (!list.empty()) return on_even_rails(fabric, select_servers(fabric, list, adapters));
  Servers servers = roles_of(fabric, server_rules(testbed.traffic)).compute;
  if (adapters == "*") return servers;
  const HostIndex index(fabric);
  for (std::vector<EndpointId>& server : servers)
    server = index.servers_named(server_of(fabric, server.front()), adapters).front();
  return on_even_rails(fabric, std::move(servers));
}

bool has_own_sizes(std::string_view traffic) { return traffic.starts_with("goal:") || traffic.starts_with("aicb:"); }

// A job takes the first of the servers.
sim::Job job_named(const Testbed& testbed, const Workload& workload, std::string_view name, std::string_view list,
                   std::uint64_t bytes, const std::filesystem::path& folder = {}) {
  sim::Placement placement{servers_listed(testbed, list, workload.adapters), workload.ranks_per_server,
                           workload.crosses_rails || testbed.model.scale_up_gbps == 0};
  if (placement.servers.empty()) throw InputError("a job needs a server");
  if (placement.per_server == 0) placement.per_server = placement.rails();
  if (placement.servers.size() * placement.per_server > most_generated_hosts)
    throw Refusal(fmt::format("the servers would hold more than the limit of {} ranks", grouped(most_generated_hosts)));
  sim::Job job;
  if (!workload.schedule.empty()) {
    LineReader reader = LineReader::from_text(std::string(name), workload.schedule);
    job = read_goal(reader);
  } else if (has_own_sizes(name)) {
    LineReader reader = LineReader::open(folder / file_of_traffic(name));
    job = name.starts_with("goal:") ? read_goal(reader) : sim::job_of(read_aicb(reader), placement.seats());
  } else {
    job = sim::job_of(name, placement.seats(), bytes);
  }
  std::uint32_t nics = 1;
  for (const sim::Program& program : job.programs) {
    for (const sim::Operation& operation : program.operations) nics = std::max(nics, operation.nic + 1U);
  }
  if (workload.ranks_per_server == 0) placement.per_server = std::max(1U, placement.rails() / nics);
  if (job.ranks > placement.seats())
    throw Refusal(fmt::format("{} has {}, and {} hold {}; see --ranks-per-server", job.name, counted(job.ranks, "rank"),
                              counted(placement.servers.size(), "server"), grouped(placement.seats())));
  placement.servers.resize((job.ranks + placement.per_server - 1) / placement.per_server);
  job.placement = std::move(placement);
  return job;
}

sim::Schedule read_placed_jobs(const Testbed& testbed, const Workload& workload, const std::filesystem::path& file) {
  LineReader reader = LineReader::open(file);
  sim::Schedule schedule;
  while (reader.next()) {
    Scanner line(reader.line());
    if (line.done() || line.take("#")) continue;
    const std::string_view list = line.word();
    const auto quoted = line.enclosed('"', '"');
    std::string_view name = quoted ? *quoted : line.rest().starts_with('#') ? "" : line.word();
    // As the other commands read such a file.
    name = name.empty() ? "ring" : name == "shift" ? "all-to-all" : name;
    const std::string_view bytes = line.rest().starts_with('#') ? "" : line.word();
    if (!(line.done() || line.take("#")))
      reader.fail("expected a host list, a collective, goal:FILE or aicb:FILE, and perhaps a size in bytes");
    if (has_own_sizes(name) && !bytes.empty()) reader.fail("a schedule in a file has its own sizes");
    schedule.jobs.push_back(blaming(fmt::format("{}:{}", reader.name(), reader.number()), [&] {
      return job_named(testbed, workload, name, list,
                       bytes.empty() ? workload.message_bytes : whole_number("the size", bytes, 1, 1ULL << 40U),
                       file.parent_path());
    }));
    schedule.jobs.back().name = fmt::format("{} on {}", name, list);
  }
  if (schedule.jobs.empty()) reader.fail("the file lists no job");
  return schedule;
}

}  // namespace

std::string file_of_traffic(std::string_view traffic) {
  const bool has_file = traffic.starts_with("file:") || has_own_sizes(traffic) || traffic.starts_with("jobs:");
  return std::string(has_file ? traffic.substr(traffic.find(':') + 1) : "");
}

sim::Pattern pattern_named(const Testbed& testbed, const Workload& workload, const std::string& name) {
  const Fabric& fabric = testbed.fabric;
  if (!workload.then.empty() && !(workload.flows.empty() && workload.schedule.empty()))
    throw InputError("flows or a schedule cannot be part of a change of traffic");
  if (!workload.flows.empty()) return sim::pattern_of_flows(fabric, workload.flows);
  if (name.starts_with("file:")) {
    LineReader reader = LineReader::open(file_of_traffic(name));
    return sim::pattern_of_pairs(fabric, read_host_pairs(reader, fabric));
  }
  if (name.starts_with("jobs:")) {
    if (!workload.hosts.empty()) throw InputError("a file of jobs lists its own hosts: give no others");
    sim::Schedule schedule = read_placed_jobs(testbed, workload, file_of_traffic(name));
    return blaming(printable(file_of_traffic(name)),
                   [&] { return sim::pattern_of_schedule(fabric, std::move(schedule)); });
  }
  if (!workload.schedule.empty() || has_own_sizes(name) || std::ranges::count(names_of(sim::collectives()), name) > 0) {
    sim::Schedule schedule;
    schedule.jobs.push_back(job_named(testbed, workload, name, workload.hosts, workload.message_bytes));
    return sim::pattern_of_schedule(fabric, std::move(schedule));
  }
  return sim::make_pattern(name, {fabric, testbed.shape, hosts_listed(testbed, workload.hosts, workload.adapters),
                                  testbed.model.self_traffic, workload.seed});
}

sim::Outage outage_of(const Experiment& experiment, const std::string& cable) {
  const Fabric& fabric = experiment.fabric;
  const sim::Network& network = experiment.scenario.network;
  const SwitchPort place = switch_port_named(fabric, cable);
  const ChannelId id = fabric.channel_at(place.at, place.port);
  if (id == no_id<ChannelId>)
    throw InputError("only a cable between switches can die in mid-run: give it as SWITCH:PORT");
  if (!experiment.checked || experiment.scenario.kind.adaptive)
    throw Refusal("a repair by stages needs static tables, and this routing has none");
  const Routing& before = experiment.checked->routing;
  const Fabric damaged = fabric_without(fabric, {place});
  if (!hosts_apart(damaged).empty()) throw Refusal("without that cable some hosts are cut off");
  const std::optional<Update> plan =
      next(Held{fabric, before}, damaged, site_to_keep(fabric, before, {.options = {.vls = network.lanes}})).plan;
  if (!plan) throw Refusal("without that cable there is no safe routing");
  const Channel& channel = fabric.channels[id];
  sim::Outage outage{{network.port(channel.from, channel.from_port), network.port(channel.to, channel.to_port)}, {}};
  // Tables and lanes name switches, ports and LIDs, and those keep their ids.
  for (const Proven<Stage>& stage : plan->stages) {
    ForwardingTables& tables = outage.stages.emplace_back(stage.routing()).tables;
    for (TargetId target : tables.targets()) std::ranges::replace(tables.tree(target), no_route, Port{0});
  }
  return outage;
}

}  // namespace weft
