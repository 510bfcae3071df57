#include "verify/credit_loops.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include "verify/cycles.hpp"
#include "verify/group_hops.hpp"
#include "verify/table_hops.hpp"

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
  const TargetId target = tree.target();
  // Packets that must stay in order keep to the entries, even where those turn back and an adaptive one would not.
  follow_each_use(
      target, [&] { return TableHops<1>(fabric_, {routing_.tables.tree(target)}, {&routing_.lanes}, sl_span_, seen); });
  if (!routing_.groups.empty())
    follow_each_use(target, [&] { return GroupHops(fabric_, routing_, target, sl_span_, seen); });
}

template <class Afresh>
void LoopFinder::follow_each_use(TargetId target, Afresh afresh) {
  const bool to_host = fabric_.is_host(fabric_.owner[target]);
  auto granted = afresh();
  follow<Use::granted>(granted, target, senders_.hosts, to_host ? hosts_ : others_);
  follow<Use::granted>(granted, target, senders_.others, others_);
  include(vls_in_use_, granted.vls());
  if (!to_host || sl_span_ == 1) return;
  auto replies = afresh();
  follow<Use::replies>(replies, target, senders_.hosts, *replies_);
  auto on_sl0 = afresh();
  follow<Use::sl0>(on_sl0, target, senders_.hosts, *sl0_);
}

template <LoopFinder::Use use, class Hops>
[[gnu::flatten]] void LoopFinder::follow(Hops& hops, TargetId target, const std::vector<SenderGroup>& groups,
                                         Dependencies& graph) {
  DependencySearch search(fabric_, hops);
  const EndpointId destination = fabric_.owner[target];
  unsigned sls = 0;
  for (const SenderGroup& group : groups) {
    const EndpointId source = group.other_than(destination);
    if (source == no_id<EndpointId>) continue;
    for (unsigned left = sls_sent(use, group.first, target); left != 0; left &= left - 1) {
      sls |= left;
      if (hops.leaves(group.first, lowest_sl(left)))
        search.send(source, {lowest_sl(left)}, [&](TracedHop held, TracedHop wanted) { graph.add(held, wanted); });
    }
  }
  if (use == Use::granted) include(sls_in_use_, sls);
}

// The plainest explanation of a step is hosts on their granted SL, so that use comes first.
CreditLoops LoopFinder::find() const {
  using enum Use;
  CreditLoops loops;
  loops.all_lids = with_witnesses({granted, all_lids}, find_cycle(dependencies({.switches = true})));
  if (!loops.all_lids.empty()) loops.granted = with_witnesses({granted}, find_cycle(hosts_));
  if (sl_span_ == 1) {
    loops.replies = loops.sl0 = loops.mixed = loops.granted;
    return loops;
  }
  loops.replies = with_witnesses({granted, replies}, find_cycle(dependencies({.replies = true})));
  loops.sl0 = with_witnesses({sl0}, find_cycle(*sl0_));
  loops.mixed =
      with_witnesses({granted, sl0, replies, all_lids}, find_cycle(dependencies({loops.all_lids.empty(), true, true})));
  return loops;
}

Uses LoopFinder::safe_uses(const CreditLoops& loops) const {
  const bool switches = loops.all_lids.empty();
  if (loops.mixed.empty()) return {switches, true, true};
  return {switches, loops.replies.empty() && find_cycle(dependencies({switches, true})).empty()};
}

Dependencies LoopFinder::dependencies(Uses uses) const {
  Dependencies graph = uses.switches ? hosts_.united_with(others_) : hosts_;
  if (uses.replies && replies_) graph = graph.united_with(*replies_);
  if (uses.sl0 && sl0_) graph = graph.united_with(*sl0_);
  return graph;
}

std::optional<LoopStep> LoopFinder::any_witness(TracedHop held, TracedHop wanted) const {
  return first_witness({Use::granted, Use::replies, Use::all_lids, Use::sl0}, held, wanted);
}

std::optional<LoopStep> LoopFinder::first_witness(std::initializer_list<Use> uses, TracedHop held,
                                                  TracedHop wanted) const {
  for (Use use : uses) {
    if (const std::optional<LoopStep> step = witness(use, held, wanted)) return step;
  }
  return std::nullopt;
}

CreditLoop LoopFinder::with_witnesses(std::initializer_list<Use> uses, const std::vector<TracedHop>& cycle) const {
  CreditLoop loop;
  for (std::size_t i = 0; i < cycle.size(); ++i) {
    const std::optional<LoopStep> step = first_witness(uses, cycle[i], cycle[(i + 1) % cycle.size()]);
    if (!step) throw std::logic_error("a dependency has no route that causes it");
    loop.push_back(*step);
  }
  return loop;
}

std::optional<LoopStep> LoopFinder::witness(Use use, TracedHop held, TracedHop wanted) const {
  const auto may_take = [&](TargetId target, TracedHop hop) {
    const Channel& channel = fabric_.channels[hop.channel];
    bool found = false;
    for (unsigned sl = 0; sl < (routing_.groups.empty() ? 1 : sl_span_); ++sl)
      each_way(fabric_, routing_, channel.from, no_route, target, static_cast<Sl>(sl),
               [&](Port port) { found |= port == channel.from_port; });
    return found;
  };
  Scratch seen;
  for (TargetId target : fabric_.owner.ids()) {
    if (use != Use::all_lids && !fabric_.is_host(fabric_.owner[target])) break;
    if (!may_take(target, held) || !may_take(target, wanted)) continue;
    std::optional<LoopStep> step =
        witness_among(TableHops<1>(fabric_, {routing_.tables.tree(target)}, {&routing_.lanes}, sl_span_, seen), use,
                      target, held, wanted);
    if (!step && !routing_.groups.empty())
      step = witness_among(GroupHops(fabric_, routing_, target, sl_span_, seen), use, target, held, wanted);
    if (step) return step;
  }
  return std::nullopt;
}

// The search reports a dependency while it follows the first source that can cause it.
template <class Hops>
std::optional<LoopStep> LoopFinder::witness_among(Hops hops, Use use, TargetId target, TracedHop held,
                                                  TracedHop wanted) const {
  DependencySearch search(fabric_, hops);
  for (const std::vector<SenderGroup>* groups : {&senders_.hosts, &senders_.others}) {
    if (groups == &senders_.others && use != Use::all_lids) break;
    for (const SenderGroup& group : *groups) {
      const EndpointId source = group.other_than(fabric_.owner[target]);
      for (unsigned left = source == no_id<EndpointId> ? 0 : sls_sent(use, source, target); left != 0;
           left &= left - 1) {
        const Sl sl = lowest_sl(left);
        bool found = false;
        if (hops.leaves(source, sl))
          search.send(source, {sl}, [&](TracedHop one, TracedHop next) { found |= one == held && next == wanted; });
        if (found) return LoopStep{held.channel, held.vl, source, target, sl};
      }
    }
  }
  return std::nullopt;
}

}  // namespace weft
