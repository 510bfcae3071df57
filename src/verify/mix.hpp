#pragma once

// Switches get new tables one block at a time, in no order that a subnet manager can choose. In a mix of two routings
// each switch holds either's entry, multicast tree and lanes, and each packet has either's SL.

#include "verify/dependencies.hpp"
#include "verify/senders.hpp"

namespace weft {

class Mix {
 public:
  // As `TableHops<2>` keeps it.
  using Taken = std::vector<std::uint16_t>;

  // `before` may have stale LIDs. The tables of `after` may change while this lives.
  Mix(const Fabric& fabric, const Routing& before, const Routing& after, Uses uses);

  unsigned sl_span() const { return sl_span_; }
  bool only_tables_differ() const { return only_tables_differ_; }
  // Endpoints that send alike under both routings.
  const std::vector<SenderGroup>& senders_at(SwitchId at) const { return senders_[at]; }
  // As a bit mask, which is 0 if the uses leave that traffic out.
  unsigned sls_sent(const SenderGroup& group, TargetId target) const;

  // Adds the dependencies of one LID's packets. Several threads may add at once.
  void add(TargetId target, Dependencies& graph, Taken& taken) const;
  // The same for every LID, and for multicast. If the graph `has_after`, LIDs that fare alike in both are left out.
  void add_all(Dependencies& graph, bool has_after) const;

 private:
  unsigned sls_under(const PathSls& sls, EndpointId source, TargetId target, EndpointId owner, bool to_host) const;

  const Fabric& fabric_;
  const Routing& before_;
  const Routing& after_;
  Uses uses_;
  unsigned sl_span_;
  bool only_tables_differ_;
  IdVector<SwitchId, std::vector<SenderGroup>> senders_;
};

Dependencies mixed_dependencies(const Fabric& fabric, const Routing& before, const Routing& after, Uses uses,
                                unsigned vl_span);

// Of every turn into a channel, and of every endpoint.
bool same_lanes_throughout(const Fabric& fabric, const LaneMaps& one, const LaneMaps& other);

}  // namespace weft
