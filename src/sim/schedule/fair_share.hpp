#pragma once

// Flows that share links max-min fairly.
//
// Rates are max-min fair if each flow has a bottleneck: a full link on which no flow is faster. So a change is solved
// for the flows that it touches, with all others held at their rates. Any of those that then has no bottleneck, or
// keeps another flow from having one, joins in, and the larger set is solved again.
//
// A flow holds all its links at once, while its packets reach each a little later. So two flows that follow each other
// closely can seem to meet, and in a schedule that runs in step such a delay would grow from step to step. Therefore a
// flow that is within a path's latency of its end does not make room for others.

#include <limits>
#include <optional>
#include <queue>
#include <span>

#include "sim/core/pool.hpp"

namespace weft::sim {

enum class LinkId : std::uint32_t {};
enum class FlowId : std::uint32_t {};

// Times are in cycles, and work is in flits.
class FairShare {
 public:
  struct Use {
    LinkId link;
    float share = 1;  // of the flow
  };
  struct Totals {
    double carried = 0;
    double held = 0;  // the time for which it served flows that it held below the rate of their own two ends
  };
  static constexpr double never_ends = std::numeric_limits<double>::infinity();

  LinkId add_link(double capacity) { return links_.add({capacity}); }
  const Totals& totals(LinkId link) const { return links_[link].totals; }

  // Its first and last links are its own ends. It moves only after the next `settle`.
  void start(std::uint32_t owner, double work, std::span<const Use> uses, double latency = 0);
  // Gives flows their rates from now on.
  void settle(double now);
  double next_end();
  // Removes a flow that has ended by now, and returns its owner.
  std::optional<std::uint32_t> take_ended(double now);
  // Removes all that cross this link, and returns their owners with the work that is left.
  std::vector<std::pair<std::uint32_t, double>> take_all(LinkId link, double now);

 private:
  struct Member {
    FlowId flow;
    float share;
  };
  struct Link {
    double capacity;
    double used = 0;
    std::vector<Member> members{};
    Totals totals{};
    // While it is solved.
    std::uint64_t round = 0;
    double spare = 0;
    double weight = 0;   // of the flows that have no rate yet
    double fastest = 0;  // of those that have
    bool limits = false;
  };
  struct Flow {
    std::vector<Use> uses;
    std::uint32_t owner = 0;
    LinkId bottleneck{};
    double left = 0;
    double since = 0;
    double rate = 0;
    double end = never_ends;
    bool is_open = false;  // its rate is being decided
    // While it is.
    bool has_rate = false;
    LinkId new_bottleneck{};
    double new_rate = 0;
  };
  template <class Id>
  using Earliest = std::priority_queue<std::pair<double, Id>, std::vector<std::pair<double, Id>>, std::greater<>>;

  void open(FlowId id);
  void advance(Flow& flow, double now);
  void remove(FlowId id, double now);
  void solve();
  void fill_to(LinkId id, double level);
  bool open_the_unfair(double now);

  IdVector<LinkId, Link> links_;
  Pool<FlowId, Flow> flows_;
  Earliest<FlowId> ends_;  // with those that no longer hold
  Earliest<LinkId> levels_;
  std::vector<FlowId> open_;
  std::vector<LinkId> freed_;
  std::vector<LinkId> touched_;
  std::uint64_t round_ = 0;
  double longest_latency_ = 0;
};

}  // namespace weft::sim
