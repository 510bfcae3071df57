#include "subnet.hpp"

#include <cstring>

namespace weft::opensm {
namespace {

ForwardingTables tables_held(osm_subn_t& subnet, const Fabric& fabric) {
  ForwardingTables tables(fabric);
  for (SwitchId at : fabric.switches.ids()) {
    const osm_switch_t* held = osm_switch_of(subnet, fabric, at);
    for (TargetId target : fabric.owner.ids())
      tables.set(at, target, osm_switch_get_port_by_lid(held, fabric.lid(target), OSM_LFT));
  }
  return tables;
}

LaneMaps lanes_held(osm_subn_t& subnet, const Fabric& fabric) {
  LaneMaps lanes;
  for (SwitchId at : fabric.switches.ids()) {
    const std::vector<Port> ports = connected_ports(fabric, at);
    for (Port out : std::span(ports).subspan(1)) {
      const osm_physp_t& port = *osm_node_get_physp_ptr(osm_switch_of(subnet, fabric, at)->p_node, out);
      for (Port in : ports) lanes.set_turn(fabric, at, in, out, lanes_of(port, in));
      if (const EndpointId end = fabric.socket(at, out).endpoint; end != no_id<EndpointId>)
        lanes.set_source(fabric, end, lanes_of(*port.p_remote_physp, 0));
    }
  }
  return lanes;
}

std::vector<MulticastGroup> multicast_held(osm_subn_t& subnet, const Fabric& fabric) {
  std::vector<MulticastGroup> groups;
  for (unsigned mlid = IB_LID_MCAST_START_HO; mlid <= subnet.max_mcast_lid_ho; ++mlid) {
    const auto* box = static_cast<const osm_mgrp_box_t*>(subnet.mboxes[mlid - IB_LID_MCAST_START_HO]);
    if (box == nullptr || groups_in(*box).empty()) continue;
    MulticastGroup group{box->mlid, sl_of(*groups_in(*box).front())};
    for (SwitchId at : fabric.switches.ids()) {
      const osm_mcast_tbl_t& table = osm_switch_of(subnet, fabric, at)->mcast_tbl;
      if (mlid - IB_LID_MCAST_START_HO >= table.mft_depth || osm_mcast_tbl_is_any_port(&table, box->mlid) == 0)
        continue;
      for (Port port : connected_ports(fabric, at)) {
        if (osm_mcast_tbl_is_port(&table, box->mlid, port) != 0) group.ports.emplace_back(at, port);
      }
    }
    if (!group.ports.empty()) groups.push_back(std::move(group));
  }
  return groups;
}

// Nothing if multicast is wanted and there is none.
std::optional<SavedRouting> routing_held(osm_opensm_t& osm, bool of_multicast) {
  const Lock lock = lock_shared(osm);
  const osm_routing_engine* engine = osm.routing_engine_used;
  SavedRouting held{read_subnet(osm.subn),
                    {engine == nullptr || engine->name == nullptr ? "minhop" : engine->name, {}}};
  auto& [fabric, routing] = held;
  if (of_multicast && routing.multicast.emplace(multicast_held(osm.subn, fabric)).empty()) return std::nullopt;
  routing.tables = tables_held(osm.subn, fabric);
  if (osm.subn.opt.qos != 0) routing.lanes = lanes_held(osm.subn, fabric);
  routing.provenance.is_imported = true;
  routing.provenance.knowledge.assume(Part::groups, assumes_static);
  if (engine == nullptr || engine->path_sl == nullptr) return held;
  if (osm.subn.opt.qos == 0) {
    routing.provenance.knowledge.assume(Part::lanes, assumes_one_vl);
    routing.remark = "QoS is off, so OpenSM does not know the SL-to-VL tables";
  }
  routing.sls = sls_by_pair(fabric, [&, &own = fabric](EndpointId source, std::span<char> row) {
    for (TargetId target : own.owner.ids()) {
      row[raw(target)] =
          static_cast<char>(engine->path_sl(engine->context, 0, cl_hton16(own.endpoints[source].address.lid),
                                            cl_hton16(own.lid(target))) %
                            sl_count);
    }
  });
  return held;
}

}  // namespace

void audit(osm_opensm_t& osm, bool of_multicast, control::Log& log) {
  const PluginOptions options = options_of(osm.subn.opt);
  if (std::optional<SavedRouting> held = routing_held(osm, of_multicast))
    control::audit(std::move(*held), options, log);
}

}  // namespace weft::opensm
