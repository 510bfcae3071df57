#include "sim/schedule/flows.hpp"

#include <unordered_map>

#include "analysis/flow_paths.hpp"
#include "sim/schedule/playback.hpp"
#include "sim/stats/statistics.hpp"

namespace weft::sim {
namespace {

// A ring's time then grows with its ranks, and not with their square.
constexpr std::uint32_t most_ring_steps = 32;

class FlowRun : public Carrier {
 public:
  FlowRun(const Scenario& scenario, const RunPlan& plan)
      : scenario_(scenario),
        plan_(plan),
        fabric_(*scenario.fabric),
        network_(scenario.network),
        routing_(scenario.tables),
        playback_(scenario, plan, this, most_ring_steps) {
    const double adapter = network_.adapter_rate(scenario.model);
    for (PortId port : network_.wires.ids()) {
      const PortKind kind = network_.wires[port].kind;
      const double rate = kind == PortKind::unused ? 0 : network_.rate(port);
      links_.add(playback_.flows().add_link(
          kind == PortKind::of_host || kind == PortKind::to_host ? std::min(rate, adapter) : rate));
    }
  }

  Point execute() {
    Point point;
    const double limit = plan_.cycles ? static_cast<double>(*plan_.cycles) : FairShare::never_ends;
    for (const Outage::Moment& moment : moments_of(plan_.outage, scenario_)) {
      playback_.run_until(std::min(limit, moment.cycle));
      if (moment.cycle > limit || playback_.next_time() == FairShare::never_ends) break;
      point.events.push_back({moment.cycle, moment.what});
      change_routes(moment.routing);
    }
    playback_.run_until(limit);
    if (playback_.next_time() == FairShare::never_ends) playback_.require_ended();
    playback_.report(point);
    measure(point);
    return point;
  }

  void send(TaskId message, EndpointId from, EndpointId to, std::uint64_t flits) override {
    if (raw(message) >= messages_.size()) messages_.resize(2 * std::size_t{raw(message)} + 1);
    messages_[message] = {from, to, static_cast<double>(flits)};
    resend(message);
  }

  void resend(TaskId message) override {
    const auto [from, to, flits] = messages_[message];
    const Way* way = way_between(from, to);
    if (way == nullptr) return playback_.note_lost(message, playback_.now());
    const PortId own = network_.wires[network_.hosts[from].exit].peer;
    const PortId exit = network_.hosts[to].exit;
    uses_.assign(1, {links_[own]});
    uses_.insert(uses_.end(), way->uses.begin(), way->uses.end());
    uses_.push_back({links_[exit]});
    const double ticks = way->ticks + network_.wires[own].latency + network_.switch_time + network_.wires[exit].latency;
    // It has arrived when its last flit starts to.
    playback_.carry_as_flow(message, flits, uses_, ticks / ticks_per_cycle - 1);
  }

 private:
  struct Message {
    EndpointId from;
    EndpointId to;
    double flits;
  };
  struct Way {
    std::vector<FairShare::Use> uses;
    double ticks = 0;
  };

  PortId port_of(ChannelId id) const { return network_.port(fabric_.channels[id].from, fabric_.exit_ports[id]); }

  // Null if the route leads into the dead cable, or nowhere.
  const Way* way_between(EndpointId from, EndpointId to) {
    // Spreading a flow over groups takes long, and rings ask again and again.
    constexpr std::size_t most_kept = 1U << 16U;
    if (spread_.size() > most_kept) spread_.clear();
    const bool spreads = !routing_->groups.empty();
    Way& way = spreads ? spread_[std::uint64_t{raw(from)} << 32U | raw(to)] : single_;
    if (spreads && !way.uses.empty()) return &way;
    crossed_.clear();
    if (!append_crossed(fabric_, *routing_, from, to, crossed_, scenario_.model.per_flow)) return nullptr;
    way.uses.clear();
    way.ticks = 0;
    for (const auto& [channel, share] : crossed_) {
      const PortId port = port_of(channel);
      if (is_dead_ && std::ranges::count(plan_.outage->dead, port) > 0) return nullptr;
      way.ticks += share * (1.0 * network_.wires[port].latency + network_.switch_time);
      // Ways of different lengths can meet again.
      const auto met = spreads ? std::ranges::find(way.uses, links_[port], &FairShare::Use::link) : way.uses.end();
      met == way.uses.end() ? way.uses.push_back({links_[port], share}) : void(met->share += share);
    }
    return &way;
  }

  // With no routing the cable dies. Flows whose way is gone are lost, and the others go on.
  void change_routes(const Routing* routing) {
    is_dead_ = true;
    if (routing != nullptr) routing_ = routing;
    std::vector<std::pair<std::uint32_t, double>> under_way;
    for (const HostPlace& host : network_.hosts) {
      const auto own = playback_.flows().take_all(links_[host.exit], playback_.now());
      under_way.insert(under_way.end(), own.begin(), own.end());
    }
    for (const auto& [message, left] : under_way) {
      messages_[TaskId{message}].flits = left;
      resend(TaskId{message});
    }
  }

  void measure(Point& point) {
    const double cycles = std::max(1.0, point.completion.value_or(playback_.now()));
    std::vector<LinkTotals> totals;
    totals.reserve(links_.size());
    for (LinkId link : links_)
      totals.push_back({playback_.flows().totals(link).carried, playback_.flows().totals(link).held});
    point.is_flow_level = true;
    point.drained = point.completion.has_value();
    measure_links(
        scenario_, cycles, [&](PortId port, unsigned lane) { return lane == 0 ? totals[raw(port)].flits : 0; }, point);
    measure_closed(scenario_, plan_, cycles, totals, point);
  }

  const Scenario& scenario_;
  const RunPlan& plan_;
  const Fabric& fabric_;
  const Network& network_;
  const Routing* routing_;
  bool is_dead_ = false;
  Playback playback_;
  IdVector<PortId, LinkId> links_;
  IdVector<TaskId, Message> messages_;
  std::unordered_map<std::uint64_t, Way> spread_;
  Way single_;
  std::vector<Crossed> crossed_;
  std::vector<FairShare::Use> uses_;
};

}  // namespace

Point simulate_flows(const Scenario& scenario, const RunPlan& plan) { return FlowRun(scenario, plan).execute(); }

}  // namespace weft::sim
