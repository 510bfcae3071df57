#include "topology/recognise/readings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include <weft/text.hpp>
#include "topology/generate/topologies.hpp"
#include "topology/recognise/adjacency.hpp"

namespace weft {
namespace {

std::uint32_t number_of(const Fabric& fabric, SwitchId at) {
  return static_cast<std::uint32_t>(fabric.node(at).guid - first_switch_guid);
}

template <class IsLeaf>
std::optional<Shape> levels_where(const Fabric& fabric, IsLeaf is_leaf) {
  std::vector<SwitchId> leaves = fabric.switches.ids().to_vector();
  std::erase_if(leaves, [&](SwitchId at) { return !is_leaf(number_of(fabric, at)); });
  return levels_with(fabric, leaves);
}

std::optional<Shape> grid_of_sizes(const Fabric& fabric, const std::vector<std::uint32_t>& sizes) {
  IdVector<SwitchId, Coordinates> places(fabric.switches.size());
  for (SwitchId at : places.ids()) {
    std::uint32_t rest = number_of(fabric, at);
    for (std::size_t d = 0; d < sizes.size(); rest /= sizes[d++]) places[at].at(d) = rest % sizes[d];
    if (rest != 0) return std::nullopt;
  }
  return grid_with(fabric, places, sizes.size());
}

// No grid or dragonfly has these, and the search for one takes longer than routing.
bool has_bare_spines(const Fabric& fabric, const Shape& shape) {
  const auto bare = std::ranges::count_if(fabric.switches, [](const Switch& each) { return each.hosts.empty(); });
  const auto is_wide = [](const Switch& each) { return each.channels.size() > 2 * most_dimensions; };
  return shape.kind == ShapeKind::tree && shape.miscabled.empty() &&
         4 * static_cast<std::size_t>(bare) >= fabric.switches.size() && std::ranges::any_of(fabric.switches, is_wide);
}

// A sparse graph is a few cables away from some dragonfly or grid, whatever it was meant to be. Only cycles speak for
// a shape, so each fault must be outweighed by several; by more for two groups, into which any graph can be cut. What
// speaks for a tree is that its hosts are on its leaves.
bool has_strong_evidence(const Fabric& fabric, const Shape& shape) {
  std::size_t faults = shape.miscabled.size() + std::size_t{2} * shape.missing_switches;
  for (const Gap& gap : shape.gaps) faults += gap.cables;
  if (faults == 0) return true;
  if (shape.kind == ShapeKind::tree) {
    std::size_t upper_hosts = 0;
    for (SwitchId at : fabric.switches.ids()) upper_hosts += shape.level[at] > 0 ? fabric.switches[at].hosts.size() : 0;
    const auto is_bare = [](const Switch& each) { return each.hosts.empty(); };
    return 10 * upper_hosts <= fabric.host_count || std::ranges::any_of(fabric.switches, is_bare);
  }
  const std::size_t cycles_for_a_fault = shape.group_count == 2 ? 6 : 3;
  std::size_t links = 0;
  for (const std::vector<Neighbour>& around : adjacency_of(fabric)) links += around.size();
  return cycles_for_a_fault * (faults + 1) + fabric.switches.size() <= links / 2 + fabric.piece_count;
}

}  // namespace

std::optional<Shape> shape_of_spec(const Fabric& fabric) {
  // A saved fabric may have been edited since.
  const auto is_generated = [](const Node& node) { return node.guid - first_switch_guid < most_generated_switches; };
  if (!is_spec(fabric.spec) ||
      !std::all_of(fabric.nodes.data(), fabric.nodes.data() + fabric.switches.size(), is_generated)) {
    return std::nullopt;
  }
  const std::string_view name = std::string_view(fabric.spec).substr(0, fabric.spec.find(':'));
  SpecArguments arguments(fabric.spec);
  const auto number = [&](std::string_view key) { return arguments.number(key, 1, highest_port); };
  if (name == "torus" || name == "mesh") return grid_of_sizes(fabric, arguments.sizes());
  if (name == "fattree") return levels_where(fabric, [k = number("k")](std::uint32_t i) { return i < k * k / 2; });
  if (name == "tree" || name == "rails") {
    std::vector<SwitchId> leaves = fabric.switches.ids().to_vector();
    std::erase_if(leaves, [&](SwitchId at) { return fabric.switches[at].hosts.empty(); });
    return levels_with(fabric, leaves);
  }
  if (name == "dragonfly+") {
    return levels_where(fabric, [leaves = number("leaves"), spines = number("spines")](std::uint32_t i) {
      return i % (leaves + spines) < leaves;
    });
  }
  if (name != "dragonfly") return std::nullopt;
  const std::uint32_t size = number("a");
  IdVector<SwitchId, std::uint32_t> groups;
  for (SwitchId at : fabric.switches.ids()) groups.add(number_of(fabric, at) / size);
  return dragonfly_with(fabric, groups);
}

void warn_of_other_readings(const Fabric& fabric, const Shape& shape, std::vector<std::string>& warnings) {
  // Beyond this size, nothing but a dragonfly is also a dragonfly.
  constexpr std::size_t most_switches_across_kinds = 64;
  const bool is_small = fabric.switches.size() <= most_switches_across_kinds;
  // Where the hosts are settles a reading by levels.
  const bool may_be_ambiguous = shape.kind == ShapeKind::dragonfly || (is_small && shape.is_grid());
  if (!may_be_ambiguous || shape_of_spec(fabric)) return;
  std::vector<Shape> readings = dragonfly_readings(fabric);
  // Any clique is a dragonfly of one group, which says nothing.
  std::erase_if(readings, [](const Shape& each) { return each.group_count == 1 || each.group_size == 1; });
  if (const auto grid = is_small && !shape.is_grid() ? recognise_grid(fabric) : std::nullopt) readings.push_back(*grid);
  std::set<std::string> others;
  for (const Shape& reading : readings) {
    if (reading.faults() <= shape.faults()) others.insert(shape_summary(reading));
  }
  others.erase(shape_summary(shape));
  if (others.empty()) return;
  warnings.push_back(
      fmt::format("the cabling has more than one reading. Weft takes ({}), and ({}) fits as well; "
                  "--shape FILE states which is meant",
                  shape_summary(shape), join({others.begin(), others.end()}, ") or (")));
}

// The earlier reading wins a tie. Levels come first because only they take account of where the hosts are.
Shape Readings::best(const Fabric& fabric) {
  if (std::optional<Shape> stated = shape_of_spec(fabric)) return std::move(*stated);
  const Shape* fewest_faults = nullptr;
  for (const auto read : {&Readings::levels, &Readings::grid, &Readings::dragonfly}) {
    const std::optional<Shape>& reading = (this->*read)(fabric);
    if (reading && (fewest_faults == nullptr || reading->faults() < fewest_faults->faults()) &&
        has_strong_evidence(fabric, *reading))
      fewest_faults = &*reading;
    if (fewest_faults != nullptr && (fewest_faults->faults() == 0 || has_bare_spines(fabric, *fewest_faults))) break;
  }
  return fewest_faults == nullptr ? Shape{} : *fewest_faults;
}

Shape recognise(const Fabric& fabric) { return Readings().best(fabric); }

}  // namespace weft
