#pragma once

// One rank as it works through its operations. It knows nothing of the network: its caller carries the messages.

#include <deque>
#include <map>
#include <queue>

#include "sim/schedule/schedule.hpp"

namespace weft::sim {

class RankRun {
 public:
  using Time = std::uint64_t;

  RankRun(const Rank& rank, double time_per_nanosecond);

  // Starts and ends all that can by then.
  void advance(Time now);
  // When a computation or a send next ends.
  std::optional<Time> next_end() const;
  // Matches a message with the oldest receive that waits for it, or keeps it for a later one.
  void receive(std::uint32_t source, std::uint32_t tag, Time now);
  void end_at(std::uint32_t operation, Time time) { ending_.emplace(time, operation); }

  bool is_done() const { return left_ == 0; }
  Time last_end() const { return last_end_; }
  // One that has not ended, and if possible one that has started.
  std::uint32_t stuck_operation() const;
  bool is_receiving() const { return !posted_.empty(); }

  std::deque<std::uint32_t> sends;  // started, in that order

 private:
  struct Message {
    std::uint32_t source;
    std::uint32_t tag;
  };
  bool matches(std::uint32_t operation, Message message) const;
  void start(std::uint32_t operation, Time now);
  void release(std::uint32_t operation, bool has_only_started, Time now);

  const Rank& rank_;
  double time_per_nanosecond_;
  std::vector<Rank::Order> orders_;  // by the earlier operation
  std::vector<std::uint32_t> awaited_;
  std::deque<std::pair<Time, std::uint32_t>> ready_;
  std::priority_queue<std::pair<Time, std::uint32_t>, std::vector<std::pair<Time, std::uint32_t>>, std::greater<>>
      ending_;
  std::deque<std::uint32_t> posted_;
  std::deque<Message> unexpected_;
  std::map<std::uint8_t, Time> cpu_free_;
  std::size_t left_;
  Time last_end_ = 0;
};

}  // namespace weft::sim
