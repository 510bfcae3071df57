// A row for each level, and in it a box for each set of switches that belong together.
#include <fmt/format.h>

#include <cmath>

#include "diagnose/patterns.hpp"
#include "fabric/names.hpp"
#include "report/html/picture.hpp"

namespace weft {
namespace {

struct Box {
  std::string name;
  std::vector<SwitchId> members{};
  double middle = 0;

  // Taller than wide, since a row is short of width.
  double columns(std::size_t tallest) const {
    return std::ceil(static_cast<double>(members.size()) / static_cast<double>(tallest));
  }
};
using Levels = IdVector<SwitchId, std::uint32_t>;

// Switches of one level that share neighbours on `other` are one pod, or one plane of the top level.
IdVector<SwitchId, SwitchId> pods(const Fabric& fabric, const Levels& levels, std::uint32_t level,
                                  std::uint32_t other) {
  IdVector<SwitchId, SwitchId> pod(fabric.switches.size(), no_id<SwitchId>);
  for (SwitchId start : fabric.switches.ids()) {
    if (pod[start] != no_id<SwitchId>) continue;
    for (std::vector<SwitchId> pending{pod[start] = start}; !pending.empty();) {
      const SwitchId at = pending.back();
      pending.pop_back();
      for (ChannelId id : fabric.leaving(at)) {
        const SwitchId to = fabric.heads[id];
        if (std::minmax(levels[at], levels[to]) != std::minmax(level, other) || pod[to] != no_id<SwitchId>) continue;
        pod[to] = start;
        pending.push_back(to);
      }
    }
  }
  return pod;
}

// The position and name of each leaf's box, by a vote of its servers' ports.
IdVector<SwitchId, Votes<std::pair<std::size_t, std::string>>> leaf_votes(const Fabric& fabric, const Servers& servers,
                                                                          LeafGroups groups) {
  IdVector<SwitchId, Votes<std::pair<std::size_t, std::string>>> votes(fabric.switches.size());
  std::map<SwitchId, std::pair<std::size_t, std::string>> units;
  for (const std::vector<EndpointId>& server : servers) {
    if (server.size() < 2) continue;
    const auto& unit =
        units.try_emplace(fabric.endpoints[server.front()].at, units.size(), server_of(fabric, server.front()))
            .first->second;
    for (std::size_t rail = 0; rail < server.size(); ++rail)
      ++votes[fabric.endpoints[server[rail]].at]
             [groups == LeafGroups::by_unit ? unit : std::pair(rail, fmt::format("rail {}", rail))];
  }
  return votes;
}

using BoxRow = std::map<std::pair<std::size_t, SwitchId>, Box>;

// Each box goes above the middle of what hangs from it, so that fewer cables cross.
std::vector<Box> in_order(const Fabric& fabric, const Levels& levels, const Layout& below, BoxRow row) {
  std::vector<Box> boxes;
  for (auto& entry : row) {
    Box& box = boxes.emplace_back(std::move(entry.second));
    double cables = 0;
    for (SwitchId at : box.members) {
      for (ChannelId id : fabric.leaving(at)) {
        if (levels[fabric.heads[id]] < levels[at])
          box.middle += (below.places[fabric.heads[id]].x - box.middle) / ++cables;
      }
    }
  }
  std::ranges::stable_sort(boxes, {}, [](const Box& box) { return std::lround(box.middle); });
  return boxes;
}

}  // namespace

Layout lay_out_tree(const Fabric& fabric, const Shape& tree, const Servers& servers, LeafGroups groups) {
  constexpr double row_height = 210;
  constexpr double margin = 20;
  const Levels levels = intended_levels(fabric, tree);
  const auto votes = leaf_votes(fabric, servers, groups);
  // Strays above the top share its row.
  std::vector<BoxRow> rows(tree.level_count);
  for (std::uint32_t level = 0; level <= std::ranges::max(levels); ++level) {
    const IdVector<SwitchId, SwitchId> pod = pods(fabric, levels, level, level == 0 ? 1 : level - 1);
    for (SwitchId at : fabric.switches.ids()) {
      if (levels[at] != level) continue;
      auto& row = rows[std::min(level, tree.level_count - 1)];
      const bool has_servers = level == 0 && !votes[at].empty();
      const auto [position, name] =
          has_servers ? winner(votes[at]).first : std::pair(servers.size() + level, std::string());
      row.try_emplace({position, has_servers ? SwitchId{} : pod[at]}, Box{name}).first->second.members.push_back(at);
    }
  }
  const auto slots_of = [](const auto& row, std::size_t tallest) {
    double slots = 0;
    for (const auto& [key, box] : row) slots += box.columns(tallest) + 1;
    return slots;
  };
  Layout layout{.height = row_height * (tree.level_count - 1) + 130, .spacing = 60};
  layout.places.resize(fabric.switches.size());
  // The lowest boxes that leave a switch room to be seen.
  std::size_t tallest = 1;
  for (;; ++tallest) {
    double widest = 0;
    for (const auto& row : rows) widest = std::max(widest, slots_of(row, tallest));
    layout.spacing = std::min({60.0, (Layout::width - 2 * margin) / widest, 90.0 / static_cast<double>(tallest)});
    if (layout.spacing * static_cast<double>(tallest + 1) > 90 || layout.spacing >= 20) break;
  }
  for (std::size_t level = 0; level < rows.size(); ++level) {
    const double spare = (Layout::width - 2 * margin - layout.spacing * slots_of(rows[level], tallest)) /
                         static_cast<double>(rows[level].size());
    double left = margin + spare / 2 + layout.spacing;
    for (Box& box : in_order(fabric, levels, layout, std::move(rows[level]))) {
      std::ranges::stable_sort(box.members, {}, [&](SwitchId at) { return std::string_view(fabric.node(at).name); });
      const double columns = box.columns(tallest);
      const double lines = std::ceil(static_cast<double>(box.members.size()) / columns);
      const double top =
          layout.height - 70 - row_height * static_cast<double>(level) - layout.spacing * (lines - 1) / 2;
      for (std::size_t i = 0; i < box.members.size(); ++i) {
        const auto place = static_cast<double>(i);
        layout.places[box.members[i]] = {left + layout.spacing * std::fmod(place, columns),
                                         top + layout.spacing * std::floor(place / columns),
                                         static_cast<std::uint32_t>(layout.cluster_names.size())};
      }
      layout.cluster_names.push_back(std::move(box.name));
      left += layout.spacing * (columns + 1) + spare;
    }
  }
  return layout;
}

}  // namespace weft
