// What the hardware says of itself besides its counters, and what ibdiagnet has found.

#include "diagnose/health.hpp"

#include <fmt/format.h>

#include <cmath>

#include "fabric/names.hpp"

namespace weft {
namespace {

// As NVIDIA's own scripts for ibdiagnet's folders have them.
constexpr double worst_corrected_rate = 1e-13;
constexpr double worst_raw_rate = 1e-5;
// For a module that states no limits of its own.
constexpr double usual_warning_celsius = 70;
constexpr double usual_lowest_milliwatts = 0.1;
// Copper, and a lane that is not in use, report less.
constexpr double dark_milliwatts = 0.001;

void add_error_rates(const Fabric& fabric, const PortMap& ports, const Telemetry& telemetry, Faults& faults) {
  for (const ErrorRates& rates : telemetry.error_rates) {
    const SenderId id = ports.find(rates.guid, rates.port);
    if (id == no_id<SenderId> || ports[id].peer == no_id<SenderId>) continue;
    for (const auto& [name, rate, limit] : {std::tuple("Symbol BER", rates.symbol, worst_corrected_rate),
                                            {"Effective BER", rates.effective, worst_corrected_rate},
                                            {"Raw BER", rates.raw, worst_raw_rate}}) {
      if (rate <= limit) continue;
      Fault& fault = faults.emplace_back(fault_at(fabric, ports, FaultKind::bit_errors, id,
                                                  fmt::format("{} is {:.1e}, over {:.0e}", name, rate, limit)));
      fault.counter = name;
      // Error correction still hides a bad raw rate.
      fault.harm += 10 * std::log10(rate / limit) - (limit == worst_raw_rate ? 20 : 0);
      break;
    }
  }
}

void add_modules(const Fabric& fabric, const PortMap& ports, const Telemetry& telemetry, Faults& faults) {
  std::set<std::pair<SenderId, std::string_view>> listed;
  for (const Module& module : telemetry.modules) {
    const SenderId id = ports.find(module.guid, module.port);
    if (id == no_id<SenderId> || ports[id].peer == no_id<SenderId>) continue;
    const auto add = [&](std::string_view name, std::string detail, double beyond) {
      if (!listed.emplace(id, name).second) return;
      Fault& fault = faults.emplace_back(fault_at(fabric, ports, FaultKind::module, id, std::move(detail)));
      fault.counter = name;
      fault.harm += std::min(beyond, 20.0);
    };
    const double hottest =
        module.warning_celsius.value_or(module.alarm_celsius.value_or(usual_warning_celsius + 5) - 5);
    if (const double celsius = module.celsius.value_or(0); celsius > hottest)
      add("Temperature", fmt::format("the module is at {:.0f} C, over {:.0f}", celsius, hottest), celsius - hottest);
    for (const auto& [name, power] : {std::pair("RX Power", &module.received), {"TX Power", &module.sent}}) {
      const double lowest = power->lowest > 0 ? power->lowest : usual_lowest_milliwatts;
      for (std::size_t lane = 0; lane < power->lanes.size(); ++lane) {
        const double milliwatts = power->lanes[lane];
        if (milliwatts <= dark_milliwatts || milliwatts >= lowest) continue;
        add(name,
            fmt::format("{} of lane {} is {:.1f} dBm, under {:.1f}", name, lane + 1, 10 * std::log10(milliwatts),
                        10 * std::log10(lowest)),
            10 * std::log10(lowest / milliwatts));
      }
    }
  }
}

// One fault for all of them, with a place only if there is one.
Fault fault_of_nodes(const Fabric& fabric, FaultKind kind, const std::set<NodeId>& nodes, const std::string& what) {
  constexpr std::size_t most_named = 4;
  Fault fault{.kind = kind, .detail = what, .value = nodes.size(), .harm = least_harm(kind)};
  if (nodes.size() == 1) fault.near = spot_of(fabric.nodes[*nodes.begin()]);
  if (nodes.size() <= 1) return fault;
  std::vector<std::string> names;
  for (NodeId id : nodes) {
    if (names.size() < most_named) names.push_back(describe(Spot{fabric.nodes[id].name, fabric.nodes[id].guid}));
  }
  fault.detail += fmt::format(", on {}: {}{}", counted(nodes.size(), "node"), join(names),
                              nodes.size() > most_named ? " and others" : "");
  return fault;
}

void add_firmware(const Fabric& fabric, const PortMap& ports, const Telemetry& telemetry, Faults& faults) {
  std::map<std::string, std::map<std::string, std::set<NodeId>>> boards;
  for (const NodeState& state : telemetry.nodes) {
    const NodeId id = ports.find_node(state.guid);
    if (id != no_id<NodeId> && !state.firmware.empty() && !is_aggregation_node(fabric.nodes[id]))
      boards[state.board][state.firmware].insert(id);
  }
  for (const auto& [board, versions] : boards) {
    Votes<std::string> votes;
    for (const auto& [version, nodes] : versions) votes[version] = nodes.size();
    const std::string usual = winner(votes).first;
    for (const auto& [version, nodes] : versions) {
      if (version == usual) continue;
      faults.push_back(
          fault_of_nodes(fabric, FaultKind::firmware, nodes,
                         fmt::format("firmware {}, where most of the model {} have {}", version, board, usual)));
      faults.back().subject = fmt::format("{} {}", board, version);
    }
  }
}

// Nothing for what Weft judges itself, and for what only says that ibdiagnet could not look.
std::optional<FaultKind> kind_of(const Report& report, const Telemetry& telemetry) {
  const std::string name = letters_of(report.check + ' ' + report.event);
  const auto has = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return name.find(part) != std::string::npos; });
  };
  if (has({"retriev", "notsupport", "nothreshold", "duplicatednodedesc", "roundtrip"}) ||
      (has({"counter"}) && !telemetry.totals.empty()) || (has({"fwcheck"}) && !telemetry.nodes.empty()))
    return std::nullopt;
  if (has({"linksspeed", "linkswidth"})) return FaultKind::slow;
  return has({"bercheck", "berexceed", "berthreshold"}) ? FaultKind::bit_errors : FaultKind::reported;
}

