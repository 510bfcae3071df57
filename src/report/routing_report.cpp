// The documents of `route`, `check` and `diff`.

#include <fmt/format.h>

#include "fabric/names.hpp"
#include "report/details.hpp"
#include "routing/carry_over.hpp"

namespace weft {
namespace {

Json lost_routes_json(const Fabric& fabric, const std::vector<LostRoute>& examples) {
  Json routes = Json::array();
  for (const LostRoute& lost : examples) {
    Json path = Json::array();
    for (SwitchId at : lost.path) path.push_back(switch_json(fabric, at));
    routes.push_back({{"cause", to_string(lost.cause)},
                      {"source", endpoint_json(fabric, lost.source)},
                      {"destination", endpoint_json(fabric, fabric.owner[lost.target])},
                      {"lid", fabric.lid(lost.target)},
                      {"path", path},
                      {"port", lost.port}});
  }
  return routes;
}

// Weft's own routing leaves a switch idle only if it is told to.
std::vector<SwitchId> idle_in(const Assessment& assessment) {
  if (!assessment.checked.routing.provenance.is_imported) return {};
  return idle_switches(assessment.fabric, assessment.loads);
}

void add_routing_metrics(const Assessment& assessment, Metrics& metrics) {
  const Verdict& verdict = assessment.checked.verdict;
  metrics.declare("check_verdict", "1 for the verdict on the routing, and 0 for the others.");
  for (const Standing each : {Standing::proven, Standing::assumed, Standing::refuted, Standing::unchecked})
    metrics.sample({{"verdict", std::string(to_string(each))}}, verdict.standing() == each ? 1 : 0);
  metrics.gauge("check_passes", assessment.passes(), "1 if the check exits with 0.");
  metrics.gauge("check_lost_pairs", verdict.reach.unreachable_pairs(), "Pairs of hosts that no route joins.");
  metrics.gauge("check_idle_switches", idle_in(assessment).size(), "Switches that could carry routes, and carry none.");
  metrics.gauge("check_max_load", assessment.loads.max_load, "Routes between hosts on the busiest channel.");
  metrics.gauge("check_load_bound", assessment.loads.load_bound, "No routing of this fabric has a lower max_load.");
}

Json routing_json(const Assessment& assessment) {
  const Fabric& fabric = assessment.fabric;
  const CheckedRouting& checked = assessment.checked;
  const WorstLoop loop = worst_loop(checked.verdict);
  Json json{{"engine", checked.routing.engine}, {"reason", checked.reason}};
  json.update(counts_json(fabric));
  json.update(verdict_json(checked.verdict, assessment.loads));
  json["passes"] = assessment.passes();
  json["permutation_bandwidth"] = assessment.permutation_bandwidth;
  json["jobs"] = job_speeds_json(assessment.jobs);
  json["lfts_alone_safe"] = assessment.lfts_alone_safe;
  json["lfts_alone_unicast_safe"] = assessment.lfts_alone_unicast_safe;
  if (const std::optional<Deviation>& deviation = assessment.deviation) {
    json.update({{"entries", deviation->entries},
                 {"entries_differing", deviation->entries_differing},
                 {"sls_differing", deviation->sls_differing},
                 {"sl2vl_differs", deviation->lanes_differ}});
  }
  json["adaptive_entries"] = adaptive_entries(checked.routing.groups);
  json["cut_off"] = endpoints_json(fabric, hosts_apart(fabric));
  Json& idle = json["idle_switches"] = Json::array();
  for (SwitchId at : idle_in(assessment)) idle.push_back(switch_json(fabric, at));
  json["loop"] = loop_json(fabric, loop.steps);
  json["loop_breaks"] = loop.steps.empty() ? Json() : Json(loop.verdict);
  json["lost_routes"] = lost_routes_json(fabric, checked.verdict.reach.examples);
  if (checked.change) {
    json.update(change_json(*checked.change));
    json["transition_safe"] = checked.change->tables_known ? Json(checked.verdict.transition_safe()) : Json();
    json["transition_assumptions"] = checked.verdict.transition_knowledge.texts(Certainty::assumed);
    json["transition_loop"] = cycle_json(fabric, checked.verdict.transition_loop);
  }
  if (assessment.job) json["job"] = job_json(fabric, *assessment.job);
  return json;
}

void add_facts(const Assessment& assessment, Document& document) {
  const Fabric& fabric = assessment.fabric;
  const Verdict& verdict = assessment.checked.verdict;
  const Loads& loads = assessment.loads;
  auto& facts = document.facts = {{"fabric", fabric_counts(fabric)}, {"engine", engine_summary(assessment.checked)}};
  // Otherwise the headline has said all that they could.
  if (!worst_loop(verdict).steps.empty()) facts.emplace_back("verdicts", verdict_list(verdict));
  facts.emplace_back("load", fmt::format("the busiest link carries {} (max_load), and no routing has fewer than {}",
                                         counted(loads.max_load, "route"), grouped(loads.load_bound)));
  facts.emplace_back("",
                     fmt::format("random pairs get {:.3f} of link speed, on routes of {:.3f} times the shortest length",
                                 assessment.permutation_bandwidth, loads.stretch));
  if (const std::optional<JobSpeeds>& jobs = assessment.jobs) {
    facts.emplace_back(
        "jobs",
        fmt::format("ring {:.2f}, shift {:.2f}, butterfly {:.2f} and all-to-all {:.2f} of link speed, on {} of {}",
                    jobs->speed[0], jobs->speed[1], jobs->speed[2], jobs->speed[3], counted(jobs->servers, "server"),
                    counted(jobs->rails, "rail")));
    facts.emplace_back("", fmt::format("the cables allow at most: ring {:.2f}, shift {:.2f}, butterfly {:.2f}",
                                       jobs->limit[0], jobs->limit[1], jobs->limit[2]));
    facts.emplace_back("", fmt::format("in a cluster full of scattered jobs: ring {:.2f}, all-to-all {:.2f}",
                                       jobs->scattered_ring, jobs->scattered_all_to_all));
  }
  if (verdict.reach.disconnected_pairs > 0) {
    facts.emplace_back("pieces", fmt::format("{}, with {} that no cables join", grouped(fabric.piece_count),
                                             counted(verdict.reach.disconnected_pairs, "host pair")));
    facts.emplace_back("cut off", host_names(fabric, hosts_apart(fabric), 16));
  }
  if (const std::vector<SwitchId> idle = idle_in(assessment); !idle.empty()) {
    constexpr std::size_t most_named = 8;
    std::vector<std::string> names;
    for (SwitchId at : std::span(idle).first(std::min(idle.size(), most_named))) names.push_back(describe(fabric, at));
    facts.emplace_back(
        "idle", fmt::format("{} no route between hosts: {}{}", counted(idle.size(), "switch carries", "switches carry"),
                            join(names), idle.size() > most_named ? " and others" : ""));
  }
  if (const AdaptiveGroups& groups = assessment.checked.routing.groups; !groups.empty()) {
    facts.emplace_back("adaptive",
                       fmt::format("{} of {} entries have a group. The verdicts cover every choice, max_load spreads "
                                   "routes evenly over them, and the bandwidths are those of the static ports",
                                   grouped(adaptive_entries(groups)), grouped(groups.numbers.size())));
  }
  if (assessment.checked.change) facts.emplace_back("change", change_summary(*assessment.checked.change, verdict));
  if (const std::optional<Deviation>& deviation = assessment.deviation) {
    facts.emplace_back("read back", deviation->entries == 0 ? "no forwarding tables, so the folder's stand in"
                                                            : fmt::format("{} of {} entries differ from the folder's",
                                                                          grouped(deviation->entries_differing),
                                                                          grouped(deviation->entries)));
    if (deviation->any()) facts.emplace_back("as dumped", verdict.passes() ? "passes the check" : "fails the check");
  }
  if (const std::optional<JobLoad>& job = assessment.job) {
    facts.emplace_back("job", job_summary(*job));
    if (job->cause != JobLoad::Cause::none) facts.emplace_back("bottleneck", cause_text(fabric, *job));
  }
  const Routing& routing = assessment.checked.routing;
  if (!verdict.deadlock_free() && routing.provenance.knowledge.of(Part::sls) != Certainty::known)
    facts.emplace_back("path SLs",
                       "the dump has none. Under an engine that hands out SLs, the loop below may not be real");
}

void add_witnesses(const Fabric& fabric, const Verdict& verdict, Document& document) {
  const WorstLoop loop = worst_loop(verdict);
  Section steps{
      fmt::format("This credit loop breaks {}. Each step waits for the next, and the last for the first", loop.verdict),
      {"step"},
      Section::Form::steps,
      "loop"};
  for (const LoopStep& step : loop.steps) steps.add({describe(fabric, step)}).marks = {mark_of(fabric, step.channel)};
  document.add(std::move(steps));
  Section lost{.heading = "Lost routes, one for each cause",
               .columns = {"route"},
               .form = Section::Form::list,
               .key = "lost_routes",
               .has_faults = true};
  for (const LostRoute& route : verdict.reach.examples)
    lost.add({describe(fabric, route)}).marks = {{fabric.node(route.path.back()).guid}};
  document.add(std::move(lost));
  document.add(
      cycle_section(fabric, verdict.transition_loop, "This cycle is possible while the switches are being updated"));
}

// All but the facts and the details.
Document verdict_on(const Assessment& assessment) {
  const Verdict& verdict = assessment.checked.verdict;
  Document document{headline(assessment), assessment.passes() ? mood_of(verdict) : Mood::bad, assessment.passes(),
                    all_warnings(assessment.fabric, assessment.checked)};
  if (assessment.checked.change && !verdict.transition_safe())
    add_to_headline(document, verdict.transition_loop.empty() ? "The CUTOVER is UNCHECKED"
                                                              : "The CUTOVER CAN LOOP in one step: use weft update");
  note_pieces(document, assessment.fabric);
  add_witnesses(assessment.fabric, verdict, document);
  if (assessment.job) add_job(assessment.fabric, *assessment.job, document);
  return document;
}

Overlay overlay_of(const Assessment& of) {
  return overlay_of(of.fabric, of.checked.verdict, of.loads, &of.checked.routing.tables);
}

std::string diff_picture(const Assessment& before, const Assessment& after) {
  const Fabric& fabric = after.fabric;
  Overlay overlay = overlay_of(after);
  IdVector<ChannelId, double> old;
  IdVector<ChannelId, double> gained;
  for (ChannelId id : overlay.values.ids()) {
    const SwitchId at = find_switch(before.fabric, fabric.node(fabric.channels[id].from).guid);
    const ChannelId was =
        at == no_id<SwitchId> ? no_id<ChannelId> : before.fabric.channel_at(at, fabric.exit_ports[id]);
    old.add(was == no_id<ChannelId> ? 0 : static_cast<double>(before.loads.routes[was]));
    gained.add(overlay.values[id] - old[id]);
  }
  const ForwardingTables old_tables = carry_over(before.fabric, before.checked.routing, fabric).routing.tables;
  overlay.measure = "routes of the new routing";
  return picture_html(
      fabric, recognise(fabric),
      {overlay, {"routes of the old routing", old, &old_tables}, {"routes gained", gained, overlay.tables}});
}

}  // namespace

void add_cycle(const Fabric& fabric, const std::vector<TracedHop>& cycle, const char* heading, Overlay& overlay) {
  if (!overlay.steps.empty()) return;
  overlay.steps_heading = heading;
  for (const TracedHop& hop : cycle)
    overlay.steps.push_back({hop.channel, fmt::format("{} on VL {}", describe(fabric, hop.channel), hop.vl)});
}

Overlay overlay_of(const Fabric& fabric, const Verdict& verdict, const Loads& loads, const ForwardingTables* tables) {
  const WorstLoop loop = worst_loop(verdict);
  Overlay overlay{"routes",
                  {loads.routes.begin(), loads.routes.end()},
                  tables,
                  fmt::format("The credit loop that breaks {}", loop.verdict)};
  // A loop that only some uses can close comes after one that the cutover can.
  if (!verdict.passes() || verdict.transition_loop.empty()) {
    for (const LoopStep& step : loop.steps) overlay.steps.push_back({step.channel, describe(fabric, step)});
  }
  add_cycle(fabric, verdict.transition_loop, "A cycle that is possible while the switches are being updated", overlay);
  return overlay;
}

Mood mood_of(const Verdict& verdict) {
  return !verdict.passes()                                                              ? Mood::bad
         : verdict.standing() != Standing::proven || !worst_loop(verdict).steps.empty() ? Mood::warn
                                                                                        : Mood::good;
}

Section cycle_section(const Fabric& fabric, const std::vector<TracedHop>& cycle, std::string heading) {
  Section section{std::move(heading), {"step"}, Section::Form::steps};
  for (const TracedHop& hop : cycle)
    section.add({fmt::format("{} on VL {}", describe(fabric, hop.channel), hop.vl)}).marks = {
        mark_of(fabric, hop.channel)};
  return section;
}

Document document_of(const Assessment& assessment, const std::string& shape_file) {
  Document document = verdict_on(assessment);
  add_facts(assessment, document);
  return with_details(
      std::move(document), [&] { return routing_json(assessment); },
      [&assessment, shape_file] {
        return picture_html(assessment.fabric, shape_of(assessment.fabric, shape_file), {overlay_of(assessment)});
      },
      [&](Metrics& metrics) { add_routing_metrics(assessment, metrics); });
}

std::pair<std::string, std::string> fact_on_lfts(const Assessment& assessment) {
  return {"lfts.dump", std::string("if you load it with OpenSM's file engine in place of the plugin, it is ") +
                           (assessment.lfts_alone_safe ? "safe alone"
                            : assessment.lfts_alone_unicast_safe
                                ? "NOT proven safe alone: that engine's multicast trees can close a loop"
                                : "NOT safe alone: that engine sets no SLs or SL-to-VL tables")};
}

Document document_of(const RoutingDiff& diff) {
  Document document = verdict_on(diff.after);
  if (const std::string& remark = diff.before.checked.routing.remark; !remark.empty())
    document.warnings.insert(document.warnings.begin(), "the old routing: " + remark);
  const auto summary = [](const Assessment& each) {
    return fmt::format("{}; max_load {}, permutation bandwidth {:.3f}; {}", engine_summary(each.checked),
                       grouped(each.loads.max_load), each.permutation_bandwidth, headline(each.checked.verdict));
  };
  document.facts = {
      {"old", summary(diff.before)},
      {"new", summary(diff.after)},
      {"change", change_summary(diff.after.checked.change.value_or(Change{}), diff.after.checked.verdict)}};
  if (!diff.faults.empty()) add_to_headline(document, difference_headline(diff.faults));
  document.add(faults_section(diff.faults));
  const auto json = [&] {
    Json old = verdict_json(diff.before.checked.verdict, diff.before.loads);
    old.update({{"engine", diff.before.checked.routing.engine},
                {"permutation_bandwidth", diff.before.permutation_bandwidth},
                {"jobs", job_speeds_json(diff.before.jobs)}});
    Json whole = routing_json(diff.after);
    whole.update({{"findings", faults_json(diff.faults)}, {"old", std::move(old)}});
    return whole;
  };
  return with_details(std::move(document), json, [&] { return diff_picture(diff.before, diff.after); });
}

}  // namespace weft
