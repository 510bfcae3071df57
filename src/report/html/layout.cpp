#include "report/html/picture.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "fabric/distances.hpp"

namespace weft {
namespace {

Layout::Place on_circle(Layout::Place centre, double radius, std::size_t index, std::size_t count) {
  const double angle = 2 * std::numbers::pi * static_cast<double>(index) / static_cast<double>(count);
  return {centre.x + radius * std::sin(angle), centre.y - radius * std::cos(angle), centre.cluster};
}

void place_groups(const Shape& shape, Layout& layout) {
  std::vector<std::vector<SwitchId>> groups(shape.group_count);
  for (SwitchId at : shape.group.ids()) groups[shape.group[at]].push_back(at);
  const double share = groups.size() == 1 ? 1 : std::min(0.4, 0.6 * std::sin(std::numbers::pi / shape.group_count));
  const double ring = groups.size() == 1 ? 0 : 360 / (1 + share);
  const double radius = groups.size() == 1 ? 340 : ring * share;
  for (std::uint32_t group = 0; group < groups.size(); ++group) {
    const Layout::Place centre = on_circle({Layout::width / 2, 380, group}, ring, group, groups.size());
    for (std::size_t i = 0; i < groups[group].size(); ++i)
      layout.places[groups[group][i]] = on_circle(centre, radius, i, groups[group].size());
  }
  layout.spacing = 6 * radius / shape.group_size;
}

void place_grid(const Shape& shape, Layout& layout) {
  std::array<std::uint32_t, most_dimensions> size{1, 1, 1, 1};
  for (std::size_t d = 0; d < shape.dimensions.size(); ++d) size.at(d) = shape.dimensions[d].size;
  const std::uint32_t planes = size[2] * size[3];
  const auto across =
      size[3] > 1 ? size[2] : std::min(planes, static_cast<std::uint32_t>(std::ceil(std::sqrt(1.8 * planes))));
  const std::uint32_t down = (planes + across - 1) / across;
  const double step = std::min(Layout::width / (across * (size[0] + 1.0)), 800 / (down * (size[1] + 1.0)));
  const double left = (Layout::width - step * across * (size[0] + 1)) / 2;
  for (SwitchId at : shape.coordinates.ids()) {
    const Coordinates& spot = shape.coordinates[at];
    const std::uint32_t plane = spot[2] + size[2] * spot[3];
    const std::uint32_t row = plane / across;
    layout.places[at] = {left + step * (plane % across * (size[0] + 1) + spot[0] + 1),
                         step * (row * (size[1] + 1) + spot[1] + 1), plane};
  }
  layout.height = step * down * (size[1] + 1);
  layout.spacing = step;
}

void place_on_a_circle(const Fabric& fabric, Layout& layout) {
  const IdVector<SwitchId, Hops> hops = distances_from(fabric, {SwitchId{0}}).hops;
  std::vector<SwitchId> order = fabric.switches.ids().to_vector();
  std::stable_sort(order.begin(), order.end(), [&](SwitchId a, SwitchId b) { return hops[a] < hops[b]; });
  for (std::size_t i = 0; i < order.size(); ++i) {
    layout.places[order[i]] = on_circle(
        {Layout::width / 2, 380, static_cast<std::uint32_t>(i / (order.size() / 32 + 1))}, 360, i, order.size());
  }
  layout.spacing = 2200.0 / static_cast<double>(order.size());
}

}  // namespace

Layout lay_out_picture(const Fabric& fabric, const Shape& shape) {
  if (shape.kind == ShapeKind::tree) return lay_out_tree(fabric, shape, {}, LeafGroups::by_unit);
  Layout layout;
  layout.places.resize(fabric.switches.size());
  shape.is_grid()         ? place_grid(shape, layout)
  : shape.group_count > 0 ? place_groups(shape, layout)
                          : place_on_a_circle(fabric, layout);
  return layout;
}

}  // namespace weft
