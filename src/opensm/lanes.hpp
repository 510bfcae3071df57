#pragma once

// The answers to OpenSM's questions about SLs and VLs.

#include <weft/verify.hpp>

#include "osm.hpp"

namespace weft::opensm {

// A routing that the switches hold, indexed as OpenSM asks about it.
class Installed {
 public:
  explicit Installed(Proven<Stage> proven);

  const Proven<Stage> stage;
  bool sets_lanes() const { return sets_lanes_; }

  Sl path_sl(Lid source, Lid destination) const;
  void fill_sl2vl(const osm_physp_t& port, Port in, Port out, ib_slvl_table_t& table) const;
  void fill_arbitration(ib_vl_arb_table_t& block, unsigned length, unsigned block_number) const;

 private:
  const Fabric& fabric_ = stage.fabric();
  const Routing& routing_ = stage.routing();
  std::vector<TargetId> by_lid_;
  unsigned vl_span_;
  bool sets_lanes_;
};

}  // namespace weft::opensm
