#include "diagnose/health.hpp"

#include <fmt/format.h>

namespace weft {
namespace {

// Healthy links count a few of most errors when they train, and a host's link goes down at every reboot.
struct Threshold {
  Counter counter;
  std::uint64_t count;
  FaultKind kind;
};
constexpr std::array<Threshold, 7> thresholds{{{Counter::link_downed, 3, FaultKind::flapping},
                                               {Counter::symbol_errors, 100, FaultKind::errors},
                                               {Counter::receive_errors, 10, FaultKind::errors},
                                               {Counter::error_recoveries, 3, FaultKind::errors},
                                               {Counter::integrity_errors, 1, FaultKind::errors},
                                               {Counter::buffer_overruns, 1, FaultKind::errors},
                                               {Counter::discards, 100, FaultKind::discards}}};
// Of each kind that calls for no repair by itself.
constexpr std::size_t most_lesser_faults = 10;

class Examiner {
 public:
  Examiner(const Fabric& fabric, const Routing& routing, const Evidence& evidence, std::vector<std::string>& warnings)
      : fabric_(fabric),
        routing_(routing),
        warnings_(warnings),
        ports_(port_map(fabric)),
        is_recent_(evidence.earlier.has_value()) {
    readings_ = traffic_ = readings_by_port(fabric, ports_, evidence.counters.totals, warnings);
    std::vector<std::string> ignored;
    if (evidence.earlier) {
      readings_ = traffic_ =
          readings_since(readings_, readings_by_port(fabric, ports_, evidence.earlier->totals, ignored));
    } else if (std::ranges::any_of(evidence.counters.during_run,
                                   [](const PortCounters& row) { return row[Counter::wait].value > 0; })) {
      traffic_ = readings_by_port(fabric, ports_, evidence.counters.during_run, ignored);
    }
    mark_job(evidence.job);
    note_absent_counters(evidence.counters);
    add_lost_routes(evidence.reach);
  }

  Faults examine() {
    for (SenderId id : ports_.ids()) {
      if (ports_[id].peer == no_id<SenderId> || !matters_[id]) continue;
      if (id < ports_[id].peer) add_errors(id);
      add_counter_states(id);
    }
    add_cabling();
    add_congestion();
    const auto rank = [](const Ranked& each) {
      const FaultKind kind = each.fault.kind;
      return std::pair(kind == FaultKind::hot_link || kind == FaultKind::slow_host ? FaultKind::incast : kind,
                       -each.weight);
    };
    std::ranges::stable_sort(found_, {}, rank);
    Faults faults;
    std::map<FaultKind, std::size_t> counts;
    for (Ranked& each : found_) {
      if (each.fault.kind < FaultKind::minor || ++counts[each.fault.kind] <= most_lesser_faults)
        faults.push_back(std::move(each.fault));
    }
    for (const auto& [kind, count] : counts) {
      if (count > most_lesser_faults)
        warnings_.push_back(fmt::format("{} of the {} findings of the kind {} are listed", most_lesser_faults,
                                        grouped(count), to_string(kind)));
    }
    return faults;
  }

 private:
  struct Ranked {
    Fault fault;
    double weight;
  };

  void mark_job(const std::vector<EndpointId>& job) {
    matters_.assign(ports_.size(), job.empty());
    if (job.empty()) return;
    const auto mark = [&](SwitchId at, Port port) {
      const SenderId id = sender_at(fabric_, at, port);
      // Port 0 stands for the switch.
      matters_[id] = matters_[ports_[id].peer] = matters_[sender_at(fabric_, at, 0)] = true;
    };
    for (EndpointId host : job) mark(fabric_.endpoints[host].at, fabric_.endpoints[host].switch_port);
    const IdVector<ChannelId, double> load = spread_load(fabric_, routing_, job);
    for (ChannelId id : load.ids()) {
      if (load[id] > 0) mark(fabric_.channels[id].from, fabric_.channels[id].from_port);
    }
  }

