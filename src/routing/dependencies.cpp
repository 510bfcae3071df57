#include "routing/dependencies.hpp"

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

}  // namespace weft
