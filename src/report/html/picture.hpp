#pragma once

#include <weft/topology.hpp>
#include <weft/verify.hpp>

namespace weft {

// What to show on a drawing of the fabric.
struct Overlay {
  struct Step {
    ChannelId channel;
    std::string text;
  };

  std::string measure{};  // what the values are; empty if there are none
  IdVector<ChannelId, double> values{};
  std::string steps_heading{};
  std::vector<Step> steps{};  // highlighted, and stepped through
};

// The drawing with its search box, then a histogram of the values and the highest of them. It needs
// `assets::picture_js`.
std::string picture_html(const Fabric& fabric, const Shape& shape, const Overlay& overlay);

}  // namespace weft
