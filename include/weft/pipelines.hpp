#pragma once

// What the commands do, with no printing: route or re-route, check the result, and assess it.

#include <optional>
#include <string>
#include <vector>

#include <weft/analysis.hpp>
#include <weft/engine.hpp>
#include <weft/formats.hpp>
#include <weft/text.hpp>
#include <weft/verify.hpp>

namespace weft {

// Where the demand comes from, beyond what `EngineOptions::demand` holds.
struct TrafficRequest {
  bool for_collectives = true;  // else for all pairs only
  ServerRules servers{};
  std::string order_file{};
  std::string flows_file{};
  std::string jobs_file{};
  std::string jobs{};  // the text of such a file, in its place
  // For a fabric that changes under its files: a host that is away, or a file that cannot be read, is only a warning.
  bool lenient = false;
};

struct RouteRequest {
  std::string engine = "auto";
  EngineOptions options{};
  std::string shape_file{};
  std::optional<Engine> own_engine{};  // a program's own, in place of `engine`
  TrafficRequest traffic{};
  // Switches and cables, as `NAME[:PORT]`, that no route between hosts may use. Under `traffic.lenient`, one that is
  // unknown or would cut hosts off is only a warning.
  std::vector<std::string> drain{};
};

// What `route` takes as flags and the plugin as `key=value`.
std::span<const Setting<RouteRequest>> route_settings();

// `auto`, then the registered engines.
std::vector<std::string> engine_names();

// What the file states, or without one what the cabling shows.
Shape shape_of(const Fabric& fabric, const std::string& shape_file);

// What going from one routing to another does to the switches that both have. Entries are matched by LID.
struct Change {
  std::uint64_t entries = 0;
  std::uint64_t entries_changed = 0;
  std::uint64_t switches_changed = 0;
  std::uint64_t sl_changes = 0;  // pairs of a host and another's LID
  std::size_t moved_lids = 0;
  bool lanes_changed = false;
  bool tables_known = true;      // else only the earlier SLs were
  bool multicast_known = false;  // whether both have trees, so that a verdict on the transition covers them

  double share_changed() const {
    return entries == 0 ? 0 : static_cast<double>(entries_changed) / static_cast<double>(entries);
  }
};

struct CheckedRouting {
  Routing routing;
  Verdict verdict;
  std::string reason{};  // why `auto` took this engine
  std::vector<std::string> warnings{};
  std::optional<Change> change{};  // from an earlier routing, if one was given
};

// Throws Refusal if the engine does not fit. A routing that comes back may still have a bad verdict.
CheckedRouting route_and_check(const Fabric& fabric, const RouteRequest& request);

// Gives each entry for a host as many further ports as keep the proof, and checks the result. Only switches with
// adaptive routing could hold them. Throws Refusal if the routing's lanes depend on the SL.
CheckedRouting with_adaptive_groups(const Fabric& fabric, CheckedRouting checked);

enum class Keep : std::uint8_t { entries, only_sls };

// Routes a fabric that has changed since `routing` was made for `earlier`. No pair's SL changes, unless the budget no
// longer has it or the request names an engine that needs its own. Entries are kept unless they are broken or the load
// gains by moving them.
CheckedRouting reroute(const Fabric& fabric, const RouteRequest& request, const Fabric& earlier, const Routing& routing,
                       Keep keep = Keep::entries);

// All that `route` and `check` report about one routing.
struct Assessment {
  Fabric fabric;
  CheckedRouting checked;
  Loads loads{};
  double permutation_bandwidth = 0;
  std::optional<JobSpeeds> jobs{};
  std::optional<JobLoad> job{};
  // As under OpenSM's `file` engine: without the path SLs and SL-to-VL tables, and with any multicast trees or none.
  bool lfts_alone_safe = false;
  bool lfts_alone_unicast_safe = false;
  std::optional<Deviation> deviation{};  // from the routing that the switches were meant to hold

  bool passes() const {
    return checked.verdict.passes() && !(job && job->lost_flows > 0) && !(deviation && deviation->any());
  }
};

// With all other pairs together at a quarter of the weight of its flows, as for a file of flows.
Demand for_flows(const Fabric& fabric, Demand demand);

// The rules with the order file read into them.
ServerRules server_rules(const TrafficRequest& request);

Assessment assess(Fabric fabric, CheckedRouting checked);
// Works out `jobs` again, for other servers than the names suggest.
void assess_jobs(Assessment& assessment, const ServerRules& rules);

// Checks a saved routing afresh; the verdict stored with it is never trusted.
Assessment assess_saved(SavedRouting saved);

// `after`, with what changes when it takes the place of `before`.
Assessment assess_cutover(const Assessment& before, SavedRouting after);

struct Contender {
  std::string name;
  std::string engine{};   // what `auto` took, or what made a saved routing
  std::string refusal{};  // if the engine refused, there is none of what follows
  std::optional<Verdict> verdict{};
  Loads loads{};
  double permutation_bandwidth = 0;
  std::optional<JobSpeeds> jobs{};
  std::optional<JobLoad> job{};
  std::optional<double> seconds{};  // to route and check; nothing for a saved routing
};

struct Comparison {
  Fabric fabric;
  std::vector<Contender> contenders;
};

// Engines run one after another, so that their times can be compared.
Comparison compare_engines(Fabric fabric, const std::vector<std::string>& folders,
                           const std::vector<std::string>& engines, RouteRequest request, const JobRequest& job,
                           const Progress& progress = nullptr);

}  // namespace weft