  void note_absent_counters(const Counters& counters) {
    if (counters.lacks_summary)
      warnings_.emplace_back("the output of ibqueryerrors has no Summary line: if it is cut short, errors are missed");
    const auto has_counted = [](const PortCounters& port) {
      return std::ranges::any_of(port.readings, &Reading::value);
    };
    if (is_recent_ && !counters.totals.empty() && std::ranges::none_of(readings_, has_counted))
      warnings_.emplace_back("no counter has moved: are the two dumps the same?");
    if (counters.leaves_out_zeros) return;
    if (counters.totals.empty()) {
      warnings_.emplace_back(
          "there are NO COUNTERS, so only the cabling is judged; they are in a whole .db_csv, or give --counters");
      return;
    }
    std::size_t silent = 0;
    for (SenderId id : ports_.ids()) {
      const bool is_silent = std::ranges::none_of(readings_[id].readings, &Reading::has_value);
      silent += ports_[id].peer != no_id<SenderId> && matters_[id] && is_silent ? 1U : 0U;
    }
    if (silent > 0)
      warnings_.push_back(counted(silent, "port has", "ports have") + " no counters, and could not be judged");
  }

  void add(FaultKind kind, SenderId id, Counter counter, std::optional<std::uint64_t> value, std::string detail,
           double weight) {
    Fault fault = fault_at(fabric_, ports_, kind, id);
    std::tie(fault.counter, fault.value, fault.detail) =
        std::tuple(std::string(to_string(counter)), value, std::move(detail));
    found_.push_back({std::move(fault), weight});
  }

  void add_lost_routes(const Reachability& reach) {
    if (reach.lost_pairs == 0 || reach.examples.empty()) return;
    const LostRoute& lost = reach.examples.front();
    Fault fault{FaultKind::lost_routes, spot_of(fabric_.node(lost.path.back()))};
    fault.value = reach.lost_pairs;
    fault.detail = fmt::format("the tables lose {}, here and perhaps elsewhere; weft check shows how",
                               counted(reach.lost_pairs, "host pair"));
    found_.push_back({std::move(fault), 0});
  }

  // Of each kind the worst counter at either end.
  void add_errors(SenderId one) {
    std::map<FaultKind, std::tuple<double, SenderId, Counter>> worst;
    for (SenderId id : {one, ports_[one].peer}) {
      for (const auto& [counter, count, kind] : thresholds) {
        const bool is_trunk_drop = counter == Counter::link_downed && ports_[id].channel != no_id<ChannelId>;
        const double share = static_cast<double>(readings_[id][counter].value) /
                             static_cast<double>(is_recent_ && is_trunk_drop ? 1 : count);
        const FaultKind as = share >= 1 ? kind : FaultKind::minor;
        if (share > 0 && (!worst.contains(as) || share > std::get<double>(worst[as]))) worst[as] = {share, id, counter};
      }
    }
    if (worst.size() > 1) worst.erase(FaultKind::minor);
    for (const auto& [kind, where] : worst) {
      const auto& [share, id, counter] = where;
      const Reading& reading = readings_[id][counter];
      add(kind, id, counter, reading.value,
          fmt::format("{} {} {}{}", to_string(counter), is_recent_ ? "rose by" : "is",
                      reading.state == Reading::State::counted ? "" : "at least ", grouped(reading.value)),
          share);
    }
  }

  void add_counter_states(SenderId id) {
    using State = Reading::State;
    for (const auto& [state, kind, words] :
         {std::tuple(State::reset, FaultKind::counter_reset, "was reset, so it may have counted more"),
          {State::stuck, FaultKind::counter_stuck, "is stuck at its highest value: clear it to see more"},
          {State::no_value, FaultKind::counter_missing, "has no value"}}) {
      const auto& all = readings_[id].readings;
      const auto* const reading = std::ranges::find(all, state, &Reading::state);
      if (reading == all.end()) continue;
      const auto counter = static_cast<Counter>(reading - all.begin());
      add(kind, id, counter, reading->has_value() ? std::optional(reading->value) : std::nullopt,
          fmt::format("{} {}", to_string(counter), words), 0);
    }
  }

