#pragma once

#include <weft/demand.hpp>
#include <weft/routing.hpp>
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

  std::vector<std::pair<std::string, IdVector<ChannelId, double>>> further_measures{};
  const ForwardingTables* tables = nullptr;  // for the path between two hosts
  Servers servers{};                         // for a tree's units and rails; those that the names suggest if empty
};

// The drawing with its search, then a histogram of the values and the highest of them, for the body of `html_page`.
std::string picture_html(const Fabric& fabric, const Shape& shape, const Overlay& overlay);

}  // namespace weft
