#include "opensm/lanes.hpp"

#include <fmt/core.h>

#include "support/text.hpp"

namespace weft::opensm {
namespace {

// Empty if Weft may set SLs and SL-to-VL tables.
std::string why_one_lane(osm_subn_t& subnet) {
  if (subnet.opt.qos == 0) return "QoS is off in OpenSM, so it sets no SL-to-VL tables (set qos TRUE)";
  for (osm_switch_t* each : items_of<osm_switch_t>(subnet.sw_guid_tbl)) {
    if ((osm_node_get_physp_ptr(each->p_node, 0)->port_info.capability_mask & IB_PORT_CAP_HAS_SL_MAP) != 0) continue;
    return fmt::format("switch 0x{:016x} has no SL-to-VL tables", cl_ntoh64(osm_node_get_node_guid(each->p_node)));
  }
  return "";
}

}  // namespace

std::string limit_lanes(osm_subn_t& subnet, EngineOptions& options) {
  if (std::string why = why_one_lane(subnet); !why.empty()) {
    options.vls = options.sls = 1;
    return why;
  }
  if (options.vls <= subnet.min_sw_data_vls) return "";
  options.vls = std::max<unsigned>(1, subnet.min_sw_data_vls);
  return fmt::format("a link between switches runs only {} (see max_op_vls)", counted(options.vls, "VL"));
}

Installed::Installed(Fabric fabric, Routing routing)
    : fabric_(std::move(fabric)),
      routing_(std::move(routing)),
      by_lid_(targets_by_lid(fabric_)),
      vl_span_(routing_.lanes.vl_span()) {}

Sl Installed::path_sl(Lid source, Lid destination) const {
  const TargetId from = by_lid_[source];
  const TargetId to = by_lid_[destination];
  return from == no_id<TargetId> || to == no_id<TargetId> ? Sl{0} : routing_.sls.sl(fabric_.owner[from], to);
}

void Installed::fill_sl2vl(const osm_physp_t& port, Port in, Port out, ib_slvl_table_t& table) const {
  // Weft's engines keep every SL on VL 0 at an adapter, and so does a port that they have not seen.
  const SwitchId at = find_switch(fabric_, cl_ntoh64(osm_node_get_node_guid(port.p_node)));
  const bool known = at != no_id<SwitchId> && std::max(in, out) <= fabric_.switches[at].port_count;
  const SlToVl lanes = known ? routing_.lanes.at_turn(at, in, out) : SlToVl{};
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
