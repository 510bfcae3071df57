// The document of `job`.

#include <fmt/format.h>

#include "analysis/flow_paths.hpp"
#include "fabric/names.hpp"
#include "report/details.hpp"

namespace weft {
namespace {

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }
std::string pattern_name(Collective pattern) { return collective_names().at(static_cast<std::size_t>(pattern)); }

std::string sharers(const Fabric& fabric, const JobLoad::SharedLink& link) {
  std::vector<std::string> flows;
  flows.reserve(link.examples.size() + 1);
  for (const auto& [source, destination] : link.examples)
    flows.push_back(name_of(fabric, source) + " to " + name_of(fabric, destination));
  if (link.flows > link.examples.size()) flows.push_back(grouped(link.flows - link.examples.size()) + " more");
  return fmt::format("{} of this job ({}){}", counted(link.flows, "flow"), join(flows),
                     link.jobs.empty() ? ""
                                       : fmt::format(", and the {} on {}", link.jobs.size() == 1 ? "job" : "jobs",
                                                     printable(join(link.jobs, " and "))));
}

std::vector<std::string> servers_of(const Fabric& fabric, const PlacedJob& job) {
  std::vector<std::string> names;
  names.reserve(job.servers.size());
  for (const std::vector<EndpointId>& server : job.servers)
    names.emplace_back(short_name(server_of(fabric, server.front())));
  return names;
}

std::string remedy_text(const JobAdvice::Remedy& remedy) {
  using enum JobAdvice::Remedy::Kind;
  if (remedy.kind == order) return "give the ranks another order";
  return printable(
      fmt::format("take {} in place of {}, and order the ranks", host_list(remedy.in), host_list(remedy.out)));
}

Json judged_json(const Fabric& fabric, const JobAdvice::Judged& judged) {
  Json json{{"servers", servers_of(fabric, judged.job)}, {"alone", judged.alone}};
  json.update(job_json(fabric, judged.load));
  return json;
}

Json advice_json(const JobAdvice& advice) {
  const Fabric& fabric = advice.fabric;
  Json json{{"adaptive", !advice.routing.groups.empty()},
            {"job", advice.own ? judged_json(fabric, *advice.own) : Json()},
            {"jobs", Json::array()},
            {"remedies", Json::array()},
            {"findings", faults_json(advice.faults)}};
  for (const JobAdvice::Judged& each : advice.others) json["jobs"].push_back(judged_json(fabric, each));
  for (const JobAdvice::Remedy& each : advice.remedies) {
    json["remedies"].push_back({{"kind", std::array{"order", "swap", "pick"}.at(static_cast<std::size_t>(each.kind))},
                                {"speed", each.result.load.speed},
                                {"servers", servers_of(fabric, each.result.job)},
                                {"out", each.out},
                                {"in", each.in}});
  }
  return json;
}

Document on_one_job(const JobAdvice& advice) {
  const JobLoad& load = advice.own->load;
  const bool is_slow = load.cause != JobLoad::Cause::none;
  Document document{fmt::format("The job runs at {} of link speed", percent(load.speed)),
                    load.lost_flows > 0 ? Mood::bad
                    : is_slow           ? Mood::warn
                                        : Mood::good,
                    load.lost_flows == 0};
  if (is_slow) document.headline += ": " + cause_text(advice.fabric, load);
  if (!advice.remedies.empty() && advice.remedies.back().kind == JobAdvice::Remedy::Kind::pick) {
    const JobAdvice::Judged& picked = advice.remedies.back().result;
    document.headline = fmt::format(
        "Pick {}, where the job runs at {} of link speed. On the first servers of the list it runs at {}",
        printable(host_list(servers_of(advice.fabric, picked.job))), percent(picked.load.speed), percent(load.speed));
  }
  if (!advice.faults.empty()) add_to_headline(document, "Its routes have " + counts_by_kind(advice.faults));
  document.facts = {{"job", job_summary(load)}};
  if (advice.own->alone != load.speed)
    document.facts.emplace_back("alone", percent(advice.own->alone) + " without the other jobs");
  Section remedies{
      "Remedies (--hostfile saves the last one)", {"speed", "remedy"}, Section::Form::list, "remedies", SIZE_MAX, 2};
  for (const JobAdvice::Remedy& each : advice.remedies)
    remedies.add({percent(each.result.load.speed), remedy_text(each)});
  if (is_slow && remedies.rows.empty())
    document.facts.emplace_back("remedy", "no other order is faster; --spare names servers that could stand in");
  document.add(std::move(remedies));
  document.add(faults_section(advice.faults));
  add_job(advice.fabric, load, document);
  return document;
}

Document on_all_jobs(const JobAdvice& advice) {
  Section table{"", {"job", "pattern", "servers", "alone", "together", "cause"}, Section::Form::table, "jobs", 50, 2};
  std::size_t slow = 0;
  bool has_routes = true;
  for (const auto& [job, load, alone] : advice.others) {
    const bool is_slow = load.cause != JobLoad::Cause::none;
    slow += is_slow ? 1U : 0U;
    has_routes = has_routes && load.lost_flows == 0;
    Row& row = table.add({printable(job.name), pattern_name(job.pattern), grouped(job.servers.size()), percent(alone),
                          percent(load.speed),
                          std::array{"", "no route", "missing adapter", "slow adapter", "slow cable", "shared link"}.at(
                              static_cast<std::size_t>(load.cause))});
    row.mood = is_slow ? Mood::warn : Mood::plain;
    for (const std::vector<EndpointId>& server : job.servers)
      row.marks.push_back({advice.fabric.node(advice.fabric.endpoints[server.front()].at).guid});
    if (load.bottleneck != no_id<ChannelId>) row.marks.push_back(mark_of(advice.fabric, load.bottleneck));
  }
  Document document{slow == 0 ? "No job runs below link speed"
                              : fmt::format("{} of {} below link speed", grouped(slow),
                                            counted(advice.others.size(), "job runs", "jobs run")),
                    !has_routes ? Mood::bad
                    : slow > 0  ? Mood::warn
                                : Mood::good,
                    has_routes};
  document.add(std::move(table));
  return document;
}

// Each job counts in the mean of its phases.
std::string advice_picture(const JobAdvice& advice) {
  const Fabric& fabric = advice.fabric;
  const LinkRates rates(fabric);
  std::vector<Overlay> overlays;
  const auto add = [&](const std::string& whose, std::span<const JobAdvice::Judged> jobs) {
    if (jobs.empty()) return;
    Overlay& overlay = overlays.emplace_back(Overlay{
        "% of the link that " + whose, IdVector<ChannelId, double>(fabric.channels.size()), &advice.routing.tables});
    for (const JobAdvice::Judged& each : jobs) {
      const IdVector<ChannelId, double> demand = mean_demand(fabric, advice.routing, rates, each.job);
      for (ChannelId id : demand.ids()) overlay.values[id] += 100 * demand[id] / rates.of(id);
    }
  };
  if (advice.own) add("the job asks for", {&*advice.own, 1});
  if (!advice.remedies.empty()) add("it asks for after the remedy", {&advice.remedies.back().result, 1});
  add("all jobs ask for", advice.others);
  return picture_html(fabric, recognise(fabric), overlays);
}

}  // namespace

