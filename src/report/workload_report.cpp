#include "report/workload_report.hpp"

#include <fmt/format.h>

#include "fabric/names.hpp"
#include "report/details.hpp"

namespace weft {
namespace {

using JobResult = sim::Point::Job;

Json nanoseconds_json(const Experiment& experiment, std::optional<double> cycles) {
  return cycles && experiment.model.link_speeds ? Json(*cycles * experiment.scenario.network.cycle_nanoseconds)
                                                : Json();
}

std::string placement_text(const Fabric& fabric, const JobResult& job) {
  const std::size_t rails = job.servers.front().size();
  const auto name = [&](const std::vector<EndpointId>& server) { return printable(server_of(fabric, server.front())); };
  return fmt::format("{} on {} with {} each, {} to a server, in order from {} to {}", counted(job.ranks, "rank"),
                     counted(job.servers.size(), "server"), counted(rails, "adapter"), job.ranks_per_server,
                     name(job.servers.front()), name(job.servers.back()));
}

Section iteration_section(const Experiment& experiment, const JobResult& job) {
  Section table{printable(job.name) + ", in the mean of its GPUs", {"a GPU", "time", "share"}};
  const auto add = [&](const std::string& what, double cycles) {
    table.add(
        {what, time_text(experiment, cycles), fmt::format("{:.1f}%", 100 * cycles / std::max(1.0, *job.completion))});
  };
  add("computes", *job.compute);
  for (const auto& [purpose, cycles] : job.exposed) {
    if (cycles >= 1) add(fmt::format("waits for {} parallelism", purpose), cycles);
  }
  return table;
}

Section jobs_section(const Experiment& experiment, const sim::Point& point) {
  Section table{"", {"job", "ranks", "time", "alone", "slowdown"}};
  const auto time = [&](std::optional<double> cycles) {
    return cycles ? time_text(experiment, *cycles) : "unfinished";
  };
  for (const JobResult& job : point.jobs) {
    table.add({printable(job.name), grouped(job.ranks), time(job.completion), time(job.alone),
               job.slowdown() ? fmt::format("{:.3f}", *job.slowdown()) : "-"});
  }
  return table;
}

Section links_section(const Experiment& experiment, const sim::Point& point) {
  const Fabric& fabric = experiment.fabric;
  Section table{"The links that cost most", {"from", "to", "held messages back for", "in use"}};
  table.key = "points/0/costly_links";
  table.text_columns = 2;
  table.most_rows_in_text = 5;
  for (const auto& [id, cycles] : point.costly_links) {
    const Channel& channel = fabric.channels[id];
    const auto end = [&](SwitchId at, Port port) {
      return describe(fabric, at) + " port " + port_text(fabric.node(at), port);
    };
    table
        .add({end(channel.from, channel.from_port), end(channel.to, channel.to_port), time_text(experiment, cycles),
              fmt::format("{:.0f}%", 100 * std::min(1.0, point.channel_use(id)))})
        .marks = {{fabric.node(channel.from).guid, fabric.node(channel.to).guid, channel.from_port}};
  }
  return table;
}

std::optional<double> delay_of(const JobResult& job) {
  return job.completion && job.alone ? std::optional(*job.completion - *job.alone) : std::nullopt;
}

}  // namespace

std::string time_text(const Experiment& experiment, double cycles) {
  if (!experiment.model.link_speeds) return fmt::format("{:.0f} cycles", cycles);
  const double microseconds = cycles * experiment.scenario.network.cycle_nanoseconds / 1000;
  if (std::abs(microseconds) < 1e3) return fmt::format("{:.2f} us", microseconds);
  return std::abs(microseconds) < 1e6 ? fmt::format("{:.2f} ms", microseconds / 1e3)
                                      : fmt::format("{:.3f} s", microseconds / 1e6);
}

std::string workload_headline(const Experiment& experiment, const sim::Point& point) {
  if (!point.completion) return fmt::format("The workload has NOT ended after {} cycles", grouped(point.cycles));
  const JobResult& job = point.jobs.front();
  const std::string time = time_text(experiment, *point.completion);
  if (point.jobs.size() > 1 || !job.compute) return "The workload completes in " + time;
  return fmt::format("An iteration takes {}, of which {} is exposed communication", time,
                     time_text(experiment, *point.completion - *job.compute));
}

void add_workload(const Experiment& experiment, const Simulation& simulation, Document& document) {
  const sim::Point& point = simulation.points.front();
  for (const JobResult& job : point.jobs)
    document.facts.emplace_back("placement", placement_text(experiment.fabric, job));
  if (point.completion) {
    document.facts.emplace_back(
        "completion", fmt::format("{:.0f} cycles{}", *point.completion,
                                  experiment.model.link_speeds ? ", " + time_text(experiment, *point.completion) : ""));
  }
  if (!simulation.workload.failing.empty()) {
    std::string outage =
        fmt::format("{} dies{}, and {} sent again", printable(simulation.workload.failing),
                    point.events.empty() ? "" : " after " + time_text(experiment, point.events.front().cycle),
                    counted(point.resent, "message is", "messages are"));
    if (const std::optional<double> delay = delay_of(point.jobs.front()); delay && point.jobs.size() == 1)
      outage += ". That delays the job by " + time_text(experiment, *delay);
    add_to_headline(document, "The cable " + outage);
  }
  for (const JobResult& job : point.jobs) {
    if (job.compute) document.add(iteration_section(experiment, job));
  }
  if (!point.timeline.empty()) document.sections.push_back({.charts = timeline_svg(experiment, point)});
  if (point.jobs.size() > 1) document.add(jobs_section(experiment, point));
  document.add(links_section(experiment, point));
}

Json jobs_json(const Experiment& experiment, const sim::Point& point) {
  const auto or_null = [](std::optional<double> value) { return value ? Json(*value) : Json(); };
  Json jobs = Json::array();
  for (const JobResult& job : point.jobs) {
    jobs.push_back({{"name", job.name},
                    {"ranks", job.ranks},
                    {"ranks_per_server", job.ranks_per_server},
                    {"completion_cycles", or_null(job.completion)},
                    {"completion_ns", nanoseconds_json(experiment, job.completion)},
                    {"alone_cycles", or_null(job.alone)},
                    {"slowdown", or_null(job.slowdown())},
                    {"delay_ns", nanoseconds_json(experiment, delay_of(job))}});
    if (!job.compute) continue;
    jobs.back()["compute_ns"] = nanoseconds_json(experiment, job.compute);
    for (const auto& [purpose, cycles] : job.exposed)
      jobs.back()["exposed_ns"][purpose] = nanoseconds_json(experiment, cycles);
  }
  return jobs;
}

void add_workload_json(const Experiment& experiment, const sim::Point& point, Json& json) {
  for (std::size_t i = 0; i < point.jobs.size(); ++i) {
    for (const std::vector<EndpointId>& server : point.jobs[i].servers)
      json["jobs"][i]["servers"].push_back(server_of(experiment.fabric, server.front()));
  }
  json["costly_links"] = Json::array();
  for (const auto& [channel, cycles] : point.costly_links) {
    json["costly_links"].push_back(channel_json(experiment.fabric, channel));
    json["costly_links"].back().update({{"held_cycles", cycles}, {"held_ns", nanoseconds_json(experiment, cycles)}});
  }
}

}  // namespace weft
