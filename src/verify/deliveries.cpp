#include "verify/deliveries.hpp"

#include <algorithm>

#include <weft/analysis.hpp>

namespace weft {
namespace {

LostRoute explain(const Fabric& fabric, const Routing& routing, EndpointId source, TargetId target) {
  const Trace traced = trace(fabric, routing, source, target, routing.sls.sl(source, target));
  if (!traced.loss) {
    DeadEnds dead_ends(fabric, routing);
    dead_ends.read(target);
    return dead_ends.lost_route(source).value();
  }
  LostRoute lost{*traced.loss, source, target, {fabric.endpoints[source].at}};
  for (const TracedHop& hop : traced.hops) {
    const SwitchId to = fabric.channels[hop.channel].to;
    const bool again = std::find(lost.path.begin(), lost.path.end(), to) != lost.path.end();
    lost.path.push_back(to);
    if (again) break;
  }
  lost.port = routing.tables.port(lost.path.back(), target);
  return lost;
}

template <class T>
void keep_least(std::optional<T>& kept, const T& candidate) {
  if (!kept || candidate < *kept) kept = candidate;
}

}  // namespace

Deliveries::Deliveries(const Fabric& fabric, const Routing& routing, const Senders& senders)
    : fabric_(fabric),
      routing_(routing),
      senders_(senders),
      tables_drop_(routing.lanes.drops_any(routing.sls.highest())),
      dead_ends_(routing.groups.empty() ? nullptr : std::make_shared<DeadEnds>(fabric, routing)),
      counted_(senders.hosts.size() + senders.others.size(), {no_id<EndpointId>, no_id<EndpointId>}) {}

void Deliveries::add(const RouteTree& tree) {
  if (dead_ends_) dead_ends_->read(tree.target());
  if (tables_drop_ || dead_ends_ || tree.arriving().size() < fabric_.switches.size()) count_losses(tree);
}

std::uint32_t Deliveries::members_sending_to(const SenderGroup& group, EndpointId destination) const {
  return group.size - (senders_.leader[destination] == group.first ? 1 : 0);
}

bool Deliveries::arrives(const RouteTree& tree, const SenderGroup& group) const {
  if (tree[group.at].fate != RouteTree::Fate::arrives) return false;
  if (!tables_drop_ && !dead_ends_) return true;
  const EndpointId source = group.other_than(fabric_.owner[tree.target()]);
  if (source == no_id<EndpointId>) return true;
  if (dead_ends_ && dead_ends_->can_lose(source)) return false;
  return !tables_drop_ || !trace(fabric_, routing_, source, tree.target(), routing_.sls.sl(source, tree.target())).loss;
}

void Deliveries::count_losses(const RouteTree& tree) {
  const EndpointId destination = fabric_.owner[tree.target()];
  const std::uint32_t piece = fabric_.switches[fabric_.endpoints[destination].at].piece;
  auto counted = counted_.begin();
  for (const std::vector<SenderGroup>* groups : {&senders_.hosts, &senders_.others}) {
    const bool between_hosts = groups == &senders_.hosts && fabric_.is_host(destination);
    for (const SenderGroup& group : *groups) {
      auto& [as_lost, as_circling] = *counted++;
      const std::uint32_t members = members_sending_to(group, destination);
      if (members == 0 || fabric_.switches[group.at].piece != piece || arrives(tree, group)) continue;
      note_example(tree, group.other_than(destination));
      if (std::exchange(as_lost, destination) != destination) {
        (between_hosts ? counts_.lost_pairs : counts_.lost_other_pairs) += members;
      }
      if (between_hosts && tree[group.at].fate == RouteTree::Fate::circles &&
          std::exchange(as_circling, destination) != destination) {
        counts_.forwarding_loop_pairs += members;
      }
    }
  }
}

void Deliveries::note_example(const RouteTree& tree, EndpointId source) {
  const TargetId target = tree.target();
  const Example example{!fabric_.is_host(source) || !fabric_.is_host(fabric_.owner[target]), target, source};
  // Tracing a forwarding loop takes a step per switch, and its cause is known without that.
  const bool circles = !tables_drop_ && tree[fabric_.endpoints[source].at].fate == RouteTree::Fate::circles;
  const std::optional<Loss> by_entries =
      circles ? Loss::forwarding_loop : trace(fabric_, routing_, source, target, routing_.sls.sl(source, target)).loss;
  const Loss cause = by_entries ? *by_entries : dead_ends_->lost_route(source).value().cause;
  keep_least(examples_.at(static_cast<std::size_t>(cause)), example);
}

void Deliveries::merge(const Deliveries& other) {
  counts_.lost_pairs += other.counts_.lost_pairs;
  counts_.lost_other_pairs += other.counts_.lost_other_pairs;
  counts_.forwarding_loop_pairs += other.counts_.forwarding_loop_pairs;
  for (std::size_t cause = 0; cause < examples_.size(); ++cause) {
    if (other.examples_.at(cause)) keep_least(examples_.at(cause), *other.examples_.at(cause));
  }
}

Reachability pairs_of(const Fabric& fabric) {
  Reachability result;
  const auto pairs = [](std::uint64_t hosts) { return hosts * hosts - hosts; };
  result.host_pairs = result.disconnected_pairs = pairs(fabric.host_count);
  for (std::uint64_t hosts : hosts_per_piece(fabric)) result.disconnected_pairs -= pairs(hosts);
  // No packet goes from one plane to another.
  if (fabric.plane_count > 1) result.host_pairs -= std::exchange(result.disconnected_pairs, 0);
  return result;
}

Reachability Deliveries::reachability() const {
  Reachability result = pairs_of(fabric_);
  result.lost_pairs = counts_.lost_pairs;
  result.forwarding_loop_pairs = counts_.forwarding_loop_pairs;
  result.lost_other_pairs = counts_.lost_other_pairs;
  for (const std::optional<Example>& example : examples_) {
    if (example) result.examples.push_back(explain(fabric_, routing_, example->source, example->target));
  }
  return result;
}

}  // namespace weft
