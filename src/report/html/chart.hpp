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
  };

  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series{};
  bool bars = false;
};

// Line charts with error bars, `columns` to a row, under one legend. A series has the same colour in all of them.
std::string charts_svg(const std::vector<Chart>& charts, std::size_t columns);

}  // namespace weft
