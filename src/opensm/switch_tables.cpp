// The tables in the switches, as far as OpenSM's copies of them tell.

#include "subnet.hpp"

#include <algorithm>

namespace weft::opensm {
namespace {

constexpr unsigned lids_per_block = IB_SMP_DATA_SIZE;

Lid top_of(const osm_switch_t& each) { return std::min(cl_ntoh16(each.switch_info.lin_top), highest_lid); }

// No switch answers so for the tables that matter, since every packet would be dropped.
constexpr std::uint8_t all_dropped = 0xff;

void ask_for_lanes(osm_opensm_t& osm, const osm_switch_t& each, Port in, Port out) {
  const osm_physp_t* port0 = osm_node_get_physp_ptr(each.p_node, 0);
  ib_slvl_table_t* copy = osm_physp_get_slvl_tbl(osm_node_get_physp_ptr(each.p_node, out), in);
  const bool has_lanes = (port0->port_info.capability_mask & IB_PORT_CAP_HAS_SL_MAP) != 0;
  std::ranges::fill(copy->raw_vl_by_sl, has_lanes ? all_dropped : 0);
  if (!has_lanes) return;
  osm_madw_context_t context{};
  context.slvl_context = {osm_node_get_node_guid(each.p_node), port0->port_guid, FALSE};
  osm_req_get(&osm.sm, &port0->dr_path, IB_MAD_ATTR_SLVL_TABLE, cl_hton32(unsigned{in} << 8U | out), FALSE,
              ib_port_info_get_m_key(&port0->port_info), 0, CL_DISP_MSGID_NONE, &context);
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
    }
  }
  wait_for_pending_transactions(&osm.stats);
}

std::map<Guid, std::vector<Port>> tables_read_back(osm_subn_t& subnet) {
  std::map<Guid, std::vector<Port>> all;
  for (const osm_switch_t* each : items_of<osm_switch_t>(subnet.sw_guid_tbl)) {
    std::vector<Port>& ports = all[cl_ntoh64(osm_node_get_node_guid(each->p_node))];
    if (top_of(*each) > 0)
      ports.assign(each->lft, each->lft + std::min<std::size_t>(top_of(*each) + 1U, each->lft_size));
  }
  return all;
}

control::LanesRead read_back_lanes(osm_opensm_t& osm, const Fabric& fabric) {
  // Some switches at a time, so that the queries do not pile up in memory.
  constexpr std::uint32_t batch = 16;
  for (SwitchId at : fabric.switches.ids()) {
    if (raw(at) % batch == 0) wait_for_pending_transactions(&osm.stats);
    const Lock lock = lock_exclusively(osm);
    const osm_switch_t& own = *osm_switch_of(osm.subn, fabric, at);
    each_turn(fabric, at, [&](Port in, const Channel& out) { ask_for_lanes(osm, own, in, out.from_port); });
  }
  wait_for_pending_transactions(&osm.stats);
  const Lock lock = lock_shared(osm);
  control::LanesRead read;
  for (SwitchId at : fabric.switches.ids()) {
    osm_node_t* node = osm_switch_of(osm.subn, fabric, at)->p_node;
    each_turn(fabric, at, [&](Port in, const Channel& out) {
      const SlToVl table = lanes_of(*osm_node_get_physp_ptr(node, out.from_port), in);
      read.lanes.set_turn(fabric, at, in, out.from_port, table);
      if (table == SlToVl::all_on(drop_vl) && in != out.from_port) read.silent.insert(fabric.node(at).guid);
    });
  }
  return read;
}

std::set<Guid> switches_behind(osm_subn_t& subnet) {
  std::set<Guid> behind;
  for (const osm_switch_t* each : items_of<osm_switch_t>(subnet.sw_guid_tbl)) {
    if (each->new_lft == nullptr || top_of(*each) != each->max_lid_ho ||
        std::memcmp(each->lft + 1, each->new_lft + 1, each->max_lid_ho) != 0)
      behind.insert(cl_ntoh64(osm_node_get_node_guid(each->p_node)));
  }
  return behind;
}

void keep_unproven_cables_down(osm_subn_t& subnet, const control::State& state) {
  const auto end_of = [](const osm_physp_t& port) {
    return control::End(cl_ntoh64(osm_node_get_node_guid(port.p_node)), port.port_num);
  };
  for (const osm_switch_t* each : items_of<osm_switch_t>(subnet.sw_guid_tbl)) {
    for (Port number = 1; number < each->num_ports; ++number) {
      osm_physp_t* port = osm_node_get_physp_ptr(each->p_node, number);
      const osm_physp_t* far = port == nullptr ? nullptr : port->p_remote_physp;
      // OpenSM leaves a port alone that it takes to be down, and reads its state again in the next sweep.
      if (far != nullptr && far->p_node->sw != nullptr && osm_physp_get_port_state(port) != IB_LINK_ACTIVE &&
          state.proven_peer(end_of(*port)) != end_of(*far))
        ib_port_info_set_port_state(&port->port_info, IB_LINK_DOWN);
    }
  }
}

bool resend_multicast(osm_opensm_t& osm) {
  const boolean_t had_failed = std::exchange(osm.subn.subnet_initialization_error, FALSE);
  if (osm.subn.opt.disable_multicast == 0) osm_mcast_mgr_process(&osm.sm, TRUE);
  wait_for_pending_transactions(&osm.stats);
  return std::exchange(osm.subn.subnet_initialization_error, had_failed) == 0;
}

}  // namespace weft::opensm
