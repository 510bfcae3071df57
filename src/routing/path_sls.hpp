#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "fabric/fabric.hpp"

namespace weft {

using Sl = std::uint8_t;
inline constexpr unsigned sl_count = 16;

enum class SlClass : std::uint32_t {};

// The SL that a path record grants. Sources and targets fall into classes, such as a dragonfly's groups, and the SL
// depends only on the two classes. Without classes every path has SL 0.
struct PathSls {
  IdVector<EndpointId, SlClass> source_class;
  IdVector<TargetId, SlClass> target_class;
  std::uint32_t class_count = 0;
  std::vector<Sl> between;  // class_count rows of class_count, a row per source class

  SlClass class_of(EndpointId source) const { return class_count == 0 ? SlClass{} : source_class[source]; }
  SlClass class_of(TargetId target) const { return class_count == 0 ? SlClass{} : target_class[target]; }
  Sl sl(SlClass from, SlClass to) const {
    return class_count == 0 ? Sl{0} : between[std::size_t{raw(from)} * class_count + raw(to)];
  }
  Sl sl(EndpointId source, TargetId target) const { return sl(class_of(source), class_of(target)); }
  Sl highest() const { return between.empty() ? Sl{0} : *std::max_element(between.begin(), between.end()); }
  bool operator==(const PathSls&) const = default;
};

// Gives every endpoint the class of its switch, and each pair of classes the SL `sl_between(from, to)`.
template <class SlBetween>
PathSls sls_by_switch(const Fabric& fabric, const IdVector<SwitchId, std::uint32_t>& class_of, SlBetween sl_between) {
  PathSls sls;
  sls.class_count = *std::max_element(class_of.begin(), class_of.end()) + 1;
  for (const Endpoint& endpoint : fabric.endpoints) sls.source_class.add(SlClass{class_of[endpoint.at]});
  for (EndpointId owner : fabric.owner) sls.target_class.add(sls.source_class[owner]);
  sls.between.reserve(std::size_t{sls.class_count} * sls.class_count);
  for (std::uint32_t from = 0; from < sls.class_count; ++from) {
    for (std::uint32_t to = 0; to < sls.class_count; ++to) sls.between.push_back(static_cast<Sl>(sl_between(from, to)));
  }
  return sls;
}

// From an SL for every pair. `fill_row` gets a source and its row of zeros, indexed by target.
PathSls sls_by_pair(const Fabric& fabric, const std::function<void(EndpointId, std::span<char>)>& fill_row);

}  // namespace weft
