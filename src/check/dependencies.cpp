#include "check/dependencies.hpp"

#include <bit>

#include "check/cycles.hpp"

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

std::vector<TracedHop> Dependencies::find_cycle(std::initializer_list<const Dependencies*> graphs) {
  const Dependencies& layout = **graphs.begin();
  const unsigned span = layout.vl_span_;
  Digraph united;
  std::size_t cell = 0;
  for (const Row& row : layout.rows_) {
    for (unsigned held_vl = 0; held_vl < span; ++held_vl) {
      for (std::uint32_t offset = 0; offset < row.width; ++offset, ++cell) {
        unsigned vls = 0;
        for (const Dependencies* graph : graphs) vls |= graph->wanted_vls_[cell];
        for (; vls != 0; vls &= vls - 1) {
          united.heads.push_back((raw(row.onward) + offset) * span + static_cast<unsigned>(std::countr_zero(vls)));
        }
      }
      united.end_vertex();
    }
  }
  std::vector<TracedHop> cycle;
  for (std::uint32_t vertex : find_short_cycle(united)) {
    cycle.push_back({ChannelId{vertex / span}, static_cast<Vl>(vertex % span)});
  }
  return cycle;
}

}  // namespace weft
