#pragma once

// From one routing to the next by stages, so that no mix of two consecutive ones can loop or lose a packet.

#include <span>

#include <weft/verify.hpp>

namespace weft {

struct Stage {
  Routing routing;
  // What the step into it is to be proven for. It leaves out only traffic that can loop already, or will in the end.
  Uses covers = every_use;
};

// About all that switches can hold between one stage and the next.
struct StepVerdict {
  Uses covers;
  std::vector<TracedHop> loop{};  // a cycle that they can close
  bool adds_loop = true;          // one that the earlier stage does not have
  std::uint64_t circling_lids = 0;
  std::uint64_t waiting_pairs = 0;  // of hosts, which the last stage delivers and this one does not
};

// Pairs of hosts with one destination.
struct DroppedPairs {
  EndpointId destination;
  std::vector<EndpointId> sources;
};

// It fails closed: until `check_update` has finished, every question is answered with no.
class UpdateVerdict {
 public:
  const std::vector<StepVerdict>& steps() const { return steps_; }
  // Those that the old and the new routing both deliver, and some mix on the way does not.
  const std::vector<DroppedPairs>& dropped() const { return dropped_; }
  std::uint64_t dropped_pairs() const;

  // No step adds a credit loop or a forwarding loop.
  bool proven() const;
  // What that rests on.
  const Knowledge& knowledge() const { return knowledge_; }
  bool hitless() const { return proven() && dropped_.empty(); }
  // The first stage, counted from 1, that is free of the old routing's credit loop between hosts; 0 if it had none.
  std::size_t old_loop_ends() const;

 private:
  friend UpdateVerdict check_update(const Fabric& fabric, const Routing& held, std::span<const Stage> stages);

  std::vector<StepVerdict> steps_;
  std::vector<DroppedPairs> dropped_;
  Knowledge knowledge_;
};

// `held` is what the switches hold, in the ids of this fabric.
UpdateVerdict check_update(const Fabric& fabric, const Routing& held, std::span<const Stage> stages);

struct Update {
  std::vector<Proven<Stage>> stages;  // the last is the goal
  UpdateVerdict verdict;
};

// What a plan does to the traffic while it runs.
struct PlanCost {
  // As OpenSM ships, a packet can live for this many seconds.
  static constexpr double usual_pause = 1.073741824;

  struct OfStage {
    std::uint64_t max_load;
    bool cuts_multicast;
    bool cuts_management;  // some route to or from a switch, which the last stage has, is missing
  };
  std::vector<OfStage> stages{};
  double pause = usual_pause;

  double seconds() const { return pause * static_cast<double>(std::max<std::size_t>(stages.size(), 1) - 1); }
  // In how many stages this is so.
  std::size_t count(bool OfStage::*harm) const {
    return static_cast<std::size_t>(std::ranges::count(stages, true, harm));
  }
  double seconds_of(bool OfStage::*harm) const { return pause * static_cast<double>(count(harm)); }
  std::uint64_t max_load() const {
    return stages.empty() ? 0 : std::ranges::max(stages, {}, &OfStage::max_load).max_load;
  }
};

PlanCost cost_of(std::span<const Proven<Stage>> stages, double pause = PlanCost::usual_pause);

// As `check_update`. Throws Refusal unless its verdict is `proven`.
Update prove_update(const Fabric& fabric, const Routing& held, std::vector<Stage> stages);

// `inactive` channels come up only after the first stage, which so moves no working route onto them.
// Throws Refusal if the goal has a credit loop between hosts, or the plan fails its check.
Update plan_update(const Fabric& fabric, const Routing& held, const Routing& goal,
                   const std::vector<ChannelId>& inactive = {});

}  // namespace weft
