#include "verify/mix.hpp"

#include <algorithm>
#include <atomic>

#include <weft/threads.hpp>

namespace weft {
namespace {

using Marks = std::vector<std::uint64_t>;

// A bit for each lane, channel, and port of the switch that it enters: whether a route makes that turn. As bits they
// stay in the cache.
class TurnMarks {
 public:
  TurnMarks(const Fabric& fabric, const IdVector<ChannelId, Vl>& after)
      : fabric_(fabric), exits_(fabric.sockets.size()) {
    // The first row takes the marks of entries that lead to no channel.
    std::uint32_t cells = no_route + 1;
    for (ChannelId id : fabric.channels.ids()) {
      const Channel& channel = fabric.channels[id];
      exits_[fabric.switches[channel.from].first_socket + channel.from_port] = {
          cells, static_cast<std::uint16_t>(raw(channel.to)), after[id]};
      lanes_ = std::max(lanes_, after[id] + 1U);
      cells += fabric.switches[channel.to].port_count + 1U;
    }
    for (const Switch& each : fabric.switches) {
      first_sockets_.push_back(each.first_socket);
      port_counts_.push_back(each.port_count);
    }
    cells_ = cells;
  }

  // Returns false at the first faulty entry.
  bool mark(const ForwardingTables& tables, IdRange<TargetId> targets, bool may_have_holes, Marks& marks) const {
    const std::size_t count = port_counts_.size();
    marks.resize(cells_ * lanes_ / 64 + 1);
    const auto set = [&](std::size_t bit) { marks[bit / 64] |= std::uint64_t{1} << bit % 64; };
    std::vector<Port> ports(count);
    std::vector<std::uint32_t> turns(count);
    for (TargetId target : targets) {
      const Port* entries = tables.tree(target).data();
      const Endpoint& owner = fabric_.endpoints[fabric_.owner[target]];
      const bool ends_at_home = entries[raw(owner.at)] == owner.switch_port;
      if (!ends_at_home && !may_have_holes) return false;
      if (ends_at_home && target != targets.first && same_tree(tables, target, TargetId{raw(target) - 1})) continue;
      // Port 0 stands for every entry that leads to no channel.
      std::transform(entries, entries + count, port_counts_.begin(), ports.begin(),
                     [](Port entry, Port highest) { return entry <= highest ? entry : Port{0}; });
      std::size_t ends = 0;
      for (std::size_t at = 0; at < count; ++at) {
        const Exit& exit = exits_[first_sockets_[at] + ports[at]];
        ends += exit.row == 0 ? 1U : 0U;
        turns[at] = exit.row + ports[exit.to];
      }
      // Apart from the loop above, whose loads might otherwise wait for these stores.
      for (std::uint32_t turn : turns) set(turn);
      for (std::size_t at = 0; lanes_ > 1 && at < count; ++at) {
        const Exit& exit = exits_[first_sockets_[at] + ports[at]];
        set(exit.lane_after * cells_ + turns[exit.to]);
      }
      if (ends > 1 && !may_have_holes && !only_other_pieces_end(tables, target)) return false;
    }
    return true;
  }

  // Calls `visit(lane, out)` for each marked turn from this channel into another.
  template <class Visit>
  void each_turn_from(const Channel& in, const Marks& marks, Visit visit) const {
    for (unsigned lane = 0; lane < lanes_; ++lane) {
      const std::size_t row = lane * cells_ + exits_[first_sockets_[raw(in.from)] + in.from_port].row;
      for (ChannelId out : fabric_.leaving(in.to)) {
        const std::size_t bit = row + fabric_.channels[out].from_port;
        if ((marks[bit / 64] >> bit % 64 & 1U) != 0) visit(static_cast<Vl>(lane), out);
      }
    }
  }

 private:
  struct Exit {
    std::uint32_t row = 0;
    std::uint16_t to = 0;  // a fabric with tables has fewer switches than LIDs
    std::uint16_t lane_after = 0;
  };

