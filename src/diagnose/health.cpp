// Puts the findings of `health` together, and ranks them.

#include "diagnose/health.hpp"

#include <fmt/format.h>

namespace weft {
namespace {

class Examiner {
 public:
  Examiner(Diagnosis& diagnosis, const Evidence& evidence)
      : diagnosis_(diagnosis),
        fabric_(diagnosis.fabric),
        warnings_(diagnosis.fabric.warnings),
        evidence_(evidence),
        ports_(fabric_) {}

  void examine() {
    const Telemetry& now = evidence_.now;
    std::vector<std::string> ignored;
    Counts counts{evidence_.earlier != nullptr ? readings_since(ports_, now, *evidence_.earlier, warnings_)
                                               : readings_of(ports_, now, warnings_),
                  readings_by_port(ports_, now.during_run, ignored),
                  evidence_.earlier != nullptr,
                  {}};
    counts.downs = explain_link_downs(fabric_, ports_, counts.readings, counts.is_recent);
    diagnosis_.restarted_servers = counts.downs.restarted_servers;
    mark_job();
    note_absent_counters(counts);
    add_cabling();
    if (evidence_.routing != nullptr) add_routes(*evidence_.routing);
    add(counter_faults(fabric_, ports_, counts));
    add(hardware_faults(fabric_, ports_, now, passed_over_));
    // Waits count over the shortest time that there are counts for.
    const auto has_waited = [](const PortCounters& row) { return row[Counter::wait].value > 0; };
    add_congestion(!counts.is_recent && std::ranges::any_of(now.during_run, has_waited) ? counts.during_run
                                                                                        : counts.readings);
    rank();
    add_modules();
    tell_switches_apart(fabric_, found_);
    diagnosis_.faults = std::move(found_);
    diagnosis_.passed_over.assign(passed_over_.begin(), passed_over_.end());
  }

 private:
  // Without tables, any cable between switches may carry the job.
  void mark_job() {
    const std::vector<EndpointId>& job = evidence_.job;
    matters_.assign(ports_.size(), job.empty());
    if (job.empty()) return;
    const auto mark = [&](SwitchId at, Port port) {
      const SenderId id = sender_at(fabric_, at, port);
      matters_[id] = matters_[ports_[id].peer] = true;
      job_nodes_.insert({fabric_.switches[at].node, ports_[ports_[id].peer].node});
    };
    for (EndpointId host : job) mark(fabric_.endpoints[host].at, fabric_.endpoints[host].switch_port);
    const IdVector<ChannelId, double> load = evidence_.routing != nullptr
                                                 ? spread_load(fabric_, *evidence_.routing, job)
                                                 : IdVector<ChannelId, double>(fabric_.channels.size(), 1);
    for (ChannelId id : load.ids()) {
      if (load[id] > 0) mark(fabric_.channels[id].from, fabric_.channels[id].from_port);
    }
  }

  // One about a cable that is not there matters if its switch does.
  bool matters(const Fault& fault) const {
    if (evidence_.job.empty() || fault.near.guid == 0) return true;
    const SenderId id = ports_.find(fault.near.guid, fault.near.port);
    return id != no_id<SenderId> && ports_[id].peer != no_id<SenderId>
               ? matters_[id]
               : job_nodes_.contains(ports_.find_node(fault.near.guid));
  }

  void add(Faults faults) {
    for (Fault& fault : faults) {
      if (fault.harm == 0) fault.harm = least_harm(fault.kind);
      if (matters(fault)) found_.push_back(std::move(fault));
    }
  }

  void note_absent_counters(const Counts& counts) {
    const Telemetry& now = evidence_.now;
    if (now.lacks_summary)
      warnings_.emplace_back(
          "the list of errors has no Summary line, so it may be a part: the ports that it does not name are UNKNOWN");
    if (!now.unknown_counters.empty())
      warnings_.push_back("Weft does not know these counters, and has not judged them: " +
                          join({now.unknown_counters.begin(), now.unknown_counters.end()}));
    if (now.failed_queries > 0)
      add({{.kind = FaultKind::counter_missing,
            .detail = fmt::format("the counters could not be read: {} failed",
                                  counted(now.failed_queries, "query", "queries")),
            .value = now.failed_queries}});
    const auto has_counted = [](const PortCounters& port) {
      return std::ranges::any_of(port.readings, &Reading::value);
    };
    if (counts.is_recent && !now.totals.empty() && std::ranges::none_of(counts.readings, has_counted))
      warnings_.emplace_back("no counter has moved: are the two dumps the same?");
    if (now.leaves_out_zeros || now.failed_queries > 0) return;
    if (now.totals.empty()) {
      warnings_.emplace_back(
          "there are NO COUNTERS, so only the cabling is judged; they are in a whole .db_csv, or give --counters");
      return;
    }
    std::size_t silent = 0;
    for (SenderId id : ports_.ids()) {
      const bool is_silent = std::ranges::none_of(counts.readings[id].readings, &Reading::has_value);
      silent += ports_[id].peer != no_id<SenderId> && matters_[id] && is_silent ? 1U : 0U;
    }
    if (silent > 0)
      warnings_.push_back(counted(silent, "port has", "ports have") + " no counters, and could not be judged");
  }

  void add_cabling() {
    Faults faults = cabling_faults(fabric_, recognise(fabric_), roles_of(fabric_));
    for (Fault& fault : faults) {
      const bool is_to_a_host =
          fault.far.guid == 0 && (!fault.far.empty() || (fault.near.guid == 0 && !fault.near.empty()));
      if (fault.kind != FaultKind::missing || is_to_a_host) continue;
      fault.kind = FaultKind::uneven_uplinks;
      fault.detail = "missing: " + (fault.detail.empty() ? "a cable" : fault.detail);
    }
    if (evidence_.plan != nullptr) {
      // The plan knows better than the pattern where cables belong.
      std::erase_if(faults, [](const Fault& fault) { return fault.kind != FaultKind::slow; });
      add(differences(*evidence_.plan, fabric_));
    }
    add(std::move(faults));
  }

