#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <weft/error.hpp>
#include <weft/policy.hpp>

namespace weft::sim {

// Searches outwards from each goal.
class DragonflyMap::Surveyor {
 public:
  explicit Surveyor(DragonflyMap& map) : map_(map), fabric_(map.fabric_), reached_(fabric_.switches.size()) {
    for (unsigned port = 0; port <= highest_port; ++port) set_of({static_cast<Port>(port)});
  }

  std::uint32_t set_of(const std::vector<Port>& ports) {
    if (ports.size() == 1 && ports[0] < map_.sets_.size()) return ports[0];
    const auto [entry, is_new] = numbers_.emplace(std::string(ports.begin(), ports.end()), map_.sets_.size());
    if (is_new) map_.sets_.push_back(ports);
    return entry->second;
  }

  // Fills one column, for `wanted` switches in all, and returns the most that the lane rises on the way.
  unsigned survey(const std::vector<SwitchId>& goals, std::uint32_t column, std::size_t wanted) {
    const bool leaves_group = column < map_.group_count_;
    order_ = goals;
    for (SwitchId goal : goals) reached_[goal] = {};
    for (SwitchId goal : goals) reached_[goal].round = 1;
    std::size_t begin = 0;
    unsigned round = 1;
    const auto spread_round = [&](bool local_only) {
      ++round;
      for (const std::size_t end = order_.size(); begin < end && end < wanted; ++begin)
        spread(order_[begin], round, local_only);
    };
    // A global link, then a local one before it, and only then whatever is left.
    if (leaves_group) {
      spread_round(false);
      spread_round(true);
      begin = 0;
    }
    while (order_.size() < wanted && begin < order_.size()) spread_round(!leaves_group);
    unsigned most = 0;
    for (SwitchId at : order_) {
      Reached& own = reached_[at];
      if (own.round > 1)
        map_.ways_[std::size_t{raw(at)} * map_.width_ + column] = {set_of(own.ports) & INT32_MAX, own.global ? 1U : 0U};
      most = std::max(most, own.rises);
      own.round = 0;
    }
    return most;
  }

 private:
  struct Reached {
    unsigned round = 0;
    unsigned rises = 0;
    bool global = false;
    std::vector<Port> ports;
  };

  void spread(SwitchId to, unsigned round, bool local_only) {
    const Reached& there = reached_[to];
    for (ChannelId id : fabric_.leaving(to)) {
      const Channel& back = fabric_.channels[id];
      Reached& own = reached_[back.to];
      const bool global = map_.group(back.to) != map_.group(to);
      if ((global && local_only) || (own.round != 0 && (own.round != round || own.global != global))) continue;
      if (own.round == 0) {
        order_.push_back(back.to);
        own.ports.clear();
        own.rises = 0;
      }
      own.round = round;
      own.global = global;
      own.ports.push_back(back.to_port);
      own.rises = std::max(own.rises, there.rises + (global || (there.round > 1 && !there.global) ? 1 : 0));
    }
  }

  DragonflyMap& map_;
  const Fabric& fabric_;
  IdVector<SwitchId, Reached> reached_;
  std::vector<SwitchId> order_;
  std::map<std::string, std::uint32_t> numbers_;
};

DragonflyMap::DragonflyMap(const Fabric& fabric, const Shape& shape, std::string_view policy)
    : fabric_(fabric), places_(fabric.switches.size(), {UINT32_MAX, 0, 0}) {
  if (shape.kind != ShapeKind::dragonfly) {
    throw Refusal(
        fmt::format("{} needs a dragonfly, and the shape of this fabric is {}. The routing auto takes any fabric",
                    policy, to_string(shape.kind)));
  }
  std::vector<std::vector<SwitchId>> groups;
  for (SwitchId start : fabric.switches.ids()) {
    if (group(start) != UINT32_MAX) continue;
    std::vector<SwitchId>& members = groups.emplace_back(1, start);
    places_[start].group = group_count_;
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (ChannelId id : fabric.leaving(members[i])) {
        const Channel& channel = fabric.channels[id];
        if (shape.is_global(channel) || group(channel.to) != UINT32_MAX) continue;
        places_[channel.to] = {group_count_, static_cast<std::uint32_t>(members.size()), 0};
        members.push_back(channel.to);
      }
    }
    width_ = std::max(width_, static_cast<std::uint32_t>(members.size()));
    ++group_count_;
  }
  width_ += group_count_;
  ways_.resize(fabric.switches.size() * width_);

  Surveyor surveyor(*this);
  for (SwitchId at : fabric.switches.ids()) {
    std::vector<Port> ports;
    for (ChannelId id : fabric.leaving(at)) {
      if (shape.is_global(fabric.channels[id])) ports.push_back(fabric.channels[id].from_port);
    }
    places_[at].global_ports = surveyor.set_of(ports);
    rises_in_group_ =
        std::max(rises_in_group_, surveyor.survey({at}, group_count_ + places_[at].index, groups[group(at)].size()));
  }
  for (std::uint32_t goal = 0; goal < group_count_; ++goal)
    rises_to_group_ = std::max(rises_to_group_, surveyor.survey(groups[goal], goal, fabric.switches.size()));
}

std::size_t emptiest_way(Senses& senses, std::span<const Port> ports) {
  if (ports.size() == 1) return 0;
  // Starting at random spreads the packets while all are empty.
  std::size_t best = senses.random().below(ports.size());
  std::int32_t least = senses.backlog(ports[best]);
  for (std::size_t i = 0; i < ports.size() && least > 0; ++i) {
    const std::int32_t backlog = senses.backlog(ports[i]);
    if (backlog < least) std::tie(best, least) = std::pair(i, backlog);
  }
  return best;
}

}  // namespace weft::sim