  // Whether they differ in nothing but the last port. They then make the same turns between channels.
  bool same_tree(const ForwardingTables& tables, TargetId one, TargetId other) const {
    const std::size_t home = raw(fabric_.home(one));
    const std::span<const Port> a = tables.tree(one);
    const std::span<const Port> b = tables.tree(other);
    return home == raw(fabric_.home(other)) && b[home] == fabric_.endpoints[fabric_.owner[other]].switch_port &&
           std::equal(a.data(), a.data() + home, b.data()) &&
           std::equal(a.data() + home + 1, a.data() + a.size(), b.data() + home + 1);
  }

  bool only_other_pieces_end(const ForwardingTables& tables, TargetId target) const {
    const SwitchId home = fabric_.home(target);
    for (SwitchId at : fabric_.switches.ids()) {
      if (at != home && fabric_.switches[at].piece == fabric_.switches[home].piece &&
          next_channel(fabric_, tables, at, target) == no_id<ChannelId>)
        return false;
    }
    return true;
  }

  const Fabric& fabric_;
  std::vector<Exit> exits_;
  std::vector<std::uint32_t> first_sockets_;
  std::vector<Port> port_counts_;
  std::size_t cells_ = 0;  // on each lane
  unsigned lanes_ = 1;
};

}  // namespace

std::optional<IdVector<ChannelId, Vl>> lane_after_each_channel(const Fabric& fabric, const LaneMaps& lanes) {
  IdVector<ChannelId, Vl> after(fabric.channels.size());
  if (lanes.is_single_lane()) return after;
  if (lanes.drops_any(sl_count - 1)) return std::nullopt;
  for (SwitchId at : fabric.switches.ids()) {
    if (fabric.leaving(at).empty()) continue;
    for (Port in : connected_ports(fabric, at)) {
      const ChannelId back = fabric.channel_at(at, in);
      const Vl vl =
          back == no_id<ChannelId> ? 0 : lanes.at_turn(at, in, fabric.exit_ports[fabric.leaving(at).first])[0];
      for (ChannelId out : fabric.leaving(at)) {
        if (lanes.at_turn(at, in, fabric.exit_ports[out]) != SlToVl::all_on(vl)) return std::nullopt;
      }
      if (back != no_id<ChannelId>) after[fabric.channels[back].reverse] = vl;
    }
  }
  return after;
}

std::optional<Dependencies> dependencies_of_all_routes(const Fabric& fabric, const Routing& routing, unsigned vl_span,
                                                       unsigned& vls_in_use, bool may_have_holes) {
  const auto after = lane_after_each_channel(fabric, routing.lanes);
  if (!after) return std::nullopt;
  const TurnMarks turns(fabric, *after);
  std::vector<Marks> marks(std::min(thread_count(), 8U));
  std::atomic<bool> sound = true;
  parallel_for(marks.size(), [&](std::size_t part) {
    const std::size_t count = fabric.owner.size();
    if (!turns.mark(routing.tables, id_range<TargetId>(count * part / marks.size(), count * (part + 1) / marks.size()),
                    may_have_holes, marks[part]))
      sound = false;
  });
  if (!sound) return std::nullopt;
  for (const Marks& part : std::span(marks).subspan(1))
    std::transform(part.begin(), part.end(), marks[0].begin(), marks[0].begin(), std::bit_or{});

  Dependencies graph(fabric, vl_span);
  std::atomic<unsigned> used = 1;
  parallel_slices(fabric.channels.size(), [&](std::size_t begin, std::size_t end) {
    unsigned own_used = 0;
    for (ChannelId in : id_range<ChannelId>(begin, end)) {
      turns.each_turn_from(fabric.channels[in], marks[0], [&](Vl held, ChannelId out) {
        own_used |= 1U << (*after)[in];
        graph.add_alone({in, held}, {out, (*after)[in]});
      });
    }
    used |= own_used;
  });
  vls_in_use = used;
  return graph;
}

}  // namespace weft