  void add_cabling() {
    const auto matters = [&](const Spot& spot, bool has_cable) {
      const SwitchId at = find_switch(fabric_, spot.guid);
      return at != no_id<SwitchId> && matters_[sender_at(fabric_, at, has_cable ? spot.port : Port{0})];
    };
    for (Fault& fault : cabling_faults(fabric_, recognise(fabric_), roles_of(fabric_))) {
      const bool has_cable = fault.kind == FaultKind::slow || fault.kind == FaultKind::miscabled;
      if (!fault.near.empty() && !matters(fault.near, has_cable) && !(has_cable && matters(fault.far, true))) continue;
      if (fault.kind == FaultKind::missing && !fault.far.empty() && fault.far.guid == 0) continue;
      if (!has_cable) fault.detail = "missing: " + (fault.detail.empty() ? "a cable" : fault.detail);
      if (!has_cable) fault.kind = FaultKind::uneven_uplinks;
      found_.push_back({std::move(fault), 0});
    }
  }

  void add_congestion() {
    std::vector<CongestionRoot> roots = congestion_roots(fabric_, routing_, ports_, traffic_);
    std::erase_if(roots, [&](const CongestionRoot& root) {
      return !matters_[root.port] && std::ranges::none_of(root.victims, [&](SenderId id) { return matters_[id]; });
    });
    for (std::size_t i = 0; i < roots.size(); ++i) {
      // Beside a root ten times as bad, one is mostly its echo.
      if (i < most_lesser_faults && 10 * roots[i].lost_time >= roots.front().lost_time) add_root(roots[i]);
    }
  }

  void add_root(const CongestionRoot& root) {
    const bool to_host = !fabric_.nodes[ports_[ports_[root.port].peer].node].is_switch();
    const std::string victims =
        fmt::format("{} for it, with a PortXmitWait of {} in all",
                    counted(root.victims.size(), "port waits", "ports wait"), grouped(root.waits));
    const Spot spot = fault_at(fabric_, ports_, {}, root.port).near;
    const auto is_here = [&](const Spot& end) { return end.guid == spot.guid && end.port == spot.port; };
    for (auto& [fault, weight] : found_) {
      if (fault.kind != FaultKind::slow || (!is_here(fault.near) && !is_here(fault.far))) continue;
      if (weight > 0) return;
      fault.detail += "; " + victims;
      std::tie(fault.counter, fault.value, weight) =
          std::tuple(std::string(to_string(Counter::wait)), root.waits, root.lost_time);
      return;
    }
    const FaultKind kind = !to_host ? FaultKind::hot_link : root.is_refused ? FaultKind::slow_host : FaultKind::incast;
    const char* cause = kind == FaultKind::slow_host ? "the host takes packets too slowly"
                        : kind == FaultKind::incast  ? "more is sent to this host than its link carries"
                        : root.is_refused            ? "the waits can be followed to here and no further"
                                                     : "the routes put more on this link than it carries";
    add(kind, root.port, Counter::wait, root.waits, fmt::format("{}; {}", cause, victims), root.lost_time);
  }

  const Fabric& fabric_;
  const Routing& routing_;
  std::vector<std::string>& warnings_;
  PortMap ports_;
  bool is_recent_;
  PortReadings readings_;
  PortReadings traffic_;  // over the shortest time that there are counts for
  IdVector<SenderId, bool> matters_;
  std::vector<Ranked> found_;
};

}  // namespace

Faults health_faults(const Fabric& fabric, const Routing& routing, const Evidence& evidence,
                     std::vector<std::string>& warnings) {
  return Examiner(fabric, routing, evidence, warnings).examine();
}

}  // namespace weft
