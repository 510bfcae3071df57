#include "verify/dependencies.hpp"

#include <algorithm>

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

Digraph Dependencies::as_digraph() const {
  Digraph graph;
  graph.heads.reserve(wanted_vls_.size() -
                      static_cast<std::size_t>(std::count(wanted_vls_.begin(), wanted_vls_.end(), 0)));
  for (std::uint32_t held = 0; held < buffer_count(); ++held) {
    each_wanted(held, [&](std::uint32_t wanted) { graph.heads.push_back(wanted); });
    graph.end_vertex();
  }
  return graph;
}

std::vector<TracedHop> Dependencies::find_cycle() const {
  std::vector<TracedHop> cycle;
  for (std::uint32_t vertex : find_short_cycle(as_digraph())) cycle.push_back(buffer(vertex));
  return cycle;
}

bool Dependencies::adds_cycle_to(const Dependencies& earlier) const {
  const Digraph graph = as_digraph();
  const std::vector<std::uint32_t> part = strong_parts(graph);
  for (std::uint32_t held = 0; held < graph.size(); ++held) {
    for (std::uint32_t wanted : graph.successors(held)) {
      if (part[held] == part[wanted] && !earlier.has(buffer(held), buffer(wanted))) return true;
    }
  }
  return false;
}

}  // namespace weft
