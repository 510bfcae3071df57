// The forwarding tables in the switches, as far as OpenSM's copies of them tell.

#include "subnet.hpp"

#include <algorithm>

namespace weft::opensm {
namespace {

constexpr unsigned lids_per_block = IB_SMP_DATA_SIZE;

Lid top_of(const osm_switch_t& each) { return std::min(cl_ntoh16(each.switch_info.lin_top), highest_lid); }

void ask_for_first_hops(osm_opensm_t& osm, const osm_switch_t& each) {
  const osm_physp_t* port0 = osm_node_get_physp_ptr(each.p_node, 0);
  if ((port0->port_info.capability_mask & IB_PORT_CAP_HAS_SL_MAP) == 0) return;
  osm_madw_context_t context{};
  context.slvl_context = {osm_node_get_node_guid(each.p_node), port0->port_guid, FALSE};
  for (Port out = 1; out < each.num_ports; ++out) {
    const osm_physp_t* port = osm_node_get_physp_ptr(each.p_node, out);
    if (port == nullptr || port->p_remote_physp == nullptr || port->p_remote_physp->p_node->sw == nullptr) continue;
    osm_req_get(&osm.sm, &port0->dr_path, IB_MAD_ATTR_SLVL_TABLE, cl_hton32(out), FALSE,
                ib_port_info_get_m_key(&port0->port_info), 0, CL_DISP_MSGID_NONE, &context);
  }
}

}  // namespace

void read_back_tables(osm_opensm_t& osm) {
  {
    const Lock lock = lock_exclusively(osm);
    for (osm_switch_t* each : items_of<osm_switch_t>(osm.subn.sw_guid_tbl)) {
      const Lid top = top_of(*each);
      // OpenSM drops an answer that its copy has no room for.
      if (top == 0 || (top >= each->lft_size && osm_switch_prepare_path_rebuild(each, top) != 0)) continue;
      const osm_physp_t* port0 = osm_node_get_physp_ptr(each->p_node, 0);
      osm_madw_context_t context{};
      context.lft_context = {osm_node_get_node_guid(each->p_node), FALSE};
      for (unsigned block = 0; block <= top / lids_per_block; ++block) {
        // No table sends a whole block to port 0, so that is what an unanswered one looks like, to OpenSM too.
        std::fill_n(each->lft + std::size_t{block} * lids_per_block, lids_per_block, 0);
        osm_req_get(&osm.sm, &port0->dr_path, IB_MAD_ATTR_LIN_FWD_TBL, cl_hton32(block), FALSE,
                    ib_port_info_get_m_key(&port0->port_info), 0, CL_DISP_MSGID_NONE, &context);
      }
      ask_for_first_hops(osm, *each);
    }
  }
  wait_for_pending_transactions(&osm.stats);
}

std::map<Guid, control::SwitchTables> tables_read_back(osm_subn_t& subnet) {
  std::map<Guid, control::SwitchTables> all;
  for (const osm_switch_t* each : items_of<osm_switch_t>(subnet.sw_guid_tbl)) {
    control::SwitchTables& tables = all[cl_ntoh64(osm_node_get_node_guid(each->p_node))];
    if (top_of(*each) > 0)
      tables.by_lid.assign(each->lft, each->lft + std::min<std::size_t>(top_of(*each) + 1U, each->lft_size));
    tables.first_hops.resize(each->num_ports);
    for (Port out = 1; out < each->num_ports; ++out) {
      if (const osm_physp_t* port = osm_node_get_physp_ptr(each->p_node, out))
        tables.first_hops[out] = lanes_of(*port, 0);
    }
  }
  return all;
}

std::size_t switches_behind(osm_subn_t& subnet) {
  std::size_t count = 0;
  for (const osm_switch_t* each : items_of<osm_switch_t>(subnet.sw_guid_tbl)) {
    const bool behind = each->new_lft == nullptr || top_of(*each) != each->max_lid_ho ||
                        std::memcmp(each->lft + 1, each->new_lft + 1, each->max_lid_ho) != 0;
    count += behind ? 1U : 0U;
  }
  return count;
}

}  // namespace weft::opensm
