#include "check/credit_loops.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace weft {
namespace {

Sl lowest_sl(unsigned mask) { return static_cast<Sl>(std::countr_zero(mask)); }

void include(std::atomic<unsigned>& mask, unsigned bits) {
  if ((bits & ~mask.load(std::memory_order_relaxed)) != 0) mask |= bits;
}

}  // namespace

LoopFinder::LoopFinder(const Fabric& fabric, const Routing& routing, const Senders& senders, unsigned vl_span)
    : fabric_(fabric),
      routing_(routing),
      senders_(senders),
      sl_span_(routing.sls.highest() + 1U),
      hosts_(fabric, vl_span),
      others_(hosts_) {
  if (sl_span_ > 1) replies_ = sl0_ = hosts_;
}

// As a bit mask. For replies it holds only the SLs beyond the granted one.
unsigned LoopFinder::sls_sent(Use use, EndpointId source, TargetId target) const {
  if (use == Use::sl0) return 1;
  const unsigned granted = 1U << routing_.sls.sl(source, target);
  if (use != Use::replies) return granted;
  unsigned asked = 0;
  for (TargetId own : fabric_.endpoints[source].targets) asked |= 1U << routing_.sls.sl(fabric_.owner[target], own);
  return asked & ~granted;
}

void LoopFinder::add(const RouteTree& tree, Scratch& seen) {
  const bool to_host = fabric_.is_host(fabric_.owner[tree.target()]);
  const auto forget = [&] { seen.assign(fabric_.switches.size() * sl_span_, 0); };
  forget();
  follow_all<Use::granted>(tree, senders_.hosts, to_host ? hosts_ : others_, seen);
  follow_all<Use::granted>(tree, senders_.others, others_, seen);
  if (!to_host || sl_span_ == 1) return;
  forget();
  follow_all<Use::replies>(tree, senders_.hosts, *replies_, seen);
  forget();
  follow_all<Use::sl0>(tree, senders_.hosts, *sl0_, seen);
}

template <LoopFinder::Use use>
void LoopFinder::follow_all(const RouteTree& tree, const std::vector<SenderGroup>& groups, Dependencies& graph,
                            Scratch& seen) {
  const EndpointId destination = fabric_.owner[tree.target()];
  unsigned vls = 0;
  unsigned sls = 0;
  for (const SenderGroup& group : groups) {
    if (group.other_than(destination) == no_id<EndpointId>) continue;
    for (unsigned left = sls_sent(use, group.first, tree.target()); left != 0; left &= left - 1) {
      sls |= left;
      vls |= follow(tree, group, lowest_sl(left), graph, seen);
    }
  }
  if (use != Use::granted) return;
  include(vls_in_use_, vls);
  include(sls_in_use_, sls);
}

// Returns the VLs that it met, as a bit mask.
inline unsigned LoopFinder::follow(const RouteTree& tree, const SenderGroup& group, Sl sl, Dependencies& graph,
                                   Scratch& seen) const {
  const LaneMaps& lanes = routing_.lanes;
  const std::span<const Port> ports = routing_.tables.tree(tree.target());
  SwitchId at = group.at;
  if (tree[at].channel == no_id<ChannelId> || lanes.at_source(group.first)[sl] == drop_vl) return 0;
  unsigned vls = 0;
  for (Vl vl = lanes.at_turn(at, group.in_port, ports[raw(at)])[sl]; vl != drop_vl;) {
    std::uint16_t& left_on = seen[raw(at) * sl_span_ + sl];
    if ((left_on >> vl & 1) != 0) break;
    left_on |= static_cast<std::uint16_t>(1U << vl);
    vls |= 1U << vl;
    const TracedHop held{tree[at].channel, vl};
    at = tree[at].to;
    if (tree[at].channel == no_id<ChannelId>) break;
    vl = lanes.at_turn(at, fabric_.channels[held.channel].to_port, ports[raw(at)])[sl];
    if (vl != drop_vl) graph.add(held, {tree[at].channel, vl});
  }
  return vls;
}

CreditLoops LoopFinder::find() const {
  CreditLoops loops;
  loops.all_lids = with_witnesses(Use::all_lids, hosts_.united_with(others_).find_cycle());
  if (!loops.all_lids.empty()) loops.granted = with_witnesses(Use::granted, hosts_.find_cycle());
  if (sl_span_ == 1) {
    loops.replies = loops.sl0 = loops.granted;
  } else {
    loops.replies = with_witnesses(Use::replies, hosts_.united_with(*replies_).find_cycle());
    loops.sl0 = with_witnesses(Use::sl0, sl0_->find_cycle());
  }
  return loops;
}

Dependencies LoopFinder::safe_part(const CreditLoops& loops) const {
  Dependencies graph = loops.all_lids.empty() ? hosts_.united_with(others_) : hosts_;
  if (!replies_ || !loops.replies.empty()) return graph;
  Dependencies with_replies = graph.united_with(*replies_);
  return with_replies.find_cycle().empty() ? with_replies : graph;
}

std::optional<LoopStep> LoopFinder::any_witness(TracedHop held, TracedHop wanted) const {
  for (Use use : {Use::granted, Use::replies, Use::all_lids}) {
    if (const std::optional<LoopStep> step = witness(use, held, wanted)) return step;
  }
  return std::nullopt;
}

CreditLoop LoopFinder::with_witnesses(Use use, const std::vector<TracedHop>& cycle) const {
  CreditLoop loop;
  for (std::size_t i = 0; i < cycle.size(); ++i) {
    const TracedHop wanted = cycle[(i + 1) % cycle.size()];
    // The plainest explanation is hosts on their granted SL.
    std::optional<LoopStep> step = use == Use::sl0 ? std::nullopt : witness(Use::granted, cycle[i], wanted);
    if (!step) step = witness(use, cycle[i], wanted);
    if (!step) throw std::logic_error("a dependency has no route that causes it");
    loop.push_back(*step);
  }
  return loop;
}

std::optional<LoopStep> LoopFinder::witness(Use use, TracedHop held, TracedHop wanted) const {
  const auto takes = [&](TargetId target, TracedHop hop) {
    return next_channel(fabric_, routing_.tables, fabric_.channels[hop.channel].from, target) == hop.channel;
  };
  std::vector<SenderGroup> groups = senders_.hosts;
  if (use == Use::all_lids) groups.insert(groups.end(), senders_.others.begin(), senders_.others.end());
  for (TargetId target : fabric_.owner.ids()) {
    if (use != Use::all_lids && !fabric_.is_host(fabric_.owner[target])) break;
    if (!takes(target, held) || !takes(target, wanted)) continue;
    for (const SenderGroup& group : groups) {
      const EndpointId source = group.other_than(fabric_.owner[target]);
      if (source == no_id<EndpointId>) continue;
      for (unsigned left = sls_sent(use, source, target); left != 0; left &= left - 1) {
        const std::vector<TracedHop> hops = trace(fabric_, routing_, source, target, lowest_sl(left)).hops;
        const auto is_step = [&](TracedHop a, TracedHop b) { return a == held && b == wanted; };
        if (std::adjacent_find(hops.begin(), hops.end(), is_step) == hops.end()) continue;
        return LoopStep{held.channel, held.vl, source, target, lowest_sl(left)};
      }
    }
  }
  return std::nullopt;
}

}  // namespace weft
