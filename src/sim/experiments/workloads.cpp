// From the names in a workload to what the simulator runs.

#include <fmt/format.h>

#include "fabric/names.hpp"
#include "formats/fabric/site_files.hpp"
#include "formats/goal.hpp"
#include "formats/text/scanner.hpp"
#include "sim/experiments/experiment.hpp"

namespace weft {
namespace {

std::vector<EndpointId> hosts_listed(const Testbed& testbed, std::string_view list, const std::string& adapters) {
  if (list.empty()) return sim::hosts_in_shape_order(testbed.fabric, testbed.shape);
  std::vector<EndpointId> hosts;
  for (const auto& server : select_servers(testbed.fabric, list, adapters))
    hosts.insert(hosts.end(), server.begin(), server.end());
  return hosts;
}

// A GOAL schedule takes the first of the hosts.
sim::Job job_named(std::string_view name, std::vector<EndpointId> hosts, std::uint64_t bytes,
                   const std::filesystem::path& folder = {}) {
  sim::Job job;
  if (name.starts_with("goal:")) {
    LineReader reader = LineReader::open(folder / file_of_traffic(name));
    job = read_goal(reader);
    sim::require_ends(job);
  } else {
    if (hosts.size() < 2) throw InputError("a collective needs at least two hosts");
    job = sim::job_of(find_named(sim::collectives(), "collective", name), hosts.size(), bytes);
  }
  if (job.ranks.size() > hosts.size())
    throw Refusal(
        fmt::format("{} has {} for {}", job.name, counted(job.ranks.size(), "rank"), counted(hosts.size(), "host")));
  hosts.resize(job.ranks.size());
  job.hosts = std::move(hosts);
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
      reader.fail("expected a host list, a collective or goal:FILE, and perhaps a size in bytes");
    if (name.starts_with("goal:") && !bytes.empty()) reader.fail("a GOAL schedule has its own sizes");
    schedule.jobs.push_back(blaming(fmt::format("{}:{}", reader.name(), reader.number()), [&] {
      return job_named(name, hosts_listed(testbed, list, workload.adapters),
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
  const bool has_file = traffic.starts_with("file:") || traffic.starts_with("goal:") || traffic.starts_with("jobs:");
  return std::string(has_file ? traffic.substr(traffic.find(':') + 1) : "");
}

sim::Pattern pattern_named(const Testbed& testbed, const Workload& workload, const std::string& name) {
  const Fabric& fabric = testbed.fabric;
  if (!workload.pairs.empty()) return sim::pattern_of_pairs(fabric, workload.pairs);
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
  std::vector<EndpointId> hosts = hosts_listed(testbed, workload.hosts, workload.adapters);
  // Two collectives are patterns too, which take no memory for their messages.
  const auto is_in = [&](const auto& registry) { return std::ranges::count(names_of(registry), name) > 0; };
  if (name.starts_with("goal:") || (is_in(sim::collectives()) && !is_in(sim::patterns())))
    return sim::pattern_of_schedule(fabric, {{job_named(name, std::move(hosts), workload.message_bytes)}});
  const std::uint64_t payload = std::max(1U, testbed.model.payload_bytes());
  return sim::make_pattern(name, {fabric, testbed.shape, std::move(hosts), testbed.model.self_traffic, workload.seed,
                                  (workload.message_bytes + payload - 1) / payload});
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