std::string job_summary(const JobLoad& job) {
  return fmt::format("{} on {} at {:.1f}% of link speed: {:.1f}% on average{}, {:.1f}% for the slowest flow; {}",
                     pattern_name(job.pattern), counted(job.ports, "port"), 100 * job.speed, 100 * job.mean_bandwidth,
                     job.gigabits > 0 ? fmt::format(" ({:.1f} Gb/s)", job.gigabits) : "", 100 * job.slowest_flow,
                     counted(job.shared.size(), "shared link"));
}

std::string cause_text(const Fabric& fabric, const JobLoad& job) {
  using enum JobLoad::Cause;
  if (job.cause == none) return "";
  if (job.cause == lost) return fmt::format("there is NO ROUTE to {}", describe(fabric, job.port));
  if (job.cause == missing_adapter)
    return fmt::format("{} lacks an adapter, so {} serves two rails", printable(server_of(fabric, job.port)),
                       describe(fabric, job.port));
  if (job.cause == slow_adapter)
    return fmt::format("{} runs at only {}", describe(fabric, job.port), to_string(fabric.endpoints[job.port].speed));
  const std::string link = describe(fabric, job.bottleneck);
  const auto shared = std::ranges::find(job.shared, job.bottleneck, &JobLoad::SharedLink::channel);
  if (job.cause == slow_cable || shared == job.shared.end())
    return fmt::format("{} runs at only {}", link, to_string(fabric.channels[job.bottleneck].speed));
  return fmt::format("{} is shared by {}", link, sharers(fabric, *shared));
}

void add_job(const Fabric& fabric, const JobLoad& job, Document& document) {
  Section lost{"Flows with no route", {"flow"}, Section::Form::list, "job/lost", 20};
  for (const auto& [source, destination] : job.lost)
    lost.add({fmt::format("from {} to {}", describe(fabric, source), describe(fabric, destination))});
  document.add(std::move(lost));
  Section shared{
      "Shared links, the most crowded first", {"link"}, Section::Form::list, "job/shared_links", 20, 1, true};
  for (const JobLoad::SharedLink& link : job.shared) {
    shared.add({fmt::format("{}: {}", describe(fabric, link.channel), sharers(fabric, link))}).marks = {
        mark_of(fabric, link.channel)};
  }
  document.add(std::move(shared));
}

Json job_json(const Fabric& fabric, const JobLoad& job) {
  const auto pairs_of = [&](const std::vector<JobLoad::Pair>& pairs) {
    Json rows = Json::array();
    for (const auto& [source, destination] : pairs)
      rows.push_back({{"source", endpoint_json(fabric, source)}, {"destination", endpoint_json(fabric, destination)}});
    return rows;
  };
  Json json = job_json(job);
  json.update({{"bottleneck", job.bottleneck == no_id<ChannelId> ? Json() : channel_json(fabric, job.bottleneck)},
               {"port", job.port == no_id<EndpointId> ? Json() : endpoint_json(fabric, job.port)},
               {"shared_links", Json::array()},
               {"lost", pairs_of(job.lost)}});
  for (const JobLoad::SharedLink& link : job.shared)
    json["shared_links"]
        .emplace_back(channel_json(fabric, link.channel))
        .update({{"flows", link.flows}, {"examples", pairs_of(link.examples)}, {"jobs", link.jobs}});
  return json;
}

Document document_of(const JobAdvice& advice) {
  Document document = advice.own ? on_one_job(advice) : on_all_jobs(advice);
  document.warnings = advice.fabric.warnings;
  if (!advice.routing.groups.empty())
    document.facts.emplace_back("adaptive", "each switch is taken to split a flow evenly over its group");
  return with_details(
      std::move(document), [&] { return advice_json(advice); }, [&] { return advice_picture(advice); });
}

}  // namespace weft
