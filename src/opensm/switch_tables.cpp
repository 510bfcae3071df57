#include "opensm/switch_tables.hpp"

#include <algorithm>

#include "opensm/subnet.hpp"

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

Change compare_with_switches(osm_subn_t& subnet, const Fabric& fabric, const ForwardingTables& tables) {
  const std::vector<TargetId> by_lid = targets_by_lid(fabric);
  Lid highest = 0;
  for (TargetId target : fabric.owner.ids()) highest = std::max(highest, fabric.lid(target));
  Change change;
  for (SwitchId at : fabric.switches.ids()) {
    const osm_switch_t* found = osm_switch_of(subnet, fabric, at);
    if (found == nullptr) continue;
    const std::uint64_t before = change.entries_changed;
    for (unsigned lid = 1; lid <= std::max(highest, top_of(*found)); ++lid) {
      const Port held = lid <= top_of(*found) && lid < found->lft_size ? found->lft[lid] : no_route;
      const Port wanted = by_lid[lid] == no_id<TargetId> ? no_route : tables.port(at, by_lid[lid]);
      change.entries += held != no_route || wanted != no_route ? 1U : 0U;
      change.entries_changed += held != wanted ? 1U : 0U;
    }
    change.switches_changed += change.entries_changed > before ? 1U : 0U;
  }
  return change;
}

std::optional<ForwardingTables> tables_in_switches(osm_subn_t& subnet, const Fabric& fabric) {
  ForwardingTables tables(fabric);
  for (SwitchId at : fabric.switches.ids()) {
    const osm_switch_t& found = *osm_switch_of(subnet, fabric, at);
    for (TargetId target : top_of(found) == 0 ? IdRange<TargetId>{} : fabric.owner.ids()) {
      const Lid lid = fabric.lid(target);
      if (lid > top_of(found) || lid >= found.lft_size) continue;
      const Port* block = found.lft + std::size_t{lid} / lids_per_block * lids_per_block;
      if (found.lft[lid] == 0 && std::count(block, block + lids_per_block, 0) == lids_per_block) return std::nullopt;
      tables.set(at, target, found.lft[lid]);
    }
  }
  return tables;
}

IdVector<ChannelId, SlToVl> first_hop_lanes(osm_subn_t& subnet, const Fabric& fabric) {
  IdVector<ChannelId, SlToVl> lanes;
  for (const Channel& channel : fabric.channels) {
    osm_node_t* node = osm_switch_of(subnet, fabric, channel.from)->p_node;
    const ib_slvl_table_t* table = osm_physp_get_slvl_tbl(osm_node_get_physp_ptr(node, channel.from_port), 0);
    lanes.add(SlToVl::from([&](unsigned sl) { return ib_slvl_table_get(table, static_cast<Sl>(sl)); }));
  }
  return lanes;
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
