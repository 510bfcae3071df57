#pragma once

#include <weft/demand.hpp>
#include <weft/topology.hpp>

namespace weft {

struct Layout {
  struct Place {
    double x = 0;
    double y = 0;
    std::uint32_t cluster = 0;  // links between two clusters are drawn as one when there are too many to read
  };

  static constexpr double width = 1200;
  double height = 760;
  double spacing = 20;  // between the closest switches
  IdVector<SwitchId, Place> places;
  std::vector<std::string> cluster_names{};  // of a tree, whose clusters are drawn as boxes
};

// Groups round a circle, a grid plane by plane, levels in rows, and anything else round a circle in order of distance.
Layout lay_out_picture(const Fabric& fabric, const Shape& shape);

// A tree's leaves are boxed by the servers that they share, or by their rail. Without rails they go by pod.
enum class LeafGroups : std::uint8_t { by_unit, by_rail };
Layout lay_out_tree(const Fabric& fabric, const Shape& tree, const Servers& servers, LeafGroups groups);

}  // namespace weft
