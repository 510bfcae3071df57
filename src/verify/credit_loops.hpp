#pragma once

// Dally and Seitz: a routing cannot deadlock if the dependencies between its buffers form no cycle.
//
// Each way of using the routing has its own graph, and a verdict is about the union of some of them.
// Packets that never arrive count too, since they hold buffers until they are dropped.

#include "routing/dependencies.hpp"
#include "routing/route_tree.hpp"
#include "verify/senders.hpp"

namespace weft {

class LoopFinder {
 public:
  // For each (switch, SL), the VLs on which the current target's packets have left it.
  using Scratch = std::vector<std::uint16_t>;

  LoopFinder(const Fabric& fabric, const Routing& routing, const Senders& senders, unsigned vl_span);

  // Several threads may add at once, each with its own scratch space.
  void add(const RouteTree& tree, Scratch& seen);
  CreditLoops find() const;
  // As many as close no loop together.
  Uses safe_uses(const CreditLoops& loops) const;
  Dependencies dependencies(Uses uses) const;
  // For a dependency of any of those graphs.
  std::optional<LoopStep> any_witness(TracedHop held, TracedHop wanted) const;

  // Bit masks, over the granted routes.
  unsigned vls_in_use() const { return vls_in_use_; }
  unsigned sls_in_use() const { return sls_in_use_; }

 private:
  enum class Use : std::uint8_t { granted, replies, sl0, all_lids };

  unsigned sls_sent(Use use, EndpointId source, TargetId target) const;
  template <class Afresh>
  void follow_each_use(TargetId target, Afresh afresh);
  template <Use use, class Hops>
  void follow(Hops& hops, TargetId target, const std::vector<SenderGroup>& groups, Dependencies& graph);
  // `uses` are tried in order for each step.
  CreditLoop with_witnesses(std::initializer_list<Use> uses, const std::vector<TracedHop>& cycle) const;
  std::optional<LoopStep> first_witness(std::initializer_list<Use> uses, TracedHop held, TracedHop wanted) const;
  std::optional<LoopStep> witness(Use use, TracedHop held, TracedHop wanted) const;
  template <class Hops>
  std::optional<LoopStep> witness_among(Hops hops, Use use, TargetId target, TracedHop held, TracedHop wanted) const;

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
