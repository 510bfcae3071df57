#pragma once

// The life of the OpenSM plugin as one function, `step`, from what has happened to what has to be done. It has no type
// of OpenSM's, no clock and no thread of its own, so a test or another subnet manager can drive it.

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <weft/change.hpp>
#include <weft/knowledge.hpp>

namespace weft {

struct PluginOptions {
  RouteRequest request;
  unsigned threads = 0;
  bool keep_tables = false;  // if the engine cannot route; else weave takes over
  bool audit = false;
  std::string save{};                   // a routing folder to write after each sweep
  std::string state{};                  // where the routing is kept for the next start
  std::vector<std::string> warnings{};  // about words that were left to other plugins
  std::optional<double> pause{};        // between stages, in seconds
  double steady = 60;                   // for how many seconds a cable that flaps has to stay up
  std::string drain{};                  // a file
  std::string adopt{};                  // a folder with what the switches held under the old engine
  std::string rollback{};               // a folder with a routing to install in place of Weft's
  std::string metrics{};                // a file
  std::vector<std::string> clashes{};   // about outputs that are left out, since they would replace something
};

// From `event_plugin_options`, which all plugins share. If any word starts with `weft.`, only those are Weft's.
// Otherwise a word is Weft's if it has one of its keys. Throws InputError for a mistake in a word that can be no other
// plugin's: one with the prefix, or, if Weft is `alone`, one whose key is Weft's or a letter off.
PluginOptions parse_options(const char* line, bool alone = true);

// The plugins that OpenSM loads for this `event_plugin_name`. It splits at blanks, and at a comma only after the first.
std::vector<std::string> plugin_names(std::string_view line);

// How long OpenSM's settings let a packet live. Each is a power of two of 4.096 microseconds. These are OpenSM's
// defaults.
struct Lifetimes {
  unsigned subnet_timeout = 18;
  unsigned packet_life_time = 18;
  unsigned head_of_queue_lifetime = 18;
  unsigned leaf_head_of_queue_lifetime = 16;
};

struct Pause {
  double seconds = 0;
  Knowledge knowledge{};  // whether a stage's packets have left by then
};

// The stated pause, or else the longest lifetime.
Pause pause_between_stages(const Lifetimes& lifetimes, std::optional<double> stated);

// Settings of OpenSM's that only its own engines read, as X(its name in opensm.conf), which is also its field in
// OpenSM's options. Each is off, 0 or empty by default.
#define WEFT_IGNORED_SETTINGS(X)   \
  X(root_guid_file)                \
  X(ids_guid_file)                 \
  X(guid_routing_order_no_scatter) \
  X(port_prof_ignore_file)         \
  X(port_profile_switch_nodes)     \
  X(port_search_ordering_file)     \
  X(lid_matrix_dump_file)          \
  X(lfts_file)                     \
  X(port_shifting)                 \
  X(scatter_ports)                 \
  X(connect_roots)                 \
  X(max_reverse_hops)              \
  X(avoid_throttled_links) X(do_mesh_analysis) X(lash_start_vl) X(quasi_ftree_indexing) X(use_ucast_cache)

// Those that only some routings ignore.
struct SiteSettings {
  std::vector<std::string> ignored{};  // of the list above, as far as they are set
  bool sm_sl = false;
  bool hop_weights = false;
  bool own_lane_tables = false;  // any qos_sl2vl or qos_vlarb setting
};

// What is or may be true of the routing.
struct RoutingTraits {
  std::string_view engine;
  bool sets_sls;
  bool sets_lanes;
  bool is_certain;  // else it depends on the fabric
};

// A sentence for each setting that has no effect, and for each kind of query that gets an unsafe or no answer.
std::vector<std::string> site_warnings(const SiteSettings& settings, const RoutingTraits& routing);

struct Finding {
  enum class Level : std::uint8_t { ok, warning, fault };
  Level level;
  std::string text;
};

// Reads OpenSM's configuration, its program and the plugin, and runs none of them. An empty `plugin` is looked for
// where OpenSM's loader would.
std::vector<Finding> preflight(const std::string& config, const std::string& opensm, std::string plugin);

// What the plugin last wrote of itself into its state folder.
struct PluginStatus {
  std::string folder;
  bool is_running = false;  // as master
  std::string verdict{};    // on its goal. Empty if it has none for today's fabric
  std::string engine{};
  std::string fabric{};
  std::int64_t routed_at = 0;
  std::string update{};  // the last, with its cost
  std::size_t stage = 0;
  std::size_t stages = 0;
  bool is_settled = false;  // the switches hold the goal, and nothing more is to come
  std::uint64_t lost_pairs = 0;
  std::vector<std::string> silent{};  // switches that have not acknowledged their tables
  std::string drain_file{};
  std::vector<std::string> listed{};    // in that file, when it was last read
  std::vector<std::string> drained{};   // of those
  std::vector<std::string> pullable{};  // of those
  std::vector<std::string> flapping{};
  std::string rollback{};
  // These two are as of now.
  std::vector<std::string> wanted{};
  bool is_to_rebalance = false;
};

// The folder that this configuration of OpenSM gives the plugin. Without a file it is the default one.
std::string state_folder(const std::string& config);
// Throws InputError if no plugin has written a status there.
PluginStatus plugin_status(const std::string& folder);
// These leave a request for the plugin, which notices it within a second or two. With `waits` they return once it is
// carried out, and throw Refusal if it will not be. A drain that would cut hosts off is refused at once.
PluginStatus request_drain(const std::string& folder, const std::vector<std::string>& names, bool undoes, bool waits);
PluginStatus request_rebalance(const std::string& folder, bool waits);

}  // namespace weft

