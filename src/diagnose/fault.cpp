#include "diagnose/patterns.hpp"

#include <fmt/format.h>

namespace weft {

std::string_view to_string(FaultKind kind) {
  return std::array{
      "lost_routes", "flapping",       "errors",     "slow",     "incast",        "hot_link",      "slow_host",
      "miscabled",   "uneven_uplinks", "discards",   "minor",    "counter_reset", "counter_stuck", "counter_missing",
      "differs",     "missing_switch", "new_switch", "replaced", "missing",       "moved",         "new"}
      .at(static_cast<std::size_t>(kind));
}

Spot spot_of(const Node& node, Port port) { return {node.name, node.guid, port, std::string(node.label(port))}; }

std::string describe(const Spot& spot) {
  std::string text = fmt::format("\"{}\"", printable(spot.name));
  if (spot.guid != 0) text += fmt::format(" ({})", guid_text(spot.guid));
  if (spot.label.empty()) return spot.port == 0 ? text : fmt::format("{} port {}", text, spot.port);
  return fmt::format("{} port {}{}", text, printable(spot.label),
                     spot.port == 0 ? "" : fmt::format(" ({})", spot.port));
}

Fault fault_at(const Fabric& fabric, FaultKind kind, SwitchId at, Port port, std::string detail) {
  const Plug far = far_plug(fabric, at, port);
  return {kind, spot_of(fabric.node(at), port), spot_of(fabric.nodes[far.node], far.port), {}, std::move(detail)};
}

std::string describe(const Fault& fault) {
  std::string text = fault.near.empty() ? "" : describe(fault.near);
  if (!fault.far.empty()) text += " -> " + describe(fault.far);
  if (!fault.expected.empty()) text += ", which should be " + describe(fault.expected);
  return text + (text.empty() || fault.detail.empty() ? "" : ": ") + fault.detail;
}

}  // namespace weft
