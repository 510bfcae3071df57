#include "engines/turns/growing_graph.hpp"

#include <algorithm>

namespace weft {

GrowingGraph::GrowingGraph(const Fabric& fabric, Dependencies start, unsigned vl_span)
    : graph_(std::move(start)), refused_(fabric, vl_span), place_(graph_.buffer_count()), last_search_(place_.size()) {
  std::vector<std::uint32_t> waiters(place_.size());
  for (std::uint32_t held = 0; held < place_.size(); ++held)
    graph_.each_wanted(held, [&](std::uint32_t wanted) { ++waiters[wanted]; });
  for (std::uint32_t buffer = 0; buffer < place_.size(); ++buffer) {
    if (waiters[buffer] == 0) order_.push_back(buffer);
  }
  for (std::uint32_t i = 0; i < order_.size(); ++i) {
    place_[order_[i]] = i;
    graph_.each_wanted(order_[i], [&](std::uint32_t wanted) {
      if (--waiters[wanted] == 0) order_.push_back(wanted);
    });
  }
  if (order_.size() == place_.size()) return;
  order_.clear();
  std::fill(place_.begin(), place_.end(), 0);
}

bool GrowingGraph::reaches(std::uint32_t from, std::uint32_t to) {
  last_search_[from] = ++searches_;
  for (pending_.assign(1, from); !pending_.empty() && last_search_[to] != searches_;) {
    const std::uint32_t held = pending_.back();
    pending_.pop_back();
    graph_.each_wanted(held, [&](std::uint32_t wanted) {
      if (place_[wanted] <= place_[to] && std::exchange(last_search_[wanted], searches_) != searches_)
        pending_.push_back(wanted);
    });
  }
  return last_search_[to] == searches_;
}

bool GrowingGraph::try_new(TracedHop held, TracedHop wanted) {
  const std::uint32_t first = place_[graph_.number_of(wanted)];
  const std::uint32_t last = place_[graph_.number_of(held)];
  if (first <= last) {
    if (refused_.has(held, wanted)) return false;
    if (reaches(graph_.number_of(wanted), graph_.number_of(held))) {
      // Otherwise the cycle may pass through something that is taken back.
      if (unsettled_.empty()) refused_.add_alone(held, wanted);
      return false;
    }
    if (is_acyclic()) {
      std::stable_partition(order_.begin() + first, order_.begin() + last + 1,
                            [&](std::uint32_t buffer) { return last_search_[buffer] != searches_; });
      for (std::uint32_t i = first; i <= last; ++i) place_[order_[i]] = i;
    }
  }
  graph_.add_alone(held, wanted);
  unsettled_.emplace_back(held, wanted);
  return true;
}

bool GrowingGraph::try_add_all(const Dependencies& more) {
  bool fits = true;
  for (std::uint32_t held = 0; fits && held < more.buffer_count(); ++held)
    more.each_wanted(
        held, [&](std::uint32_t wanted) { fits = fits && settle(try_add(more.buffer(held), more.buffer(wanted))); });
  return fits;
}

bool GrowingGraph::settle(bool keep) {
  for (const auto& [held, wanted] : std::span(unsettled_).first(keep ? 0 : unsettled_.size()))
    graph_.remove(held, wanted);
  unsettled_.clear();
  return keep;
}

}  // namespace weft