namespace weft::control {

struct LogLine {
  enum class Level : std::uint8_t { info, warning, error };
  Level level;
  std::string text;
};

struct Log {
  std::vector<LogLine> lines;

  void info(std::string text) { lines.push_back({LogLine::Level::info, std::move(text)}); }
  void warn(std::string text) { lines.push_back({LogLine::Level::warning, std::move(text)}); }
  void error(std::string text) { lines.push_back({LogLine::Level::error, std::move(text)}); }
  // Logs whatever the work throws, and returns whether it finished.
  bool guard(const std::function<void()>& work);
};

// The SL-to-VL tables of all turns into channels, as the switches report them.
struct LanesRead {
  LaneMaps lanes;           // a table that did not come drops every SL
  std::set<Guid> silent{};  // the switches that left one out
};

// What the subnet manager has found, and all that the site has asked for.
struct Subnet {
  Fabric fabric;
  PluginOptions options{};
  std::vector<ChannelId> inactive{};  // in rising order. They come up at the end of this sweep
  std::string why_one_lane{};         // empty if Weft may set SLs and SL-to-VL tables
  Lifetimes lifetimes{};
  SiteSettings settings{};

  // These two are there only while the state `is_unread`.
  // Each switch's port for each LID up to its highest. A block of 64 that it did not answer for is all 0.
  std::map<Guid, std::vector<Port>> tables{};
  std::function<LanesRead(const Fabric&)> read_lanes{};  // it takes a query for each turn

  // The rest comes from `read_site_files`.
  std::string stated{};                             // changes with the hop weights and the lists of servers
  std::optional<std::vector<std::string>> drain{};  // nothing if the file cannot be read
  bool rebalances = false;
  std::optional<SavedRouting> rollback{};
  std::optional<SavedRouting> saved_goal{};
  std::optional<SavedRouting> saved_stage{};  // if an update was under way
  std::function<SavedRouting()> adopted{};    // it is large, and seldom needed
};

// A heavy sweep has discovered the subnet.
struct Discovered {
  bool is_new_master = false;
};
// The subnet manager asks for forwarding tables. It brings the subnet if the state `needs_subnet`.
struct TablesWanted {
  std::optional<Subnet> subnet{};
  bool has_fallback = false;  // another engine, which it would try next
};
// It has sent them, and names the switches that did not acknowledge theirs.
struct TablesSent {
  std::set<Guid> forwarding{};
  std::set<Guid> lanes{};       // SL-to-VL or arbitration tables
  std::size_t of_adapters = 0;  // tables of those kinds, on which no proof rests
  bool is_exiting = false;
};
// A heavy sweep has gone on to send the multicast tables, and has brought up the cables that `State::proven_peer` has.
struct SweepEnded {
  bool lost_multicast = false;  // some switch did not acknowledge its table
};
using Event = std::variant<Discovered, TablesWanted, TablesSent, SweepEnded>;

struct Effects {
  Log log{};
  std::string routed{};  // if it has routed: a line for the log, to which the time that this took belongs
  std::optional<Proven<Stage>> install{};  // for `TablesWanted`; without it the engine has failed
  bool writes_files = false;               // by `write_files`, before the log
  // When to sweep again. Only a heavy sweep discovers the subnet and sends multicast tables. `TablesWanted` cancels the
  // first two.
  std::optional<double> heavy_sweep_at{};
  std::optional<double> routing_at{};
  std::optional<double> steady_at{};  // a heavy one, for a cable that has stopped flapping
};

using End = std::pair<Guid, Port>;

// Each loss and return of a cable costs the packets on it, and an update. So one that fails three times within `steady`
// seconds stays out of use until it has been up for that long.
class Flaps {
 public:
  struct Unsteady {
    std::vector<std::string> cables;  // as `GUID:PORT`
    double seconds_until_next = 0;    // that comes back into use
  };

  // A link that was active and is not has bounced, though no sweep saw it down.
  Unsteady note(const Fabric& fabric, const std::vector<ChannelId>& inactive, double now, double steady);
  // The cables that were last noted are active from now on, where this is true of one end.
  void bring_up(const std::function<bool(End)>& is_brought_up);

 private:
  struct History {
    std::vector<double> losses;
    double up_since = 0;
    bool is_kept_out = false;
  };