  void add_routes(const Routing& routing) {
    if (const Reachability reach = check(fabric_, routing).reach; reach.lost_pairs > 0 && !reach.examples.empty()) {
      found_.push_back({.kind = FaultKind::lost_routes,
                        .near = spot_of(fabric_.node(reach.examples.front().path.back())),
                        .detail = fmt::format("the tables lose {}, here and perhaps elsewhere; weft check shows how",
                                              counted(reach.lost_pairs, "host pair")),
                        .value = reach.lost_pairs,
                        .harm = least_harm(FaultKind::lost_routes)});
    }
    if (!routing.provenance.is_imported) return;
    for (SwitchId at : idle_switches(fabric_, loads_of(fabric_, routing)))
      add({{FaultKind::idle, spot_of(fabric_.node(at)), {}, {}, "no route between hosts crosses this switch"}});
  }

  void add_congestion(const PortReadings& traffic) {
    constexpr std::size_t most_roots = 10;
    auto [roots, untraced] = trace_congestion(fabric_, evidence_.routing, ports_, traffic);
    if (untraced > 0)
      warnings_.push_back(
          fmt::format("{} for credits, and only the forwarding tables lead to the cause; ibdiagnet "
                      "writes them when run with -r --enable_output fdbs",
                      counted(untraced, "port waits", "ports wait")));
    std::erase_if(roots, [&](const CongestionRoot& root) {
      return !matters_[root.port] && std::ranges::none_of(root.victims, [&](SenderId id) { return matters_[id]; });
    });
    for (std::size_t i = 0; i < std::min(roots.size(), most_roots); ++i) {
      // Beside a root ten times as bad, one is mostly its echo.
      if (const double share = roots[i].lost_time / roots.front().lost_time; share >= 0.1)
        add_root(roots[i], 10 * share);
    }
  }

  void add_root(const CongestionRoot& root, double weight) {
    const bool to_host = !fabric_.nodes[ports_[ports_[root.port].peer].node].is_switch();
    const std::string victims =
        fmt::format("{} for it, with a PortXmitWait of {} in all",
                    counted(root.victims.size(), "port waits", "ports wait"), grouped(root.waits));
    const FaultKind kind = !to_host ? FaultKind::hot_link : root.is_refused ? FaultKind::slow_host : FaultKind::incast;
    const char* cause = kind == FaultKind::slow_host ? "the host takes packets too slowly"
                        : kind == FaultKind::incast  ? "more is sent to this host than its link carries"
                        : root.is_refused            ? "the waits can be followed to here and no further"
                                                     : "the routes put more on this link than it carries";
    auto fault = std::ranges::find_if(
        found_, [&](const Fault& each) { return each.kind == FaultKind::slow && is_on(each, root.port); });
    if (fault == found_.end()) fault = found_.insert(fault, fault_at(fabric_, ports_, kind, root.port, cause));
    if (fault->value) return;
    fault->detail += "; " + victims;
    fault->harm += weight;
    std::tie(fault->counter, fault->value) = std::pair(std::string(to_string(Counter::wait)), root.waits);
  }

  bool is_on(const Fault& fault, SenderId id) const {
    const SenderId near = ports_.find(fault.near.guid, fault.near.port);
    return near == id || near == ports_[id].peer;
  }

  // The slight findings of a cable are listed only beside one that counts. Two sources may tell of one slow link.
  void rank() {
    std::ranges::stable_sort(found_, std::greater(), &Fault::harm);
    const std::vector<Faults> cables = by_cable(found_);
    found_.clear();
    for (const Faults& cable : cables) {
      const bool is_slight = cable.front().harm <= least_harm(FaultKind::minor);
      bool is_slow = false;
      for (const Fault& fault : cable) {
        if (is_slight) ++passed_over_[std::string(to_string(fault.kind))];
        if (!is_slight && !(fault.kind == FaultKind::slow && std::exchange(is_slow, true))) found_.push_back(fault);
      }
    }
  }

  void add_modules() {
    std::map<SenderId, const Module*> modules;
    for (const Module& module : evidence_.now.modules) {
      if (!module.serial.empty() || !module.part.empty()) modules[ports_.find(module.guid, module.port)] = &module;
    }
    modules.erase(no_id<SenderId>);
    for (Fault& fault : found_) {
      for (Spot* spot : {&fault.near, &fault.far}) {
        const auto found = modules.find(ports_.find(spot->guid, spot->port));
        if (found != modules.end())
          std::tie(spot->part, spot->serial) = std::pair(found->second->part, found->second->serial);
      }
    }
  }

  Diagnosis& diagnosis_;
  const Fabric& fabric_;
  std::vector<std::string>& warnings_;
  const Evidence& evidence_;
  PortMap ports_;
  IdVector<SenderId, bool> matters_;
  std::set<NodeId> job_nodes_;
  Faults found_;
  Votes<std::string> passed_over_;
};

}  // namespace

Diagnosis examine_health(Fabric fabric, const Evidence& evidence) {
  Diagnosis diagnosis{std::move(fabric), {}, evidence.now.has_counters(), !evidence.now.lacks_summary};
  if (evidence.now.time) diagnosis.time = evidence.now.time->time_since_epoch().count();
  Examiner(diagnosis, evidence).examine();
  return diagnosis;
}

}  // namespace weft
