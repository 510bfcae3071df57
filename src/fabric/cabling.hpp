#pragma once

// A fabric as a parts list. Readers, generators and the plugin fill one in; `build_fabric` freezes it.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "fabric/link_speed.hpp"
#include "support/ids.hpp"

namespace weft {

using Guid = std::uint64_t;
using Lid = std::uint16_t;
using Port = std::uint8_t;

inline constexpr Lid highest_lid = 0xbfff;
inline constexpr Port highest_port = 254;
inline constexpr unsigned highest_lmc = 7;

enum class NodeId : std::uint32_t {};
enum class NodeKind : std::uint8_t { switch_node, adapter, router };

// A port that owns the LIDs from `lid` to `lid + 2^lmc - 1`. LID 0 means none.
struct Address {
  Guid port_guid = 0;
  Lid lid = 0;
  std::uint8_t lmc = 0;

  std::uint32_t lid_count() const { return 1U << lmc; }
  bool operator==(const Address&) const = default;
};

struct Node {
  NodeKind kind = NodeKind::switch_node;
  Guid guid = 0;
  std::string name;
  Port port_count = 0;
  Address port0{};  // switches only
  bool enhanced_port0 = false;
  Guid system_guid = 0;
  std::uint32_t vendor = 0;
  std::uint16_t device = 0;

  bool is_switch() const { return kind == NodeKind::switch_node; }
};

struct Plug {
  NodeId node{};
  Port port = 0;
  Address address{};  // adapters and routers only
};

struct Cable {
  std::array<Plug, 2> ends;
  LinkSpeed speed{};
  std::uint8_t vls = 0;  // the data VLs that it can carry; 0 if unknown
};

// VLCap and OperationalVLs are codes: 1 to 5 stand for 1, 2, 4, 8 and 15 VLs. Any other gives 0.
constexpr std::uint8_t vls_of_code(unsigned code) {
  return code == 0 || code > 5 ? 0 : static_cast<std::uint8_t>(code == 5 ? 15 : 1U << (code - 1));
}

struct Cabling {
  IdVector<NodeId, Node> nodes;
  std::vector<Cable> cables;
  std::vector<std::string> warnings;
};

}  // namespace weft
