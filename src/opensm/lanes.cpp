#include "opensm/lanes.hpp"

#include <fmt/core.h>

#include "opensm/subnet.hpp"
#include "support/text.hpp"

namespace weft::opensm {
namespace {

bool policy_sets_sls(osm_subn_t& subnet) {
  // OpenSM itself reads the file only after routing.
  osm_qos_parse_policy_file(&subnet);
  const osm_qos_policy_t* policy = subnet.p_qos_policy;
  if (policy == nullptr) return false;
  const auto sets_sl = [](const osm_qos_level_t* level) {
    return level != nullptr && level->sl_set != 0 && level->sl != 0;
  };
  for (cl_list_iterator_t rule = cl_list_head(&policy->qos_match_rules); rule != cl_list_end(&policy->qos_match_rules);
       rule = cl_list_next(rule)) {
    if (sets_sl(static_cast<const osm_qos_match_rule_t*>(cl_list_obj(rule))->p_qos_level)) return true;
  }
  return sets_sl(policy->p_default_qos_level);
}

// Empty if Weft may set SLs and SL-to-VL tables.
std::string why_one_lane(osm_subn_t& subnet) {
  if (subnet.opt.qos == 0) return "QoS is off in OpenSM, so it sets no SL-to-VL tables (set qos TRUE)";
  if (policy_sets_sls(subnet)) return "the QoS policy needs its own SLs";
  for (const osm_prtn_t* partition : items_of<osm_prtn_t>(subnet.prtn_pkey_tbl)) {
    const std::span groups(partition->mgrps, static_cast<std::size_t>(partition->nmgrps));
    if (partition->sl == 0 && std::none_of(groups.begin(), groups.end(), [](const osm_mgrp_t* group) {
          return group != nullptr && sl_of(*group) != 0;
        }))
      continue;
    return fmt::format("partition 0x{:04x} needs its own SL", cl_ntoh16(partition->pkey));
  }
  for (osm_switch_t* each : items_of<osm_switch_t>(subnet.sw_guid_tbl)) {
    if ((osm_node_get_physp_ptr(each->p_node, 0)->port_info.capability_mask & IB_PORT_CAP_HAS_SL_MAP) != 0) continue;
    return fmt::format("switch 0x{:016x} has no SL-to-VL tables", cl_ntoh64(osm_node_get_node_guid(each->p_node)));
  }
  return "";
}

}  // namespace

std::string limit_lanes(osm_subn_t& subnet, const Fabric& fabric, EngineOptions& options) {
  std::string why = why_one_lane(subnet);
  if (!why.empty()) {
    options.vls = 1;
  } else if (const unsigned carried = vls_between_switches(fabric, options.vls); carried < options.vls) {
    options.vls = carried;
    why = fmt::format("a link between switches runs only {} (see max_op_vls, and its ports' VLCap)",
                      counted(carried, "VL"));
  }
  if (options.vls == 1) options.sls = 1;
  return why;
}

Installed::Installed(Fabric fabric, Routing routing)
    : fabric_(std::move(fabric)),
      routing_(std::move(routing)),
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
