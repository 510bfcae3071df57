#pragma once

#include "report/json_parts.hpp"

namespace weft {

// Safe in an element and in a quoted attribute.
std::string escaped(std::string_view text);

std::string html_element(std::string_view tag, std::string_view text, std::string_view css_class = "");
// For the page's script to read.
std::string html_data(std::string_view id, const Json& json);

// One thing to show on a drawing of the fabric. The reader chooses among several.
struct Overlay {
  struct Step {
    ChannelId channel;
    std::string text;
  };

  std::string measure{};  // what the values are
  IdVector<ChannelId, double> values{};
  const ForwardingTables* tables = nullptr;  // for the path between two hosts
  std::string steps_heading{};
  std::vector<Step> steps{};  // of a loop
};

// The drawing with its search, then a histogram of the values and the highest of them. The servers are for a tree's
// units and rails; those that the names suggest if empty.
std::string picture_html(const Fabric& fabric, const Shape& shape, const std::vector<Overlay>& overlays = {},
                         Servers servers = {});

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

struct Chart {
  struct Mark {
    double x;
    double y;
    double margin = 0;
  };
  struct Series {
    std::string name;
    std::vector<Mark> marks;
    double limit = 0;  // along x, marked on the axis unless it is 0
  };

  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series{};
  bool bars = false;
  std::vector<std::pair<double, std::string>> moments{};  // upright lines, each with its label
  bool starts_at_zero = true;                             // along x
};

// Line charts with error bars, `columns` to a row, under one legend. A series has the same colour in all of them.
std::string charts_svg(const std::vector<Chart>& charts, std::size_t columns);

}  // namespace weft
