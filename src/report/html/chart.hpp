#pragma once

#include <string>
#include <vector>

namespace weft {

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