  std::map<End, bool> was_active_;
  std::map<End, History> troubled_;
};

struct Goal {
  Fabric fabric;
  CheckedRouting checked;
  std::vector<std::string> drained{};  // what the drain file names, as far as that is granted
  bool is_current = false;             // proven for today's fabric, and not just kept
  bool is_saved = false;
  std::optional<Loads> loads{};
};

// The way to the goal.
struct Rollout {
  struct Ahead {
    Proven<Stage> stage;
    StepVerdict step{.covers = every_use};  // into it
    std::optional<std::uint64_t> max_load{};
  };
  std::optional<Ahead> sent{};  // nothing until it is known what the switches hold
  std::deque<Ahead> ahead{};
  std::size_t stages = 0;
  bool is_proven = false;
  bool is_off_plan = false;              // the stages do not end at the goal, so another plan has to follow
  std::optional<SavedRouting> origin{};  // of the repair that is to be planned then
  std::string summary{};                 // as it was logged

  bool is_at_goal() const { return sent && ahead.empty() && !is_off_plan; }
};

// What switches may still hold in place of the last stage. Such a switch is sent nothing else until it answers, so it
// never has more than two tables to choose from, and a proof for two routings covers it.
struct Doubts {
  bool is_unanswered = false;                  // so far all may
  std::optional<Proven<Stage>> earlier{};      // the stage before, while that is so
  std::map<Guid, std::vector<Port>> tables{};  // by LID
  std::set<Guid> lanes{};
  std::optional<Proven<Stage>> earlier_lanes{};
  std::optional<Proven<Stage>> earlier_trees{};
  bool has_unknown_trees = false;  // of another subnet manager

  bool about_multicast() const { return earlier_trees || has_unknown_trees; }
  bool about_unicast() const { return is_unanswered || !tables.empty() || !lanes.empty(); }
  bool any() const { return about_unicast() || about_multicast(); }
  bool about(Guid at) const { return is_unanswered || tables.contains(at) || lanes.contains(at); }
};

// The next stage may start once the switches have acknowledged the last, and its packets have had time to leave.
struct Pace {
  Pause pause{};
  double quiet_at = 0;
  bool has_failed = false;     // something that this pass sent was not acknowledged
  unsigned failed_passes = 0;  // since the last heavy sweep that went well

  double seconds_left(double now) const { return std::max(0.0, quiet_at - now); }
};

enum class Rollback : std::uint8_t { none, in_force, refused };

// A front end may read it, but sets only the engine and the last two fields.
struct State {
  std::string engine = "auto";
  PluginOptions options{};
  std::optional<Goal> goal{};
  Rollout rollout{};
  Doubts doubts{};
  Pace pace{};
  Flaps flaps{};
  Rollback rollback = Rollback::none;
  bool is_unread = true;  // this subnet manager has just started, or another has been master
  bool is_heavy_sweep = false;
  bool owes_routing = true;                  // for the last discovery, or in place of one that was made in a hurry
  bool has_set_lanes = false;                // so the switches may still hold VLs of Weft's
  bool trees_may_be_stale = false;           // the switches may hold multicast entries that are not on the backbone
  bool has_rebalanced = false;               // and the file that asked for it is still there
  std::vector<std::string> drain_list{};     // as last read
  std::vector<std::string> flapping{};       // cables
  std::vector<std::string> site_warnings{};  // as last logged
  std::vector<std::string> pullable{};       // the same
  std::int64_t routed_at = 0;
  double routing_seconds = 0;

  bool needs_subnet() const { return is_unread || owes_routing; }
  // The far end of a switch's cable, if the last stage was proven with that cable and both its switches hold it. Any
  // other cable between switches must not be brought up, since it could give old entries a way into a loop.
  std::optional<End> proven_peer(End end) const;
};

// `now` is in seconds from any start. The same events give the same states and effects.
Effects step(State& state, double now, Event event);

// Those that OpenSM's configuration names. Any may be empty.
struct OpenSmFiles {
  std::string hop_weights{};
  std::string compute_guids{};
  std::string storage_guids{};
  std::string order_guids{};
};

// A file that cannot be read is logged and left out, since it must not keep the subnet down.
void read_site_files(const State& state, const OpenSmFiles& files, Subnet& subnet, Log& log);
// The state, the status, the metrics and the routing folder, as far as the options ask for them.
void write_files(State& state, Log& log);

// Tells when the files that steer the routing have changed and then stayed as they are for one look.
class FileWatch {
 public:
  // Call it just before they are read.
  void reset(const PluginOptions& options);
  // It also marks the status as current.
  bool has_news();

 private:
  std::string stamp() const;

  PluginOptions options_;
  std::string read_;
  std::string seen_;
  bool had_rebalance_file_ = false;
};

// Checks what another engine has installed, logs the verdicts, and saves the routing if the options ask for that.
void audit(SavedRouting held, const PluginOptions& options, Log& log);

}  // namespace weft::control
