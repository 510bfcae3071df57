// What `info`, `diff` and `health` find: each is one thing for someone to go and look at.
#pragma once

#include <optional>
#include <string>
#include <vector>
#include <weft/fabric.hpp>

namespace weft {

// `health` lists them in this order.
enum class FaultKind : std::uint8_t {
  lost_routes,
  flapping,
  errors,
  slow,
  incast,
  hot_link,
  slow_host,
  miscabled,
  uneven_uplinks,
  discards,
  minor,
  counter_reset,
  counter_stuck,
  counter_missing,
  differs,
  missing_switch,
  new_switch,
  replaced,
  missing,
  moved,
  added
};
std::string_view to_string(FaultKind kind);

// By value, since it may be in another fabric or in none. Whatever is not known is 0 or empty.
struct Spot {
  std::string name{};
  Guid guid = 0;
  Port port = 0;
  std::string label{};

  bool empty() const { return name.empty() && guid == 0; }
};
Spot spot_of(const Node& node, Port port = 0);
// `"leaf 3" (0x…) port 1/4/1 (7)`.
std::string describe(const Spot& spot);

struct Fault {
  FaultKind kind{};
  Spot near{};
  Spot far{};
  Spot expected{};  // where the far end belongs
  std::string detail{};
  std::string counter{};
  std::optional<std::uint64_t> value{};
};
using Faults = std::vector<Fault>;

// About the cable in a switch's port.
Fault fault_at(const Fabric& fabric, FaultKind kind, SwitchId at, Port port, std::string detail = "");
std::string describe(const Fault& fault);

}  // namespace weft
