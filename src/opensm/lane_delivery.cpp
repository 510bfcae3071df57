#include "lane_delivery.hpp"

#include <weft/routing.hpp>

namespace weft::opensm {
namespace {

// VL 14 throughout. Path queries read the copy too, and would refuse a path that seemed to use VL 15.
constexpr std::uint8_t unknown = 0xee;

std::pair<Guid, Port> key_of(const osm_physp_t& port) {
  return {cl_ntoh64(osm_node_get_node_guid(port.p_node)), port.port_num};
}

template <class Visit>
void each_switch_port(osm_subn_t& subnet, Visit visit) {
  for (osm_switch_t* each : items_of<osm_switch_t>(subnet.sw_guid_tbl)) {
    for (Port number = 1; number < each->num_ports; ++number) {
      osm_physp_t* port = osm_node_get_physp_ptr(each->p_node, number);
      if (port != nullptr && port->p_remote_physp != nullptr) visit(*port);
    }
  }
}

// What OpenSM leaves of a VL.
unsigned folded(const osm_physp_t& port, unsigned vl) {
  return vl & ((1U << std::max(ib_port_info_get_op_vls(&port.port_info) - 1, 0)) - 1);
}

}  // namespace

osm_physp_t* LaneDelivery::find(const PortKey& key) const {
  osm_node_t* node = osm_get_node_by_guid(&osm_.subn, cl_hton64(key.first));
  return node == nullptr ? nullptr : osm_node_get_physp_ptr(node, key.second);
}

std::uint8_t* LaneDelivery::copy_of(osm_physp_t& port, const Table& table) {
  if (table.attribute == IB_MAD_ATTR_SLVL_TABLE) return osm_physp_get_slvl_tbl(&port, table.index)->raw_vl_by_sl;
  return reinterpret_cast<std::uint8_t*>(&port.vl_arb[table.index]);
}

void LaneDelivery::mark_unknown(const Table& table) const {
  if (osm_physp_t* port = find(table.port)) std::fill_n(copy_of(*port, table), table.bytes.size(), unknown);
}

void LaneDelivery::begin(unsigned vl_span) {
  watched_ = std::exchange(watching_, {});
  due_.clear();
  std::uint8_t needed = 1;
  while (vls_of_code(needed) < vl_span) ++needed;
  if (needed == 1) return;
  each_switch_port(osm_.subn, [&](osm_physp_t& port) {
    const std::uint8_t now = ib_port_info_get_op_vls(&port.port_info);
    const std::uint8_t later = osm_physp_calc_link_op_vls(&osm_.log, &osm_.subn, &port, now);
    const std::uint8_t wanted = port.p_remote_physp->p_node->sw != nullptr ? needed : std::min(needed, later);
    if (now >= wanted) return;
    raised_.emplace_back(key_of(port), now);
    ib_port_info_set_op_vls(&port.port_info, wanted);
  });
}

void LaneDelivery::expect(osm_physp_t& port, Table table) {
  // OpenSM has just zeroed that one's copy. It sends nothing until it has asked about all.
  if (!due_.empty()) mark_unknown(due_.back());
  watching_[{table.port, table.attribute}] = &port;
  const auto earlier = watched_.find({table.port, table.attribute});
  const bool trusted =
      earlier != watched_.end() && earlier->second == &port && port.need_update == 0 && osm_.subn.need_update == 0;
  if (trusted && std::memcmp(copy_of(port, table), table.bytes.data(), table.bytes.size()) == 0) return;
  mark_unknown(table);
  due_.push_back(std::move(table));
}

void LaneDelivery::expect_sl2vl(osm_physp_t& port, Port in, const ib_slvl_table_t& table) {
  ib_slvl_table_t sent{};
  for (Sl sl = 0; sl < sl_count; ++sl) {
    const Vl vl = ib_slvl_table_get(&table, sl);
    ib_slvl_table_set(&sent, sl, vl == drop_vl ? vl : static_cast<Vl>(folded(port, vl)));
  }
  expect(port,
         {key_of(port), IB_MAD_ATTR_SLVL_TABLE, in, {std::begin(sent.raw_vl_by_sl), std::end(sent.raw_vl_by_sl)}});
}

void LaneDelivery::expect_arbitration(osm_physp_t& port, unsigned block, const ib_vl_arb_table_t& table,
                                      unsigned length) {
  std::string bytes;
  for (unsigned i = 0; i < length; ++i)
    bytes += {static_cast<char>(folded(port, table.vl_entry[i].vl)), static_cast<char>(table.vl_entry[i].weight)};
  expect(port, {key_of(port), IB_MAD_ATTR_VL_ARBITRATION, static_cast<std::uint8_t>(block), std::move(bytes)});
}

void LaneDelivery::expect_one_lane(Reset reset) {
  each_switch_port(osm_.subn, [&](osm_physp_t& port) {
    const ib_port_info_t& port0 = osm_node_get_physp_ptr(port.p_node, 0)->port_info;
    if ((port0.capability_mask & IB_PORT_CAP_HAS_SL_MAP) == 0) return;
    const bool limited = ib_port_info_get_op_vls(&port.port_info) == 1 && ib_port_info_get_vl_cap(&port.port_info) > 1;
    if (reset == Reset::on_limited_links && !limited) return;
    for (Port in = 0; in < port.p_node->sw->num_ports; ++in) expect_sl2vl(port, in, {});
  });
}

void LaneDelivery::send(const Table& table) const {
  osm_physp_t* port = find(table.port);
  if (port == nullptr) return;
  mark_unknown(table);
  const bool of_switch = port->p_node->sw != nullptr;
  const unsigned number = of_switch ? port->port_num : 0;
  osm_madw_context_t context{};
  std::uint32_t modifier = 0;
  if (table.attribute == IB_MAD_ATTR_SLVL_TABLE) {
    context.slvl_context = {osm_node_get_node_guid(port->p_node), port->port_guid, TRUE};
    modifier = unsigned{table.index} << 8U | number;
  } else {
    context.vla_context = {osm_node_get_node_guid(port->p_node), port->port_guid, TRUE};
    modifier = (table.index + 1U) << 16U | number;
  }
  const osm_physp_t* keyholder = of_switch ? osm_node_get_physp_ptr(port->p_node, 0) : port;
  osm_req_set(&osm_.sm, osm_physp_get_dr_path_ptr(port), reinterpret_cast<const std::uint8_t*>(table.bytes.data()),
              table.bytes.size(), table.attribute, cl_hton32(modifier), FALSE,
              ib_port_info_get_m_key(&keyholder->port_info), 0, CL_DISP_MSGID_NONE, &context);
}

std::set<Guid> LaneDelivery::finish(Reset reset) {
  const bool to_one_lane = reset != Reset::nowhere;
  {
    const Lock lock = lock_exclusively(osm_);
    for (const auto& [key, code] : std::exchange(raised_, {})) {
      if (osm_physp_t* port = find(key)) ib_port_info_set_op_vls(&port->port_info, code);
    }
    if (to_one_lane) expect_one_lane(reset);
    // No later question came in which to mark the last table, so it is sent once more.
    for (const Table& table : std::span(due_).last(to_one_lane ? due_.size() : std::min<std::size_t>(due_.size(), 1)))
      send(table);
  }
  wait_for_pending_transactions(&osm_.stats);
  const Lock lock = lock_exclusively(osm_);
  std::erase_if(due_, [&](const Table& table) {
    osm_physp_t* port = find(table.port);
    return port == nullptr || std::memcmp(copy_of(*port, table), table.bytes.data(), table.bytes.size()) == 0;
  });
  std::set<Guid> nodes;
  for (const Table& table : std::exchange(due_, {})) nodes.insert(table.port.first);
  return nodes;
}

}  // namespace weft::opensm
