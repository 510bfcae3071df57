#pragma once

// The proofs: whether a routing delivers every packet, and whether it is free of credit loops.

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <weft/fabric.hpp>
#include <weft/routing.hpp>

namespace weft {

struct TracedHop {
  ChannelId channel;
  Vl vl;

  bool operator==(const TracedHop&) const = default;
};

// Packets from `source` to `target` hold this step's buffer while they wait for the next step's.
struct LoopStep {
  ChannelId channel{};
  Vl vl = 0;
  EndpointId source{};
  TargetId target{};
  Sl sl = 0;
  Lid mlid = 0;  // if not 0, it is this multicast group's packets that do, and there is no source or target
};

// Empty when there is none.
using CreditLoop = std::vector<LoopStep>;

// One cycle for each way of using the routing.
struct CreditLoops {
  CreditLoop granted;    // hosts send on the SL of their path record
  CreditLoop replies;    // and may also answer on the initiator's SL
  CreditLoop sl0;        // hosts send everything on SL 0
  CreditLoop all_lids;   // switches and aggregation nodes send and receive too, on their granted SL
  CreditLoop multicast;  // the multicast trees join whichever of those have no loop
  CreditLoop mixed{};    // each packet takes any of the first three SLs; switches join in unless `all_lids` has a loop
};

// Traffic beyond that of hosts on their granted SL.
struct Uses {
  bool switches = false;  // and aggregation nodes and routers
  bool replies = false;
  bool sl0 = false;
  bool multicast = false;

  bool operator==(const Uses&) const = default;
};
inline constexpr Uses every_use{true, true, true, true};

enum class Loss : std::uint8_t { no_entry, dead_port, wrong_endpoint, forwarding_loop, dropped_sl, no_way_on };

struct LostRoute {
  Loss cause{};
  EndpointId source{};
  TargetId target{};
  std::vector<SwitchId> path;  // the last switch is where it is lost
  Port port = 0;               // that switch's entry
};

enum class MulticastVerdict : std::uint8_t { unchecked, safe, loop };

// Pairs are ordered, and a pair is lost if any LID of its destination is.
struct Reachability {
  std::uint64_t host_pairs = 0;
  std::uint64_t disconnected_pairs = 0;     // no cables join the two hosts
  std::uint64_t lost_pairs = 0;             // cables join them, but the tables do not
  std::uint64_t forwarding_loop_pairs = 0;  // lost pairs whose packets circle
  std::uint64_t lost_other_pairs = 0;       // lost, with a switch or aggregation node at either end
  std::vector<LostRoute> examples;          // one for each cause

  std::uint64_t unreachable_pairs() const { return disconnected_pairs + lost_pairs; }
};

struct CheckOptions;
struct Verdict;

// Which proofs have run to their end. Only `check` can say that any has.
class Finished {
 public:
  Finished() = default;
  bool routing() const { return routing_; }
  bool transition() const { return transition_; }

 private:
  friend Verdict check(const Fabric& fabric, const Routing& routing, const CheckOptions& options);
  explicit Finished(bool with_transition) : routing_(true), transition_(with_transition) {}

  bool routing_ = false;
  bool transition_ = false;
};

enum class Standing : std::uint8_t { unchecked, proven, assumed, refuted };

// It fails closed: until `check` has finished, every question below is answered with no.
struct Verdict {
  Reachability reach;
  CreditLoops loops;
  MulticastVerdict multicast = MulticastVerdict::unchecked;
  // A cycle that some mix of the earlier routing's entries and this one's could close. Empty if none can, or if none
  // was given.
  std::vector<TracedHop> transition_loop;
  unsigned vls = 1;  // in use between switches
  Vl highest_vl = 0;
  unsigned sls = 1;
  Knowledge knowledge{};             // the doubts that the result depends on
  Knowledge transition_knowledge{};  // those that `transition_loop` depends on
  Finished finished{};

  std::vector<std::string> assumptions() const { return knowledge.texts(Certainty::assumed); }
  std::vector<std::string> unknowns() const { return knowledge.texts(Certainty::unknown); }
  bool deadlock_free() const { return finished.routing() && loops.granted.empty(); }
  bool reply_safe() const { return finished.routing() && loops.replies.empty(); }
  bool sl0_safe() const { return finished.routing() && loops.sl0.empty(); }
  bool mixed_sl_safe() const { return finished.routing() && loops.mixed.empty(); }
  bool deadlock_free_all_lids() const { return finished.routing() && loops.all_lids.empty(); }
  bool transition_safe() const { return finished.transition() && transition_loop.empty(); }
  // With no loop and no loss, perhaps on an assumption.
  bool passes() const { return standing() == Standing::proven || standing() == Standing::assumed; }
  // What Weft asks of its own engines before it writes or installs anything.
  bool fit_to_install() const { return has_no_fault() && deadlock_free_all_lids() && reach.lost_other_pairs == 0; }
  Standing standing() const;

 private:
  bool has_no_fault() const { return deadlock_free() && reach.lost_pairs == 0 && multicast != MulticastVerdict::loop; }
};

// Judges a routing from its finished tables alone. Nothing in this folder is shared with an engine.

struct CheckOptions {
  const Routing* before = nullptr;  // what the switches hold until they get this routing, in the ids of this fabric
  bool takes_shortcuts = true;      // else it follows every route, which is what the shortcuts are tested against
};

Verdict check(const Fabric& fabric, const Routing& routing, const CheckOptions& options = {});

struct Stage;
struct Update;

// A routing with its fabric, which nothing can change any more. Saving a routing as Weft's own takes one, and so does
// installing it. A `Proven<Routing>` has no loop and loses no pair. A `Proven<Stage>` adds no loop on the way from the
// one before it.
template <class Claim>
class Proven {
 public:
  // What may be kept for good may also be passed through.
  template <std::same_as<Routing> Whole>
  requires std::same_as<Claim, Stage> Proven(const Proven<Whole>& whole)
      : fabric_(whole.fabric_), routing_(whole.routing_) {}

  const Fabric& fabric() const { return *fabric_; }
  const Routing& routing() const { return *routing_; }

 private:
  friend Proven<Stage>;
  friend Proven<Routing> prove(Fabric fabric, Routing routing);
  friend Update prove_update(const Fabric& fabric, const Routing& held, std::vector<Stage> stages);
  Proven(std::shared_ptr<const Fabric> fabric, Routing routing)
      : fabric_(std::move(fabric)), routing_(std::make_shared<const Routing>(std::move(routing))) {}

  std::shared_ptr<const Fabric> fabric_;
  std::shared_ptr<const Routing> routing_;
};

// Throws Unproven unless the routing is `fit_to_install`. An imported one only has to pass.
Proven<Routing> prove(Fabric fabric, Routing routing);

// Whether the forwarding tables stay free of credit loops when every packet shares one VL, between all LIDs.
bool safe_on_one_lane(const Fabric& fabric, const ForwardingTables& tables);

// Whether they stay so whichever trees carry multicast. Only cabling without rings is ever proven that way.
bool safe_with_any_multicast_tree(const Fabric& fabric, const ForwardingTables& tables);

struct Trace {
  std::vector<TracedHop> hops;
  std::optional<Loss> loss;
};

// Follows one packet hop by hop. A forwarding loop is followed far enough to show every dependency on it.
Trace trace(const Fabric& fabric, const Routing& routing, EndpointId source, TargetId target, Sl sl);

}  // namespace weft
