#include "lanes.hpp"

namespace weft::opensm {

Installed::Installed(Proven<Stage> proven)
    : stage(std::move(proven)),
      by_lid_(targets_by_lid(fabric_)),
      vl_span_(routing_.lanes.vl_span()),
      sets_lanes_(!routing_.needs_only_tables()) {}

Sl Installed::path_sl(Lid source, Lid destination) const {
  const TargetId from = by_lid_[source];
  const TargetId to = by_lid_[destination];
  return from == no_id<TargetId> || to == no_id<TargetId> ? Sl{0} : routing_.sls.sl(fabric_.owner[from], to);
}

void Installed::fill_sl2vl(const osm_physp_t& port, Port in, Port out, ib_slvl_table_t& table) const {
  // Weft's engines keep every SL on VL 0 at an adapter, and so does a port that they have not seen.
  const SwitchId at = find_switch(fabric_, cl_ntoh64(osm_node_get_node_guid(port.p_node)));
  const bool known = at != no_id<SwitchId> && std::max(in, out) <= fabric_.switches[at].port_count;
  // A port without a cable gets the tables of port 0, which is what a later plan expects of it.
  const SlToVl lanes =
      known ? routing_.lanes.at_turn(at, fabric_.socket(at, in).connected() ? in : Port{0}, out) : SlToVl{};
  for (Sl sl = 0; sl < sl_count; ++sl) ib_slvl_table_set(&table, sl, lanes[sl]);
}

// OpenSM's default favours VL 0, which would starve the later part of a route. Block 0 starts the low-priority table.
void Installed::fill_arbitration(ib_vl_arb_table_t& block, unsigned length, unsigned block_number) const {
  constexpr std::uint8_t one_full_packet = 64;  // in units of 64 bytes
  for (unsigned i = 0; i < length; ++i) {
    const bool used = block_number == 0 && i < vl_span_;
    block.vl_entry[i] = {static_cast<Vl>(used ? i : 0), used ? one_full_packet : std::uint8_t{0}};
  }
}

}  // namespace weft::opensm
