#pragma once

// What is wrong with a cluster: its cabling, its counters, and the ways that its packets take.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <weft/pipelines.hpp>

namespace weft {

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
  bit_errors,
  stalls,
  module,
  firmware,
  reported,
  idle,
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
inline constexpr std::size_t fault_kind_count = static_cast<std::size_t>(FaultKind::added) + 1;
std::string_view to_string(FaultKind kind);
// What to do about it, as one sentence.
std::string_view remedy_for(FaultKind kind);

// By value, since it may be in another fabric or in none. Whatever is not known is 0 or empty.
struct Spot {
  std::string name{};
  Guid guid = 0;
  Port port = 0;
  std::string label{};
  std::string rack{};
  std::string height{};
  std::string told_apart{};  // from the other nodes of its name, such as "the leaf of gpu[01-16]"
  std::string part{};        // of the module in the port
  std::string serial{};

  bool empty() const { return name.empty() && guid == 0; }
};
// `"leaf 3" (0x…) port 1/4/1 (7)`.
std::string describe(const Spot& spot);

// Against the dumps before. `unknown` without a history.
enum class FaultTrend : std::uint8_t { unknown, added, worse, same, fixed };
std::string_view to_string(FaultTrend trend);

// One thing for someone to go and look at.
struct Fault {
  FaultKind kind{};
  Spot near{};
  Spot far{};
  Spot expected{};  // where the far end belongs
  std::string detail{};
  std::string counter{};
  std::optional<std::uint64_t> value{};
  std::optional<double> per_day{};  // that value, over the time in which it was counted
  std::string subject{};            // tells it from others of its kind that have no place
  double harm = 0;                  // `health` ranks by it; ten times the rate adds 10
  FaultTrend trend = FaultTrend::unknown;
  std::string first_seen{};  // days
  std::string last_seen{};
  std::vector<std::pair<std::int64_t, double>> rates{};  // `per_day` at the time of each dump since then
};
using Faults = std::vector<Fault>;

// Both of its ends, and the place where the far one belongs.
std::string describe_place(const Fault& fault);
std::string describe(const Fault& fault);

// The faults of each cable together, in the order of the first of each. One that is about no one port stands alone.
std::vector<Faults> by_cable(const Faults& faults);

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
  bool knows_every_port = true;        // else the counters are only those of some
  std::optional<std::int64_t> time{};  // of the dump, in seconds since 1970
  std::size_t restarted_servers = 0;
  // By kind or by ibdiagnet's name for them, how many things were too slight to list.
  std::vector<std::pair<std::string, std::size_t>> passed_over{};
  Faults accepted{};  // by the file of known faults
  Faults fixed{};     // in the last week of a history
  std::size_t dumps = 1;
  struct Moment {
    std::int64_t time;
    std::size_t findings;  // the accepted ones too
    std::size_t added;
  };
  std::vector<Moment> history{};  // for each dump

  bool is_clean() const { return faults.empty() && has_counters.value_or(true) && knows_every_port; }
};

// The source's own tables if it has any. Otherwise those of `auto`, with a warning.
SavedRouting routing_or_stand_in(const std::string& source);

// All but one of `source` and `history` may be empty.
struct HealthRequest {
  std::string source{};                 // its own counters are read unless others are given
  std::vector<std::string> counters{};  // files or folders
  std::string since{};                  // earlier counters
  JobRequest job{};                     // only what its routes cross counts
  std::string history{};                // a folder of dated dumps, of which the newest stands in for a missing source
  std::string plan{};                   // for the cabling, and the racks
  std::string known{};                  // a CSV of accepted faults
  std::string node_name_map{};
  Progress progress{};  // through a history
};
// What to fix, worst first.
Diagnosis diagnose_health(const HealthRequest& request);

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
