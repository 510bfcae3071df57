#include "sim/schedule/fair_share.hpp"

#include <algorithm>

namespace weft::sim {
namespace {

// A flow keeps a rate that is this near to fair, which stops small changes from spreading over the fabric.
constexpr double tolerance = 0.01;
constexpr double rounding = 1e-6;

}  // namespace

void FairShare::start(std::uint32_t owner, double work, std::span<const Use> uses, double latency) {
  longest_latency_ = std::max(longest_latency_, latency);
  const FlowId id = flows_.take();
  Flow& flow = flows_[id];
  flow.uses.assign(uses.begin(), uses.end());
  std::tie(flow.owner, flow.left, flow.rate) = std::tuple(owner, work, 0);
  for (const auto& [link, share] : uses) {
    links_[link].members.push_back({id, share});
    links_[link].totals.carried += work * share;
  }
  open(id);
}

void FairShare::open(FlowId id) {
  if (!std::exchange(flows_[id].is_open, true)) open_.push_back(id);
}

void FairShare::advance(Flow& flow, double now) {
  const double done = flow.rate * (now - std::exchange(flow.since, now));
  flow.left -= done;
  const double unhindered = std::min(links_[flow.uses.front().link].capacity, links_[flow.uses.back().link].capacity);
  if (done == 0 || flow.rate >= (1 - tolerance) * unhindered) return;
  Link& link = links_[flow.bottleneck];
  link.totals.held += done * std::ranges::find(flow.uses, flow.bottleneck, &Use::link)->share / link.capacity;
}

void FairShare::remove(FlowId id, double now) {
  Flow& flow = flows_[id];
  advance(flow, now);
  for (const auto& [link_id, share] : flow.uses) {
    Link& link = links_[link_id];
    *std::ranges::find(link.members, id, &Member::flow) = link.members.back();
    link.members.pop_back();
    link.used = link.members.empty() ? 0 : link.used - flow.rate * share;
    link.totals.carried -= flow.left * share;
    if (!link.members.empty()) freed_.push_back(link_id);
  }
  if (std::exchange(flow.is_open, false)) std::erase(open_, id);
  flow.end = never_ends;
  flows_.give_back(id);
}

double FairShare::next_end() {
  while (!ends_.empty() && flows_[ends_.top().second].end != ends_.top().first) ends_.pop();
  return ends_.empty() ? never_ends : ends_.top().first;
}

std::optional<std::uint32_t> FairShare::take_ended(double now) {
  if (next_end() > now + rounding) return std::nullopt;
  const FlowId id = ends_.top().second;
  remove(id, now);
  return flows_[id].owner;
}

std::vector<std::pair<std::uint32_t, double>> FairShare::take_all(LinkId link, double now) {
  std::vector<std::pair<std::uint32_t, double>> taken;
  while (!links_[link].members.empty()) {
    const FlowId id = links_[link].members.front().flow;
    remove(id, now);
    taken.emplace_back(flows_[id].owner, flows_[id].left);
  }
  return taken;
}

void FairShare::settle(double now) {
  for (LinkId link : freed_) {
    for (const Member& member : links_[link].members) {
      if (flows_[member.flow].bottleneck == link) open(member.flow);
    }
  }
  freed_.clear();
  if (open_.empty()) return;
  do {
    solve();
  } while (open_the_unfair(now));
  for (LinkId link : touched_) links_[link].used = links_[link].capacity - links_[link].spare;
  for (FlowId id : open_) {
    Flow& flow = flows_[id];
    advance(flow, now);
    flow.is_open = false;
    flow.bottleneck = flow.new_bottleneck;
    if (std::exchange(flow.rate, flow.new_rate) == flow.new_rate) continue;
    flow.end = flow.left <= 0 ? now : flow.rate == 0 ? never_ends : now + flow.left / flow.rate;
    ends_.emplace(flow.end, id);
  }
  open_.clear();
}

// All open flows rise together, and each stops when one of its links is full.
void FairShare::solve() {
  ++round_;
  touched_.clear();
  for (FlowId id : open_) {
    Flow& flow = flows_[id];
    flow.has_rate = false;
    for (const auto& [link_id, share] : flow.uses) {
      Link& link = links_[link_id];
      if (std::exchange(link.round, round_) != round_) {
        std::tie(link.spare, link.weight, link.fastest, link.limits) =
            std::tuple(link.capacity - link.used, 0, 0, false);
        touched_.push_back(link_id);
      }
      link.spare += flow.rate * share;
      link.weight += share;
    }
  }
  const auto level_of = [&](LinkId id) { return std::max(0.0, links_[id].spare) / links_[id].weight; };
  // Of the links that a flow has to itself, only the slowest can matter.
  for (FlowId id : open_) {
    std::pair own(never_ends, LinkId{});
    for (const Use& use : flows_[id].uses) {
      if (links_[use.link].members.size() == 1 && level_of(use.link) < own.first) own = {level_of(use.link), use.link};
    }
    if (own.first < never_ends) levels_.push(own);
  }
  for (LinkId id : touched_) {
    if (links_[id].members.size() > 1) levels_.emplace(level_of(id), id);
  }
  while (!levels_.empty()) {
    const auto [expected, id] = levels_.top();
    levels_.pop();
    if (links_[id].weight < rounding) continue;
    level_of(id) > expected*(1 + rounding) ? levels_.emplace(level_of(id), id) : fill_to(id, level_of(id));
  }
}

void FairShare::fill_to(LinkId id, double level) {
  links_[id].limits = true;
  for (const Member& member : links_[id].members) {
    Flow& flow = flows_[member.flow];
    if (!flow.is_open || std::exchange(flow.has_rate, true)) continue;
    std::tie(flow.new_rate, flow.new_bottleneck) = std::pair(level, id);
    for (const auto& [link_id, share] : flow.uses) {
      Link& link = links_[link_id];
      link.spare -= level * share;
      link.weight -= share;
      link.fastest = level;
    }
  }
}

bool FairShare::open_the_unfair(double now) {
  const std::size_t before = open_.size();
  for (LinkId id : touched_) {
    const Link& link = links_[id];
    for (const auto& [member, share] : link.members) {
      const Flow& flow = flows_[member];
      if (flow.is_open) continue;
      const bool takes_too_much =
          link.limits && flow.rate > (1 + tolerance) * link.fastest && flow.end > now + longest_latency_;
      const bool could_rise = flow.bottleneck == id && (link.spare > tolerance * flow.rate * share ||
                                                        link.fastest > (1 + tolerance) * flow.rate);
      if (takes_too_much || could_rise) open(member);
    }
  }
  return open_.size() > before;
}

}  // namespace weft::sim
