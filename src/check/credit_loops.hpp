#pragma once

// Dally and Seitz: a routing cannot deadlock if the dependencies between its buffers form no cycle.
//
// For one target, all that a packet does next follows from its switch, SL and VL. So each sender's route is followed
// only until it meets a state already seen, and a target costs about one step per switch, not one route per sender.
// Packets that never arrive count too, since they hold buffers until they are dropped.

#include <atomic>
#include <optional>

#include "check/dependencies.hpp"
#include "check/route_tree.hpp"
#include "check/senders.hpp"
#include "check/verdict.hpp"

namespace weft {

class LoopFinder {
 public:
  // For each (switch, SL), the VLs on which the current target's packets have left it.
  using Scratch = std::vector<std::uint16_t>;

  LoopFinder(const Fabric& fabric, const Routing& routing, const Senders& senders, unsigned vl_span);

  // Several threads may add at once, each with its own scratch space.
  void add(const RouteTree& tree, Scratch& seen);
  CreditLoops find() const;
  // The hosts' dependencies, with those of switches and of replies as far as they close no loop.
  Dependencies safe_part(const CreditLoops& loops) const;
  // For a dependency of that graph.
  std::optional<LoopStep> any_witness(TracedHop held, TracedHop wanted) const;

  // Bit masks, over the granted routes.
  unsigned vls_in_use() const { return vls_in_use_; }
  unsigned sls_in_use() const { return sls_in_use_; }

 private:
  enum class Use : std::uint8_t { granted, replies, sl0, all_lids };

  unsigned sls_sent(Use use, EndpointId source, TargetId target) const;
  template <Use use>
  void follow_all(const RouteTree& tree, const std::vector<SenderGroup>& groups, Dependencies& graph, Scratch& seen);
  unsigned follow(const RouteTree& tree, const SenderGroup& group, Sl sl, Dependencies& graph, Scratch& seen) const;
  CreditLoop with_witnesses(Use use, const std::vector<TracedHop>& cycle) const;
  std::optional<LoopStep> witness(Use use, TracedHop held, TracedHop wanted) const;

  const Fabric& fabric_;
  const Routing& routing_;
  const Senders& senders_;
  unsigned sl_span_;
  Dependencies hosts_;
  Dependencies others_;  // what switches and aggregation nodes add to `hosts_`
  // With one SL these would equal `hosts_`.
  std::optional<Dependencies> replies_;  // what replies add to `hosts_`
  std::optional<Dependencies> sl0_;
  std::atomic<unsigned> vls_in_use_ = 0;
  std::atomic<unsigned> sls_in_use_ = 0;
};

}  // namespace weft
