#pragma once

// Where a packet may go next, and the one search that turns the answer into dependencies between buffers.
//
// A relation describes the packets to one destination. A table gives each a single choice. A mix of two tables, a
// multicast tree and an adaptive policy give several. The search follows every choice from every source, and reports
// each time that a packet in one buffer asks for another. It stops at a choice that it has met before, so a destination
// costs about one step per switch, not one route per source.

#include <weft/verify.hpp>

namespace weft {

// A packet at a switch. `State` is whatever else decides its way, such as its SL.
template <class State>
struct Arrival {
  SwitchId at;
  Port in;
  Vl vl;
  State state;
};

// A buffer that it may ask for. Links to endpoints are never choices, since an endpoint always drains its buffers.
template <class State>
struct Choice {
  TracedHop hop;
  State state;
};

template <class Relation, class State = typename Relation::State>
concept NextHops = requires(Relation relation, Arrival<State> arrival, Choice<State> choice) {
  relation.each_choice(arrival, [](const Choice<State>&) {});
  // True only the first time. The relation keeps this record, since it knows how to pack its states.
  { relation.is_new(choice) } -> std::same_as<bool>;
};

template <NextHops Relation>
class DependencySearch {
 public:
  using State = typename Relation::State;

  DependencySearch(const Fabric& fabric, Relation& relation) : fabric_(fabric), relation_(relation) {}

  // Calls `waits(held, wanted)` for each dependency of the source's packets that earlier sources have not led to.
  template <class Waits>
  void send(EndpointId source, State state, Waits&& waits) {
    const Endpoint& end = fabric_.endpoints[source];
    // The newest choice stays out of the list, so a route that never branches never touches it.
    Choice<State> newest{{no_id<ChannelId>, 0}, state};
    const auto note = [&](const Choice<State>& choice) {
      if (!relation_.is_new(choice)) return;
      if (newest.hop.channel != no_id<ChannelId>) [[unlikely]]
        set_aside(newest);
      newest = choice;
    };
    relation_.each_choice({end.at, end.switch_port, 0, state}, note);
    while (newest.hop.channel != no_id<ChannelId> || !pending_.empty()) {
      if (newest.hop.channel == no_id<ChannelId>) {
        newest = pending_.back();
        pending_.pop_back();
      }
      const TracedHop held{std::exchange(newest.hop.channel, no_id<ChannelId>), newest.hop.vl};
      const Channel& in = fabric_.channels[held.channel];
      relation_.each_choice({in.to, in.to_port, held.vl, newest.state}, [&](const Choice<State>& wanted) {
        waits(held, wanted.hop);
        note(wanted);
      });
    }
  }

 private:
  [[gnu::noinline]] void set_aside(Choice<State> choice) { pending_.push_back(choice); }

  const Fabric& fabric_;
  Relation& relation_;
  std::vector<Choice<State>> pending_;
};

}  // namespace weft
