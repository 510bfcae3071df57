// AMLR: our reconstruction from the abstract of Zhu, Gu, Yu and Sun, IEEE Communications Letters 25(11).
//
// Level 1 is the minimal route. Level 2 detours through another group over one of the source switch's own global links,
// and level 3 over a neighbour's. A packet takes the lowest level that is not congested, as far as its source switch
// knows from its own ports and from its neighbours' notices.
//
// A detour takes two global links where the minimal route takes one. So it takes only links that carry clearly less
// minimal traffic, and evenly spread traffic stays minimal however heavy it is.
//
// Congestion at a destination cannot be routed around. There the sources slow down; see throttle.hpp.

#include "sim/policies/policies.hpp"

#include <fmt/format.h>

#include <array>

namespace weft::sim {
namespace {

class Amlr final : public Policy {
 public:
  Amlr(const Fabric& fabric, const Shape& shape, const Model& model)
      : map_(fabric, shape, "amlr"), busy_(model.amlr_busy), samples_(model.amlr_samples) {}

  unsigned lanes() const override { return 1 + 2 * map_.rises_to_group() + map_.rises_in_group(); }

  Step route(const Junction& junction) const override {
    const auto best_way = [&](DragonflyMap::Leg leg, std::uint32_t goal) {
      const std::uint32_t group = leg == DragonflyMap::via_group ? goal : map_.group(SwitchId{goal});
      const auto pick = [&](Senses& senses, std::span<const Port> ports) {
        const bool leaving = junction.stage == 0 && group != map_.group(junction.at);
        return leaving ? outlook(senses, junction.at, group).way : emptiest(senses, ports);
      };
      return DragonflyMap::over_spare_lane(junction, map_.step(junction, leg, goal, pick));
    };
    if (junction.stage != 0) return best_way(DragonflyMap::leg_of(junction), junction.goal);
    const std::uint32_t via =
        junction.choose(map_.group_count() + 1, [&](Senses& senses) { return decide(senses, junction.at); });
    if (via == map_.group_count()) return best_way(DragonflyMap::homeward, raw(junction.destination()));
    Step first = best_way(DragonflyMap::via_group, via);
    first.level = first.port != 0 && map_.is_global(junction.at, first.port) ? 1 : 2;
    return first;
  }

 private:
  // The best way out of the source group to another.
  struct Outlook {
    std::uint32_t group = 0;
    std::size_t way = 0;
    PortReport report{INT32_MAX};
  };

  Outlook outlook(Senses& senses, SwitchId at, std::uint32_t group) const {
    const std::span<const Port> ways = map_.ways_to_group(at, group);
    const std::size_t start = senses.random().below(ways.size());
    Outlook best{group};
    for (std::size_t i = 0; i < ways.size(); ++i) {
      const std::size_t way = (start + i) % ways.size();
      const PortReport own = senses.own_report(ways[way]);
      if (map_.is_global(at, ways[way])) {
        if (own.backlog < best.report.backlog) best = {group, way, own};
        continue;
      }
      for (Port theirs : map_.ways_to_group(map_.neighbour(at, ways[way]), group)) {
        const PortReport heard = senses.heard(ways[way], theirs);
        const PortReport both{own.backlog + heard.backlog, std::max(own.minimal_share, heard.minimal_share),
                              own.congested || heard.congested};
        if (both.backlog < best.report.backlog) best = {group, way, both};
      }
    }
    return best;
  }

  // Returns the group to go through, or the number of groups for the minimal route.
  std::uint32_t decide(Senses& senses, SwitchId at) const {
    const std::uint32_t none = map_.group_count();
    const std::uint32_t home = map_.group(senses.destination());
    const PortReport minimal = home == map_.group(at) ? PortReport{} : outlook(senses, at, home).report;
    if (!minimal.congested) {
      senses.explain(
          [&] { return fmt::format("level 1: the minimal route is clear, with {} flits ahead", minimal.backlog); });
      return none;
    }
    Outlook best{none};
    const auto consider = [&](std::uint32_t group) {
      if (group == home || group == map_.group(at)) return;
      const Outlook other = outlook(senses, at, group);
      if (other.report.minimal_share <= busy_ * minimal.minimal_share && other.report.backlog < best.report.backlog)
        best = other;
    };
    const std::span<const Port> own = map_.global_ports(at);
    const std::size_t start = senses.random().below(own.size());
    for (std::size_t i = 0; i < std::min<std::size_t>(own.size(), samples_); ++i) {
      consider(map_.group(map_.neighbour(at, own[(start + i) % own.size()])));
    }
    const bool level_two = best.group != none && !best.report.congested;
    for (unsigned sample = 0; !level_two && sample < samples_; ++sample) consider(senses.random().below(none));
    // When every level is congested, a detour must make up for being twice as long.
    const bool worthwhile = best.group != none && (!best.report.congested || 2 * best.report.backlog < minimal.backlog);
    senses.explain([&] {
      if (!worthwhile)
        return fmt::format("level 1: {} flits congest the minimal route, but no detour is better", minimal.backlog);
      return fmt::format("level {}: {} flits congest the minimal route, and the way through group {} has {}",
                         map_.is_global(at, map_.ways_to_group(at, best.group).front()) ? 2 : 3, minimal.backlog,
                         best.group, best.report.backlog);
    });
    return worthwhile ? best.group : none;
  }

  DragonflyMap map_;
  double busy_;
  unsigned samples_;
};

}  // namespace

std::unique_ptr<Policy> make_amlr(const Fabric& fabric, const Shape& shape, const Model& model) {
  if (shape.kind != ShapeKind::dragonfly) return make_for_any_fabric(fabric, shape, model, Detouring::by_levels);
  return std::make_unique<Amlr>(fabric, shape, model);
}

std::span<const Parameter> amlr_parameters() {
  static constexpr auto own = std::to_array<Parameter>({
      {"amlr_congested", &Model::amlr_congested, 0, 64, "a port is congested from this backlog on, in buffers"},
      {"amlr_clear", &Model::amlr_clear, 0, 64, "and until its backlog falls to this"},
      {"amlr_busy", &Model::amlr_busy, 0, 2,
       "a detour's link may carry at most this share of the minimal link's minimal traffic"},
      {"amlr_samples", &Model::amlr_samples, 1, 64, "the detours weighed on each level"},
      {"amlr_notice_period", &Model::amlr_notice_period, 1, longest_time, "between a switch's notices to its group"},
      {"amlr_mark", &Model::amlr_mark, 0, 64,
       "packets to a host are marked once this share of its switch's buffers waits for it"},
      {"amlr_slowdown", &Model::amlr_slowdown, 1.01, 16, "a notification divides its flow's rate by this"},
      {"amlr_slowest", &Model::amlr_slowest, 0.01, 64,
       "a flow's longest gap, in packet times for each host of the fabric"},
      {"amlr_recovery", &Model::amlr_recovery, 1, longest_time,
       "a timer undoes one slowdown after this many of the flow's gaps"},
  });
  return own;
}

}  // namespace weft::sim
