#include "analysis/capacity.hpp"

namespace weft {

std::vector<Oversubscription> oversubscription(const Fabric& fabric, const Shape& shape) {
  const LinkRates rates(fabric);
  std::vector<std::vector<double>> ratios(shape.kind == ShapeKind::tree ? shape.level_count - 1 : 0);
  for (SwitchId at : fabric.switches.ids()) {
    if (ratios.empty() || shape.level[at] >= ratios.size()) continue;
    double below = 0;
    double above = 0;
    for (EndpointId host : fabric.switches[at].hosts) below += rates.of(host);
    for (ChannelId id : fabric.leaving(at)) {
      if (shape.level[fabric.heads[id]] != shape.level[at])
        (shape.level[fabric.heads[id]] < shape.level[at] ? below : above) += rates.of(id);
    }
    if (above > 0) ratios[shape.level[at]].push_back(below / above);
  }
  std::vector<Oversubscription> levels;
  for (std::vector<double>& level : ratios) {
    std::ranges::sort(level);
    if (!level.empty()) levels.push_back({level[level.size() / 2], level.back()});
  }
  return levels;
}

std::vector<std::uint64_t> free_ports(const Fabric& fabric, const Shape& shape) {
  std::vector<std::uint64_t> counts(std::max(1U, shape.level_count));
  for (SwitchId at : fabric.switches.ids()) {
    const std::size_t level = shape.level.empty() ? 0 : std::min<std::size_t>(shape.level[at], counts.size() - 1);
    counts[level] += fabric.switches[at].port_count + 1U - connected_ports(fabric, at).size();
  }
  return counts;
}

}  // namespace weft
