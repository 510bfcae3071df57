#include "subnet.hpp"

#include <fmt/format.h>

#include <new>

#include <weft/threads.hpp>

namespace weft::opensm {
namespace {

// A LID counts only if OpenSM has given it to this port: a port that missed its update may still show another's.
Address address_of(osm_subn_t& subnet, const osm_physp_t& port) {
  const Lid lid = cl_ntoh16(osm_physp_get_base_lid(&port));
  const osm_port_t* owner = osm_get_port_by_lid_ho(&subnet, lid);
  const Guid guid = cl_ntoh64(port.port_guid);
  if (owner == nullptr || owner->guid != port.port_guid) return {guid, 0, 0};
  const std::uint8_t lmc = osm_physp_get_lmc(&port);
  return {guid, lid, lid % (1U << lmc) == 0 ? lmc : std::uint8_t{0}};
}

LinkSpeed speed_of(osm_physp_t& switch_port) {
  const ib_port_info_t& info = switch_port.port_info;
  const bool extended =
      (osm_node_get_physp_ptr(switch_port.p_node, 0)->port_info.capability_mask & IB_PORT_CAP_HAS_EXT_SPEEDS) != 0;
  LinkSpeed speed = link_speed_from_masks(info.link_width_active, ib_port_info_get_link_speed_active(&info),
                                          extended ? ib_port_info_get_link_speed_ext_active(&info) : 0U);
  if (speed.signalling == Signalling::qdr && (switch_port.ext_port_info.link_speed_active & FDR10) != 0) {
    speed.signalling = Signalling::fdr10;
  }
  return speed;
}

// Those that the link runs by the end of this sweep.
std::uint8_t vls_of(osm_subn_t& subnet, const osm_physp_t& port) {
  return vls_of_code(
      osm_physp_calc_link_op_vls(&subnet.p_osm->log, &subnet, &port, ib_port_info_get_op_vls(&port.port_info)));
}

Node node_of(osm_subn_t& subnet, osm_node_t& found) {
  const ib_node_info_t& info = found.node_info;
  Node node{info.node_type == IB_NODE_TYPE_ROUTER ? NodeKind::router : NodeKind::adapter, cl_ntoh64(info.node_guid),
            found.print_desc == nullptr ? "" : found.print_desc, std::min(info.num_ports, highest_port)};
  node.system_guid = cl_ntoh64(info.sys_guid);
  node.vendor = cl_ntoh32(ib_node_info_get_vendor_id(&info));
  node.device = cl_ntoh16(info.device_id);
  if (found.sw != nullptr) {
    node.kind = NodeKind::switch_node;
    node.port0 = address_of(subnet, *osm_node_get_physp_ptr(&found, 0));
    node.enhanced_port0 = ib_switch_info_is_enhanced_port0(&found.sw->switch_info) != 0;
  }
  return node;
}

}  // namespace

Fabric read_subnet(osm_subn_t& subnet) {
  Cabling cabling;
  std::unordered_map<const osm_node_t*, NodeId> ids(cl_qmap_count(&subnet.node_guid_tbl));
  cabling.nodes.reserve(cl_qmap_count(&subnet.node_guid_tbl));
  const auto id_of = [&](osm_node_t* node) {
    const auto [entry, fresh] = ids.try_emplace(node, id_at<NodeId>(ids.size()));
    if (fresh) cabling.nodes.add(node_of(subnet, *node));
    return entry->second;
  };
  for (osm_switch_t* each : items_of<osm_switch_t>(subnet.sw_guid_tbl)) {
    const NodeId own = id_of(each->p_node);
    for (Port number = 1; number <= cabling.nodes[own].port_count; ++number) {
      osm_physp_t* port = osm_node_get_physp_ptr(each->p_node, number);
      const osm_physp_t* far = port == nullptr ? nullptr : port->p_remote_physp;
      if (far == nullptr || far->p_remote_physp != port) continue;
      const bool to_switch = osm_node_get_type(far->p_node) == IB_NODE_TYPE_SWITCH;
      if (to_switch && (far->p_node->sw == nullptr || osm_link_is_healthy(port) == 0)) continue;
      const Plug there{id_of(far->p_node), far->port_num, to_switch ? Address{} : address_of(subnet, *far)};
      if (to_switch && std::pair(there.node, there.port) <= std::pair(own, number)) continue;
      cabling.cables.push_back({{Plug{own, number}, there}, speed_of(*port), vls_of(subnet, *port)});
    }
  }
  Fabric fabric = build_fabric(std::move(cabling));
  require_lids(fabric);
  return fabric;
}

osm_switch_t* osm_switch_of(osm_subn_t& subnet, const Fabric& fabric, SwitchId id) {
  cl_map_item_t* item = cl_qmap_get(&subnet.sw_guid_tbl, cl_hton64(fabric.node(id).guid));
  return item == cl_qmap_end(&subnet.sw_guid_tbl) ? nullptr : reinterpret_cast<osm_switch_t*>(item);
}

std::vector<ChannelId> inactive_channels(osm_subn_t& subnet, const Fabric& fabric) {
  std::vector<ChannelId> inactive;
  for (SwitchId at : fabric.switches.ids()) {
    osm_node_t* node = osm_switch_of(subnet, fabric, at)->p_node;
    for (ChannelId id : fabric.leaving(at)) {
      if (osm_physp_get_port_state(osm_node_get_physp_ptr(node, fabric.exit_ports[id])) != IB_LINK_ACTIVE)
        inactive.push_back(id);
    }
  }
  return inactive;
}

SlToVl lanes_of(const osm_physp_t& out, Port in) {
  const ib_slvl_table_t* table = osm_physp_get_slvl_tbl(&out, in);
  return SlToVl::from([&](unsigned sl) { return ib_slvl_table_get(table, static_cast<Sl>(sl)); });
}

void install_tables(osm_subn_t& subnet, const Proven<Stage>& stage) {
  const Fabric& fabric = stage.fabric();
  const ForwardingTables& tables = stage.routing().tables;
  const std::vector<Port> nowhere(fabric.switches.size(), no_route);
  std::vector<const Port*> trees;
  for (TargetId target : fabric.owner.ids()) {
    if (fabric.lid(target) >= trees.size()) trees.resize(fabric.lid(target) + 1U, nowhere.data());
    trees[fabric.lid(target)] = tables.tree(target).data();
  }
  // Weft stores by target and OpenSM by switch. A tile of both at a time keeps each side in the cache.
  constexpr std::size_t lids_per_tile = 128;
  constexpr std::size_t switches_per_tile = 64;
  parallel_for(fabric.switches.size() / switches_per_tile + 1, [&](std::size_t batch) {
    std::vector<std::pair<SwitchId, Port*>> rows;
    std::size_t lids = trees.size();
    for (SwitchId at : id_range<SwitchId>(batch * switches_per_tile,
                                          std::min((batch + 1) * switches_per_tile, fabric.switches.size()))) {
      osm_switch_t* found = osm_switch_of(subnet, fabric, at);
      if (found == nullptr) continue;
      std::memset(found->new_lft, no_route, found->lft_size);
      rows.emplace_back(at, found->new_lft);
      lids = std::min<std::size_t>(lids, found->max_lid_ho + 1U);
    }
    for (std::size_t first = 0; first < lids; first += lids_per_tile) {
      const auto tile = std::span(trees).subspan(first, std::min(lids_per_tile, lids - first));
      for (const auto& [at, row] : rows)
        std::transform(tile.begin(), tile.end(), row + first,
                       [column = raw(at)](const Port* tree) { return tree[column]; });
    }
  });
}

std::vector<const osm_mgrp_t*> groups_in(const osm_mgrp_box_t& box) {
  std::vector<const osm_mgrp_t*> groups;
  for (const cl_list_item_t* item = cl_qlist_head(&box.mgrp_list); item != cl_qlist_end(&box.mgrp_list);
       item = cl_qlist_next(item)) {
    groups.push_back(
        reinterpret_cast<const osm_mgrp_t*>(reinterpret_cast<const char*>(item) - offsetof(osm_mgrp_t, list_item)));
  }
  return groups;
}

Sl sl_of(const osm_mgrp_t& group) { return static_cast<Sl>(cl_ntoh32(group.mcmember_rec.sl_flow_hop) >> 28U); }

void overwrite_multicast(osm_subn_t& subnet, Lid mlid) {
  const auto block = static_cast<std::int16_t>((mlid - IB_LID_MCAST_START_HO) / IB_MCAST_BLOCK_SIZE);
  for (osm_switch_t* each : items_of<osm_switch_t>(subnet.sw_guid_tbl)) {
    osm_mcast_tbl_t& table = each->mcast_tbl;
    if (table.p_mask_tbl != nullptr && mlid <= table.max_mlid_ho)
      table.max_block_in_use = std::max(table.max_block_in_use, block);
  }
}

unsigned install_multicast(osm_subn_t& subnet, const Fabric& fabric, const Backbone& backbone, osm_mgrp_box_t& box) {
  unsigned sls = 0;
  std::vector<EndpointId> members;
  for (const osm_mgrp_t* group : groups_in(box)) {
    for (const osm_mcm_port_t* member : items_of<osm_mcm_port_t>(group->mcm_port_tbl)) {
      sls |= 1U << sl_of(*group);
      const osm_physp_t* port =
          member->port->p_node->sw != nullptr ? member->port->p_physp : member->port->p_physp->p_remote_physp;
      const SwitchId at =
          port == nullptr ? no_id<SwitchId> : find_switch(fabric, cl_ntoh64(osm_node_get_node_guid(port->p_node)));
      if (at != no_id<SwitchId> && fabric.socket(at, port->port_num).endpoint != no_id<EndpointId>)
        members.push_back(fabric.socket(at, port->port_num).endpoint);
    }
  }
  for (const auto& [at, port] : group_on_backbone(fabric, backbone, members).ports) {
    osm_switch_t* found = osm_switch_of(subnet, fabric, at);
    if (found == nullptr) continue;
    if (found->mcast_tbl.p_mask_tbl == nullptr || box.mlid > found->mcast_tbl.max_mlid_ho) {
      throw Refusal(
          fmt::format("switch {} has no room for the multicast LID 0x{:04x}", describe(fabric, at), box.mlid));
    }
    osm_mcast_tbl_set(&found->mcast_tbl, box.mlid, port);
  }
  return sls;
}

}  // namespace weft::opensm
