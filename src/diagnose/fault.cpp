#include "diagnose/patterns.hpp"

#include <fmt/format.h>

#include <set>

#include "fabric/names.hpp"

namespace weft {
namespace {

struct KindFacts {
  std::string_view name;
  double harm;  // of one that only just counts
  std::string_view remedy;
};

constexpr std::string_view reseat = "Reseat and clean both ends, and replace the cable or module if it goes on";
constexpr std::string_view plug_in = "Find the cable, and plug it in or replace it";
constexpr std::string_view move_it = "Move the far end to where it belongs";

constexpr std::array<KindFacts, fault_kind_count> kind_facts{{
    {"lost_routes", 200, "Run weft check, and have the subnet manager sweep"},
    {"flapping", 70, reseat},
    {"errors", 55, reseat},
    {"slow", 65, "Reseat both ends and reset the port, and replace the cable if it stays slow"},
    {"incast", 40, "Spread the traffic that goes to this host"},
    {"hot_link", 40, "Route for the job, or place it elsewhere"},
    {"slow_host", 40, "Check the host's PCIe link and its load"},
    {"miscabled", 50, move_it},
    {"uneven_uplinks", 35, plug_in},
    {"discards", 35, "Look for congestion or a wrong MTU behind this port"},
    {"bit_errors", 60, reseat},
    {"stalls", 50, "Check the far node for a hang, and run weft check for a credit loop"},
    {"module", 50, "Check the cooling or clean the fibre, and replace the module if it goes on"},
    {"firmware", 20, "Bring the firmware to the version of the others"},
    {"reported", 30, "See ibdiagnet's log"},
    {"idle", 45, "Add the switch to the subnet manager's roots, or use another routing engine"},
    {"minor", 1, "Watch whether it rises"},
    {"counter_reset", 1, "Compare two later dumps"},
    {"counter_stuck", 10, "Clear the counters, and look again"},
    {"counter_missing", 10, "Query the counters again"},
    {"differs", 50, "Compare the fabric with its plan"},
    {"missing_switch", 150, "Check the switch's power and its uplinks"},
    {"new_switch", 30, "Add it to the plan, or remove it"},
    {"replaced", 20, "Update the plan"},
    {"missing", 52, plug_in},
    {"moved", 50, move_it},
    {"new", 25, "Add the cable to the plan, or remove it"},
}};

const KindFacts& facts_of(FaultKind kind) { return kind_facts.at(static_cast<std::size_t>(kind)); }

}  // namespace

std::string_view to_string(FaultKind kind) { return facts_of(kind).name; }
std::string_view remedy_for(FaultKind kind) { return facts_of(kind).remedy; }
double least_harm(FaultKind kind) { return facts_of(kind).harm; }

std::string_view to_string(FaultTrend trend) {
  return std::array{"", "new", "worse", "same", "fixed"}.at(static_cast<std::size_t>(trend));
}

Spot spot_of(const Node& node, Port port) {
  return {node.name, node.guid, port, std::string(node.label(port)), node.rack, node.height};
}

std::string told_apart(const Fabric& fabric, SwitchId at) {
  std::set<std::string> servers;
  for (EndpointId host : fabric.switches[at].hosts) {
    if (has_own_name(fabric.nodes[fabric.endpoints[host].node])) servers.emplace(short_name(server_of(fabric, host)));
  }
  std::string lid = fmt::format("LID {}", fabric.node(at).port0.lid);
  if (servers.empty()) return lid;
  constexpr std::size_t longest = 40;
  const std::string list = host_list({servers.begin(), servers.end()});
  return fmt::format("{}, the leaf of {}", lid, list.size() <= longest ? list : *servers.begin() + " and others");
}

void tell_switches_apart(const Fabric& fabric, Faults& faults) {
  Votes<std::string_view> names;
  for (SwitchId at : fabric.switches.ids()) ++names[fabric.node(at).name];
  for (Fault& fault : faults) {
    for (Spot* spot : {&fault.near, &fault.far, &fault.expected}) {
      const SwitchId at = find_switch(fabric, spot->guid);
      if (at != no_id<SwitchId> && names[fabric.node(at).name] > 1) spot->told_apart = told_apart(fabric, at);
    }
  }
}

std::string describe(const Spot& spot) {
  std::vector<std::string> marks{spot.guid == 0 ? "" : guid_text(spot.guid), spot.told_apart,
                                 std::string(trim(spot.rack + ' ' + spot.height))};
  std::erase(marks, "");
  std::string text = fmt::format("\"{}\"", printable(spot.name));
  if (!marks.empty()) text += fmt::format(" ({})", printable(join(marks)));
  if (spot.label.empty()) return spot.port == 0 ? text : fmt::format("{} port {}", text, spot.port);
  return fmt::format("{} port {}{}", text, printable(spot.label),
                     spot.port == 0 ? "" : fmt::format(" ({})", spot.port));
}

Fault fault_at(const Fabric& fabric, FaultKind kind, SwitchId at, Port port, std::string detail) {
  const Plug far = far_plug(fabric, at, port);
  return {kind, spot_of(fabric.node(at), port), spot_of(fabric.nodes[far.node], far.port), {}, std::move(detail)};
}

std::string describe_place(const Fault& fault) {
  std::string text = fault.near.empty() ? "" : describe(fault.near);
  if (!fault.far.empty()) text += (text.empty() ? "" : " -> ") + describe(fault.far);
  if (!fault.expected.empty()) text += ", which should be " + describe(fault.expected);
  return text;
}

std::string describe(const Fault& fault) {
  const std::string place = describe_place(fault);
  return place + (place.empty() || fault.detail.empty() ? "" : ": ") + fault.detail;
}

std::vector<Faults> by_cable(const Faults& faults) {
  std::vector<Faults> cables;
  // A cable that is missing may have its port in common with one that is there.
  using End = std::pair<Guid, Port>;
  std::map<std::pair<End, End>, std::size_t> numbers;
  for (const Fault& fault : faults) {
    const std::pair<End, End> ends =
        std::minmax({End(fault.near.guid, fault.near.port), End(fault.far.guid, fault.far.port)});
    const bool has_port = fault.near.guid != 0 && fault.near.port != 0;
    const std::size_t number = has_port ? numbers.emplace(ends, cables.size()).first->second : cables.size();
    cables.resize(std::max(cables.size(), number + 1));
    cables[number].push_back(fault);
  }
  return cables;
}

}  // namespace weft
