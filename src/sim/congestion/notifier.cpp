#include "sim/congestion/notifier.hpp"

#include <algorithm>
#include <utility>

namespace weft::sim {

void Notifier::answer(EndpointId source) {
  constexpr std::size_t most_waiting = 64;
  if (answers_.size() < most_waiting) answers_.push_back(source);
}

void Notifier::warn_all_if_widespread(EndpointId self, EndpointId source, std::uint32_t hosts, Tick now,
                                      Tick packet_time) {
  constexpr std::uint32_t run_length = 32;
  if (now - std::exchange(last_marked_, now) > 4 * packet_time) run_.clear();
  run_.push_back(source);
  if (run_.size() < run_length) return;
  // Two of n equal senders' packets have the same source once in n.
  std::uint32_t same_source = 0;
  for (auto one = run_.begin(); one != run_.end(); ++one)
    same_source += static_cast<std::uint32_t>(std::count(run_.begin(), one, *one));
  run_.clear();
  const std::uint32_t senders =
      same_source <= 1 ? hosts : std::min(hosts, run_length * (run_length - 1) / 2 / (same_source - 1));
  if (senders < run_length || (now < quiet_until_ && senders < 2 * senders_)) return;
  self_ = raw(self);
  hosts_ = hosts;
  left_to_warn_ = hosts - 1;
  senders_ = senders;
  quiet_until_ = now + static_cast<Tick>(std::min(1e9, 1.0 * senders * packet_time));
}

std::optional<Notifier::Notification> Notifier::next() const {
  if (left_to_warn_ > 0) return Notification{EndpointId{(self_ + left_to_warn_) % hosts_}, senders_};
  if (!answers_.empty()) return Notification{answers_.front(), 0};
  return std::nullopt;
}

void Notifier::pop() {
  if (left_to_warn_ > 0) {
    --left_to_warn_;
  } else {
    answers_.erase(answers_.begin());
  }
}

}  // namespace weft::sim