void add_reports(const Fabric& fabric, const PortMap& ports, const Telemetry& telemetry, Faults& faults,
                 Votes<std::string>& passed_over) {
  // More of one event have one cause.
  constexpr std::size_t most_apart = 10;
  std::map<std::pair<FaultKind, std::string>, std::vector<const Report*>> events;
  for (const Report& report : telemetry.reports) {
    const std::string& event = report.event.empty() ? report.check : report.event;
    const std::optional<FaultKind> kind = kind_of(report, telemetry);
    kind ? events[{*kind, event}].push_back(&report) : void(++passed_over[event]);
  }
  for (const auto& [key, reports] : events) {
    const auto& [kind, event] = key;
    std::set<NodeId> nodes;
    const auto text_of = [&, &name = event](const Report& report) {
      return fmt::format("ibdiagnet reports {}{}{}", name, report.summary.empty() ? "" : ": ", report.summary);
    };
    const bool is_one = kind == FaultKind::reported && reports.size() > most_apart;
    for (const Report* report : reports) {
      if (const NodeId node = ports.find_node(report->guid); node != no_id<NodeId>) nodes.insert(node);
      if (is_one && report != reports.back()) continue;
      const SenderId id = is_one ? no_id<SenderId> : ports.find(report->guid, report->port);
      faults.push_back(id != no_id<SenderId> ? fault_at(fabric, ports, kind, id, text_of(*report))
                                             : fault_of_nodes(fabric, kind, nodes, text_of(*report)));
      faults.back().subject = event;
      nodes.clear();
    }
  }
}

}  // namespace

Faults hardware_faults(const Fabric& fabric, const PortMap& ports, const Telemetry& telemetry,
                       Votes<std::string>& passed_over) {
  Faults faults;
  add_error_rates(fabric, ports, telemetry, faults);
  add_modules(fabric, ports, telemetry, faults);
  add_firmware(fabric, ports, telemetry, faults);
  add_reports(fabric, ports, telemetry, faults, passed_over);
  return faults;
}

}  // namespace weft
