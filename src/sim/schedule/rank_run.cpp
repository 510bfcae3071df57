#include "sim/schedule/rank_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <weft/error.hpp>

namespace weft::sim {

RankRun::RankRun(const Rank& rank, double time_per_nanosecond)
    : rank_(rank),
      time_per_nanosecond_(time_per_nanosecond),
      orders_(rank.orders),
      awaited_(rank.operations.size()),
      left_(rank.operations.size()) {
  std::ranges::sort(orders_, {}, [](const Rank::Order& order) { return std::pair(order.earlier, order.later); });
  for (const Rank::Order& order : orders_) ++awaited_[order.later];
  for (std::uint32_t operation = 0; operation < awaited_.size(); ++operation) {
    if (awaited_[operation] == 0) ready_.emplace_back(0, operation);
  }
}

void RankRun::advance(Time now) {
  while (!ready_.empty() || (!ending_.empty() && ending_.top().first <= now)) {
    if (!ready_.empty()) {
      const auto [time, operation] = ready_.front();
      ready_.pop_front();
      start(operation, time);
      continue;
    }
    const auto [time, operation] = ending_.top();
    ending_.pop();
    --left_;
    last_end_ = std::max(last_end_, time);
    release(operation, false, time);
  }
}

std::optional<RankRun::Time> RankRun::next_end() const {
  return ending_.empty() ? std::nullopt : std::optional(ending_.top().first);
}

void RankRun::receive(std::uint32_t source, std::uint32_t tag, Time now) {
  advance(now);
  const auto waiting = std::ranges::find_if(posted_, [&](std::uint32_t operation) {
    return matches(operation, {source, tag});
  });
  if (waiting == posted_.end()) return unexpected_.push_back({source, tag});
  end_at(*waiting, now);
  posted_.erase(waiting);
}

std::uint32_t RankRun::stuck_operation() const {
  if (!posted_.empty()) return posted_.front();
  return static_cast<std::uint32_t>(std::ranges::find_if(awaited_, [](std::uint32_t count) { return count > 0; }) -
                                    awaited_.begin());
}

bool RankRun::matches(std::uint32_t operation, Message message) const {
  const Operation& wanted = rank_.operations[operation];
  return (wanted.peer == Operation::any || wanted.peer == message.source) &&
         (wanted.tag == Operation::any || wanted.tag == message.tag);
}

void RankRun::start(std::uint32_t operation, Time now) {
  const Operation& own = rank_.operations[operation];
  release(operation, true, now);
  if (own.kind == Operation::Kind::send) return sends.push_back(operation);
  if (own.kind == Operation::Kind::compute) {
    Time& free = cpu_free_[own.cpu];
    free =
        std::max(free, now) + static_cast<Time>(std::llround(static_cast<double>(own.amount) * time_per_nanosecond_));
    return end_at(operation, free);
  }
  const auto message = std::ranges::find_if(unexpected_, [&](Message each) { return matches(operation, each); });
  if (message == unexpected_.end()) return posted_.push_back(operation);
  unexpected_.erase(message);
  end_at(operation, now);
}

void RankRun::release(std::uint32_t operation, bool has_only_started, Time now) {
  for (auto order = std::ranges::lower_bound(orders_, operation, {}, &Rank::Order::earlier);
       order != orders_.end() && order->earlier == operation; ++order) {
    if (order->needs_only_start == has_only_started && --awaited_[order->later] == 0)
      ready_.emplace_back(now, order->later);
  }
}

void require_ends(const Job& job) {
  std::vector<RankRun> runs;
  runs.reserve(job.ranks.size());
  for (const Rank& rank : job.ranks) runs.emplace_back(rank, 0);
  std::vector<std::uint32_t> awake(runs.size());
  std::iota(awake.begin(), awake.end(), 0);
  while (!awake.empty()) {
    const std::uint32_t rank = awake.back();
    awake.pop_back();
    RankRun& run = runs[rank];
    for (run.advance(0); !run.sends.empty(); run.advance(0)) {
      const Operation& send = job.ranks[rank].operations[run.sends.front()];
      run.end_at(run.sends.front(), 0);
      run.sends.pop_front();
      runs[send.peer].receive(rank, send.tag, 0);
      awake.push_back(send.peer);
    }
  }
  for (std::size_t rank = 0; rank < runs.size(); ++rank) {
    if (runs[rank].is_done()) continue;
    const std::uint32_t stuck = runs[rank].stuck_operation();
    const Operation& own = job.ranks[rank].operations[stuck];
    const auto or_any = [](std::uint32_t number) { return number == Operation::any ? "any" : std::to_string(number); };
    throw InputError(fmt::format(
        "{}: the schedule never ends: operation {} of rank {} waits for {}", job.name, stuck + 1, rank,
        runs[rank].is_receiving()
            ? fmt::format("a message from rank {} with tag {} that does not come", or_any(own.peer), or_any(own.tag))
            : "a cycle of dependencies"));
  }
}

}  // namespace weft::sim
