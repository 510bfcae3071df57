#pragma once

// What OpenSM can give a routing by way of SLs and VLs, and the answers to its questions about them.

#include <string>
#include <vector>

#include <weft/engine.hpp>

#include "opensm/osm.hpp"

namespace weft::opensm {

// OpenSM silently folds a VL that a port lacks onto another, so the budget must be cut beforehand.
// Returns why it was cut; empty if it was not.
std::string limit_lanes(osm_subn_t& subnet, const Fabric& fabric, EngineOptions& options);

// A routing that the switches hold, indexed as OpenSM asks about it.
class Installed {
 public:
  Installed(Fabric fabric, Routing routing);

  const Fabric& fabric() const { return fabric_; }
  const Routing& routing() const { return routing_; }
  bool sets_lanes() const { return sets_lanes_; }

  Sl path_sl(Lid source, Lid destination) const;
  void fill_sl2vl(const osm_physp_t& port, Port in, Port out, ib_slvl_table_t& table) const;
  void fill_arbitration(ib_vl_arb_table_t& block, unsigned length, unsigned block_number) const;

 private:
  Fabric fabric_;
  Routing routing_;
  std::vector<TargetId> by_lid_;
  unsigned vl_span_;
  bool sets_lanes_;
};

}  // namespace weft::opensm
