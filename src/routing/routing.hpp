#pragma once

// Exactly what the hardware can hold. Engines produce this value, readers import it, and the checker, the writers and
// the simulator cannot tell the two apart.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fabric/fabric.hpp"
#include "routing/lane_maps.hpp"
#include "routing/path_sls.hpp"

namespace weft {

inline constexpr Port no_route = 255;

// The output port for each (target, switch). One target's ports lie together, because they form the tree that engines
// build and the checker walks.
class ForwardingTables {
 public:
  ForwardingTables() = default;
  // Switches may also hold entries for LIDs that no port has any more. These come after the fabric's own targets.
  explicit ForwardingTables(const Fabric& fabric, std::size_t stale_lids = 0)
      : switch_count_(fabric.switches.size()), ports_(switch_count_ * (fabric.owner.size() + stale_lids), no_route) {}

  bool empty() const { return ports_.empty(); }
  IdRange<TargetId> targets() const { return id_range<TargetId>(0, empty() ? 0 : ports_.size() / switch_count_); }
  Port port(SwitchId at, TargetId target) const { return ports_[raw(target) * switch_count_ + raw(at)]; }
  void set(SwitchId at, TargetId target, Port port) { ports_[raw(target) * switch_count_ + raw(at)] = port; }

  // Indexed by raw(SwitchId).
  std::span<const Port> tree(TargetId target) const { return {&ports_[raw(target) * switch_count_], switch_count_}; }
  std::span<Port> tree(TargetId target) { return {&ports_[raw(target) * switch_count_], switch_count_}; }

  bool operator==(const ForwardingTables&) const = default;

 private:
  std::size_t switch_count_ = 0;
  std::vector<Port> ports_;
};

// A spanning tree of each piece, as the channel from each switch to its parent; no_id at the roots.
using Backbone = IdVector<SwitchId, ChannelId>;

// A switch copies the group's packets to each of its listed ports but the one that they came in on.
struct MulticastGroup {
  Lid mlid = 0;
  Sl sl = 0;
  std::vector<std::pair<SwitchId, Port>> ports{};  // sorted
};

struct Routing {
  std::string engine;
  ForwardingTables tables;
  PathSls sls{};
  LaneMaps lanes{};
  // Traffic on SL 0 may take any turn of this tree without closing a loop, so it carries multicast and anchors repairs.
  // Empty if there is no such promise.
  Backbone backbone{};
  std::string remark{};  // what the user should know about how it was made
  // Imported trees. Weft's own routings have none stored, since each of theirs is a part of the backbone.
  std::optional<std::vector<MulticastGroup>> multicast{};
  // The order of the buffers that the engine kept to, if any: a hint that makes a repair quick.
  std::vector<std::uint32_t> ranks{};
  // What an import had to guess about SLs and VLs, each to follow the words "assuming that".
  std::vector<std::string> assumptions{};
  // Those of the fabric's warnings that reading these tables added.
  std::vector<std::string> warnings{};
  // The plugin's settings when it made this. Under others it routes afresh.
  std::string settings{};

  // Such a routing is safe under any SLs and SL-to-VL tables, so a site may keep its own.
  bool needs_only_tables() const { return sls.highest() == 0 && lanes.is_single_lane(); }
};

// The channel that `target`'s packets take from switch `at`; no_id where they arrive or are dropped.
inline ChannelId next_channel(const Fabric& fabric, const ForwardingTables& tables, SwitchId at, TargetId target) {
  return fabric.channel_at(at, tables.port(at, target));
}

// The remark that every imported routing starts with.
inline constexpr std::string_view imported_remark =
    "these are imported tables: any adaptive routing in the switches is neither checked nor modelled";

inline constexpr std::string_view assumes_sl0 = "every path has SL 0";
inline constexpr std::string_view assumes_vl_is_sl = "each SL has the VL of its own number";
inline constexpr std::string_view assumes_one_vl = "all SLs share one VL";
inline constexpr std::string_view assumes_multicast_on_sl0 = "multicast uses SL 0";

}  // namespace weft
