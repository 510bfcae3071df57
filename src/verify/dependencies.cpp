#include "verify/dependencies.hpp"

#include <algorithm>
#include <bit>

#include "verify/cycles.hpp"

namespace weft {

Dependencies::Dependencies(const Fabric& fabric, unsigned vl_span) : vl_span_(vl_span) {
  std::size_t cells = 0;
  for (const Channel& channel : fabric.channels) {
    const IdRange<ChannelId> onward = fabric.leaving(channel.to);
    rows_.add({cells, onward.first, onward.size()});
    cells += std::size_t{vl_span} * onward.size();
  }
  wanted_vls_.resize(cells);
}

Dependencies Dependencies::united_with(const Dependencies& other) const {
  Dependencies both = *this;
  for (std::size_t cell = 0; cell < wanted_vls_.size(); ++cell) both.wanted_vls_[cell] |= other.wanted_vls_[cell];
  return both;
}

std::vector<TracedHop> Dependencies::find_cycle() const {
  const unsigned span = vl_span_;
  Digraph graph;
  graph.heads.reserve(wanted_vls_.size() -
                      static_cast<std::size_t>(std::count(wanted_vls_.begin(), wanted_vls_.end(), 0)));
  std::size_t cell = 0;
  for (const Row& row : rows_) {
    for (unsigned held_vl = 0; held_vl < span; ++held_vl) {
      for (std::uint32_t offset = 0; offset < row.width; ++offset, ++cell) {
        for (unsigned vls = wanted_vls_[cell]; vls != 0; vls &= vls - 1) {
          graph.heads.push_back((raw(row.onward) + offset) * span + static_cast<unsigned>(std::countr_zero(vls)));
        }
      }
      graph.end_vertex();
    }
  }
  std::vector<TracedHop> cycle;
  for (std::uint32_t vertex : find_short_cycle(graph)) {
    cycle.push_back({ChannelId{vertex / span}, static_cast<Vl>(vertex % span)});
  }
  return cycle;
}

}  // namespace weft
