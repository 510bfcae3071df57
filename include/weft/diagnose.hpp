#pragma once

// What is wrong with a cluster: its cabling, its counters, and the ways that its packets take.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <weft/pipelines.hpp>

namespace weft {

// `health` lists them in this order.
enum class FaultKind : std::uint8_t {
  lost_routes,
  flapping,
  errors,
  slow,
  incast,
  hot_link,
  slow_host,
  miscabled,
  uneven_uplinks,
  discards,
  minor,
  counter_reset,
  counter_stuck,
  counter_missing,
  differs,
  missing_switch,
  new_switch,
  replaced,
  missing,
  moved,
  added
};
std::string_view to_string(FaultKind kind);

// By value, since it may be in another fabric or in none. Whatever is not known is 0 or empty.
struct Spot {
  std::string name{};
  Guid guid = 0;
  Port port = 0;
  std::string label{};

  bool empty() const { return name.empty() && guid == 0; }
};
// `"leaf 3" (0x…) port 1/4/1 (7)`.
std::string describe(const Spot& spot);

// One thing for someone to go and look at.
struct Fault {
  FaultKind kind{};
  Spot near{};
  Spot far{};
  Spot expected{};  // where the far end belongs
  std::string detail{};
  std::string counter{};
  std::optional<std::uint64_t> value{};
};
using Faults = std::vector<Fault>;

std::string describe(const Fault& fault);

// All that `info` reports.
struct Survey {
  Fabric fabric;
  Shape shape;
  Roles roles;
  Faults faults;  // one for each cable that is missing, miscabled or slow
};
Survey survey(Fabric fabric, const std::string& shape_file = "", const ServerRules& rules = {});

// What `health` or `diff` has found about a fabric.
struct Diagnosis {
  Fabric fabric;
  Faults faults;
  std::optional<bool> has_counters{};  // nothing for a comparison

  bool is_clean() const { return faults.empty() && has_counters.value_or(true); }
};

// The source's own tables if it has any. Otherwise those of `auto`, with a warning.
SavedRouting routing_or_stand_in(const std::string& source);

struct HealthRequest {
  std::string source{};                 // its own counters are read unless others are given
  std::vector<std::string> counters{};  // files or folders
  std::string since{};                  // earlier counters
  JobRequest job{};                     // only what its routes cross counts
};
// What to fix, worst first.
Diagnosis diagnose_health(SavedRouting saved, const HealthRequest& request);

// What is missing, new, moved, slower or replaced in `now`. A spec fixes no names or ports, so unless `now` follows
// them anyway, it is compared by its structure.
Faults differences(const Fabric& before, const Fabric& now);
// The same, with the warnings of both.
Diagnosis diff_fabrics(const Fabric& before, Fabric now);

struct RoutingDiff {
  Assessment before;
  Assessment after;  // with its change and transition
  Faults faults;     // of the cabling
};
RoutingDiff diff_routings(SavedRouting before, SavedRouting after);

struct Path {
  struct Hop {
    Plug from;
    Plug to;
    Vl lane;
    LinkSpeed speed;
    std::uint64_t routes;    // between hosts, over this cable in this direction
    std::size_t other_ways;  // by an adaptive group
  };
  EndpointId source;
  EndpointId destination;
  Sl sl;
  std::vector<Hop> hops{};
  std::optional<Loss> loss{};
};
// There and back, by the static ports and to the base LIDs. Servers with equally many ports are paired rail by rail.
std::vector<Path> paths_between(const Fabric& fabric, const Routing& routing, const std::string& source,
                                const std::string& destination);

// One direction of a cable. Under adaptive groups, it lists all who may cross it.
struct Crossing {
  struct Flows {
    EndpointId destination;
    std::vector<EndpointId> sources;
  };
  Plug from;
  Plug to;
  std::vector<Flows> flows{};
};
// Throws InputError for a whole switch.
std::array<Crossing, 2> crossings(const Fabric& fabric, const Routing& routing, SwitchPort cable);

}  // namespace weft
