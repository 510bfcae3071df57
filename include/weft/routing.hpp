#pragma once

// What an engine computes and the switches hold: forwarding tables, path SLs, SL-to-VL tables, multicast.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <weft/fabric.hpp>
#include <weft/knowledge.hpp>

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

using Vl = std::uint8_t;
inline constexpr Vl drop_vl = 15;  // an SL mapped here is discarded
inline constexpr unsigned data_vl_count = 15;

// One SL-to-VL table: four bits for each SL.
struct SlToVl {
  std::uint64_t nibbles = 0;

  Vl operator[](unsigned sl) const { return static_cast<Vl>(nibbles >> (4 * sl) & 15U); }
  void set(unsigned sl, unsigned vl) { nibbles = (nibbles & ~(15ULL << (4 * sl))) | std::uint64_t{vl} << (4 * sl); }
  bool operator==(const SlToVl&) const = default;
  // One more than the highest data VL of the SLs from 0 to `highest`.
  unsigned vl_span(Sl highest = sl_count - 1) const;

  static SlToVl all_on(unsigned vl) { return {vl * 0x1111111111111111U}; }

  template <class VlOf>
  static SlToVl from(VlOf vl_of) {
    SlToVl table;
    for (unsigned sl = 0; sl < sl_count; ++sl) table.set(sl, vl_of(sl));
    return table;
  }
};

// The SL-to-VL table of every (switch, in port, out port) and of every adapter port. All start as "every SL on VL 0",
// which takes no memory. Fabrics have few distinct tables, so each is stored once and named by two bytes.
class LaneMaps {
 public:
  SlToVl at_turn(SwitchId at, Port in, Port out) const {
    return of_turn_.empty() ? SlToVl{} : distinct_[of_turn_[slot(at, in, out)]];
  }
  SlToVl at_source(EndpointId source) const { return of_source_.empty() ? SlToVl{} : distinct_[of_source_[source]]; }

  // Throws InputError past 65,536 distinct tables.
  void set_turn(const Fabric& fabric, SwitchId at, Port in, Port out, SlToVl table);
  void set_source(const Fabric& fabric, EndpointId source, SlToVl table);

  bool is_single_lane() const { return distinct_.size() == 1; }
  // One more than the highest data VL that any table has.
  unsigned vl_span() const;
  // Whether any table discards one of the SLs from 0 to `highest`.
  bool drops_any(Sl highest) const;

 private:
  struct Block {
    std::size_t first;
    std::size_t ports;
  };

  std::size_t slot(SwitchId at, Port in, Port out) const { return blocks_[at].first + in * blocks_[at].ports + out; }
  std::uint16_t number_of(SlToVl table);

  std::vector<SlToVl> distinct_{SlToVl{}};
  std::unordered_map<std::uint64_t, std::uint16_t> numbers_{{0, 0}};
  IdVector<SwitchId, Block> blocks_;
  std::vector<std::uint16_t> of_turn_;
  IdVector<EndpointId, std::uint16_t> of_source_;
};

// The VL of the hop after each channel, if the tables are that simple: no SL matters or is dropped, and every route
// starts on VL 0. Such a routing is safe under any SLs if it is under one.
std::optional<IdVector<ChannelId, Vl>> lanes_by_turn(const Fabric& fabric, const LaneMaps& lanes);

// At every turn into a channel, and at every endpoint.
bool same_lanes(const Fabric& fabric, const LaneMaps& one, const LaneMaps& other);

// Calls `visit(in port, out channel)` for each way from a connected port of the switch into a channel.
template <class Visit>
void each_turn(const Fabric& fabric, SwitchId at, Visit visit) {
  for (Port in : connected_ports(fabric, at)) {
    for (ChannelId out : fabric.leaving(at)) visit(in, fabric.channels[out]);
  }
}

// Engines produce a `Routing`, readers import it, and the checker, the writers and
// the simulator cannot tell the two apart.

inline constexpr Port no_route = 255;

// The output port for each (target, switch). One target's ports lie together, because they form the tree that engines
// build and the checker walks.
class ForwardingTables {
 public:
  ForwardingTables() = default;
  // Switches may also hold entries for LIDs that no port has any more. These come after the fabric's own targets.
  explicit ForwardingTables(const Fabric& fabric, std::size_t stale_lids = 0);

  bool empty() const { return ports_.empty(); }
  IdRange<TargetId> targets() const { return id_range<TargetId>(0, empty() ? 0 : ports_.size() / switch_count_); }
  Port port(SwitchId at, TargetId target) const { return ports_[raw(target) * switch_count_ + raw(at)]; }
  void set(SwitchId at, TargetId target, Port port) { ports_[raw(target) * switch_count_ + raw(at)] = port; }

  // Indexed by raw(SwitchId).
  std::span<const Port> tree(TargetId target) const { return {&ports_[raw(target) * switch_count_], switch_count_}; }
  std::span<Port> tree(TargetId target) { return {&ports_[raw(target) * switch_count_], switch_count_}; }

