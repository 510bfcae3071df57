#include "check/transition.hpp"

#include <algorithm>

#include "check/senders.hpp"
#include "support/parallel.hpp"

namespace weft {
namespace {

class Mixer {
 public:
  Mixer(const Fabric& fabric, const Routing& before, const Routing& after, Dependencies& graph)
      : fabric_(fabric),
        both_{&before, &after},
        graph_(graph),
        sl_span_(std::max(before.sls.highest(), after.sls.highest()) + 1U),
        seen_(fabric.switches.size() * 2 * sl_span_) {}

  void follow(TargetId target, const std::vector<EndpointId>& sources) {
    target_ = target;
    std::fill(seen_.begin(), seen_.end(), 0);
    for (EndpointId source : sources) {
      const Endpoint& end = fabric_.endpoints[source];
      for (const Routing* granting : both_) {
        sl_ = granting->sls.sl(source, target);
        for (leave(end.at, end.switch_port, nullptr); !pending_.empty();) {
          const TracedHop held = pending_.back();
          pending_.pop_back();
          leave(fabric_.channels[held.channel].to, fabric_.channels[held.channel].to_port, &held);
        }
        if (sl_span_ == 1) break;
      }
    }
  }

 private:
  void leave(SwitchId at, Port in, const TracedHop* held) {
    const std::array ports{both_[0]->tables.port(at, target_), both_[1]->tables.port(at, target_)};
    for (std::size_t entry = ports[0] == ports[1] ? 1 : 0; entry < 2; ++entry) {
      const ChannelId out = fabric_.socket(at, ports[entry]).channel;
      if (out == no_id<ChannelId>) continue;
      std::uint16_t& left_on = seen_[(raw(at) * 2 + entry) * sl_span_ + sl_];
      for (const Routing* mapping : both_) {
        const TracedHop wanted{out, mapping->lanes.at_turn(at, in, ports[entry])[sl_]};
        if (wanted.vl == drop_vl) continue;
        if (held != nullptr) graph_.add(*held, wanted);
        if ((left_on >> wanted.vl & 1) == 0) pending_.push_back(wanted);
        left_on |= static_cast<std::uint16_t>(1U << wanted.vl);
      }
    }
  }

  const Fabric& fabric_;
  std::array<const Routing*, 2> both_;
  Dependencies& graph_;
  unsigned sl_span_;
  std::vector<std::uint16_t> seen_;  // for each switch, entry and SL, the VLs on which packets have left
  std::vector<TracedHop> pending_;
  TargetId target_{};
  Sl sl_ = 0;
};

// On one lane with every switch a source, each entry of a switch leads into each entry of the next.
void mix_on_one_lane(const Fabric& fabric, const ForwardingTables& before, const ForwardingTables& after,
                     TargetId target, Dependencies& graph) {
  const auto each_entry = [&](SwitchId at, auto visit) {
    const ChannelId old = next_channel(fabric, before, at, target);
    const ChannelId now = next_channel(fabric, after, at, target);
    if (old != no_id<ChannelId> && old != now) visit(old);
    if (now != no_id<ChannelId>) visit(now);
  };
  for (SwitchId at : fabric.switches.ids()) {
    each_entry(at, [&](ChannelId held) {
      each_entry(fabric.channels[held].to, [&](ChannelId wanted) { graph.add({held, 0}, {wanted, 0}); });
    });
  }
}

// One endpoint for each set that sends alike under both routings.
std::vector<EndpointId> distinct_sources(const Fabric& fabric, const Routing& before, const Routing& after) {
  std::vector<EndpointId> sources;
  const Senders old_groups = group_senders(fabric, before);
  const Senders new_groups = group_senders(fabric, after);
  for (EndpointId id : fabric.endpoints.ids()) {
    if (old_groups.leader[id] != new_groups.leader[id] || new_groups.leader[id] == id) sources.push_back(id);
  }
  return sources;
}

}  // namespace

bool same_lanes(const Fabric& fabric, const LaneMaps& one, const LaneMaps& other) {
  bool same = true;
  for (SwitchId at : one.is_single_lane() && other.is_single_lane() ? IdRange<SwitchId>{} : fabric.switches.ids()) {
    each_turn(fabric, at, [&](Port in, const Channel& out) {
      same = same && one.at_turn(at, in, out.from_port) == other.at_turn(at, in, out.from_port);
    });
  }
  return same;
}

void add_transition(const Fabric& fabric, const Routing& before, const Routing& after, Dependencies& graph) {
  const bool only_tables_differ = before.sls == after.sls && same_lanes(fabric, before.lanes, after.lanes);
  const bool one_lane = before.needs_only_tables() && after.needs_only_tables();
  const std::vector<EndpointId> sources =
      one_lane ? std::vector<EndpointId>{} : distinct_sources(fabric, before, after);
  parallel_slices(fabric.owner.size(), [&](std::size_t begin, std::size_t end) {
    Mixer mixer(fabric, before, after, graph);
    for (TargetId target : id_range<TargetId>(begin, end)) {
      const std::span<const Port> ports = after.tables.tree(target);
      if (only_tables_differ && std::equal(ports.begin(), ports.end(), before.tables.tree(target).begin())) continue;
      one_lane ? mix_on_one_lane(fabric, before.tables, after.tables, target, graph) : mixer.follow(target, sources);
    }
  });
}

}  // namespace weft