  bool has_tree_of(const ForwardingTables& other, TargetId target) const {
    const std::span<const Port> own = tree(target);
    return std::equal(own.begin(), own.end(), other.tree(target).begin());
  }
  bool operator==(const ForwardingTables&) const = default;

 private:
  std::size_t switch_count_ = 0;
  std::vector<Port> ports_;
};

// Adaptive routing in hardware. Where an entry has a group, a packet may leave by the entry's port or by any port of
// the group, but never by the one that it came in on.
struct AdaptiveGroups {
  IdVector<SwitchId, std::vector<std::vector<Port>>> ports;  // of each switch's groups; its group 0 is empty
  IdVector<SwitchId, std::uint16_t> sls;                     // a bit for each SL that the switch routes by them
  std::vector<std::uint16_t> numbers;  // the group of each (target, switch), laid out as the tables

  // With every entry in group 0.
  static AdaptiveGroups for_fabric(const Fabric& fabric) {
    return {{fabric.switches.size(), std::vector<std::vector<Port>>(1)},
            IdVector<SwitchId, std::uint16_t>(fabric.switches.size(), UINT16_MAX),
            std::vector<std::uint16_t>(fabric.switches.size() * fabric.owner.size())};
  }

  bool empty() const { return numbers.empty(); }
  std::size_t place(SwitchId at, TargetId target) const { return raw(target) * ports.size() + raw(at); }
  std::span<const Port> of(SwitchId at, TargetId target, Sl sl) const {
    if (empty() || (sls[at] >> sl & 1) == 0) return {};
    return ports[at][numbers[place(at, target)]];
  }
  bool operator==(const AdaptiveGroups&) const = default;
};

// The entries that have a group.
inline std::size_t adaptive_entries(const AdaptiveGroups& groups) {
  return groups.numbers.size() - static_cast<std::size_t>(std::count(groups.numbers.begin(), groups.numbers.end(), 0));
}

// A spanning tree of each piece, as the channel from each switch to its parent; no_id at the roots.
using Backbone = IdVector<SwitchId, ChannelId>;

// A switch copies the group's packets to each of its listed ports but the one that they came in on.
struct MulticastGroup {
  Lid mlid = 0;
  Sl sl = 0;
  std::vector<std::pair<SwitchId, Port>> ports{};  // sorted

  bool operator==(const MulticastGroup&) const = default;
};

// Where a routing came from. No switch holds any of it.
struct Provenance {
  bool is_imported = false;  // read from dumps or from another engine, and not made by Weft
  Knowledge knowledge{};
  // Those of the fabric's warnings that reading the tables added.
  std::vector<std::string> warnings{};
  // The plugin's settings when it made the routing. Under others it routes afresh.
  std::string settings{};
  // Cables that it was told to leave unused, each by the GUID and port of one end.
  std::vector<std::pair<Guid, Port>> drained{};
};

// All that a routing folder stores: what the hardware holds, its origin, and what its engine needs to repair it.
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
  Provenance provenance{};
  AdaptiveGroups groups{};

  bool has_trees() const { return multicast || !backbone.empty(); }
  // Such a routing is safe under any SLs and SL-to-VL tables, so a site may keep its own.
  bool needs_only_tables() const { return sls.highest() == 0 && lanes.is_single_lane(); }
};

// Throws InputError unless the routing has this fabric's size.
void require_fit(const Fabric& fabric, const Routing& routing, bool may_have_stale_lids);

// Calls `visit(port)` for each port that a packet may leave the switch by. The entry's own may have no cable. If the
// port that it came in on does not matter, `in` is `no_route`.
template <class Visit>
void each_way(const Fabric& fabric, const Routing& routing, SwitchId at, Port in, TargetId target, Sl sl, Visit visit) {
  const Port fixed = routing.tables.port(at, target);
  const std::span<const Port> group = routing.groups.of(at, target, sl);
  if (group.empty() || fixed != in || fixed == no_route) visit(fixed);
  for (Port port : group) {
    if (port != in && port != fixed && fabric.socket(at, port).connected()) visit(port);
  }
}

// The channel that `target`'s packets take from switch `at`; no_id where they arrive or are dropped.
inline ChannelId next_channel(const Fabric& fabric, const ForwardingTables& tables, SwitchId at, TargetId target) {
  return fabric.channel_at(at, tables.port(at, target));
}

// The smallest part of the backbone that joins the members, in each piece of the fabric.
MulticastGroup group_on_backbone(const Fabric& fabric, const Backbone& backbone,
                                 const std::vector<EndpointId>& members);

// The imported groups, or else the whole backbone, which covers every tree that Weft builds on it.
// Nothing if the routing has neither.
std::optional<std::vector<MulticastGroup>> multicast_groups(const Fabric& fabric, const Routing& routing);

}  // namespace weft
