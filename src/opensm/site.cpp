// What the site has set in OpenSM's configuration.

#include "subnet.hpp"

#include <fmt/core.h>

#include <algorithm>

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

SiteSettings settings_of(const osm_subn_opt_t& settings) {
  SiteSettings site{{}, settings.sm_sl != 0, settings.hop_weights_file != nullptr};
#define WEFT_NOTE(name) \
  if (settings.name != decltype(settings.name){}) site.ignored.emplace_back(#name);
  WEFT_IGNORED_SETTINGS(WEFT_NOTE)
#undef WEFT_NOTE
  for (const osm_qos_options_t* each : {&settings.qos_options, &settings.qos_ca_options, &settings.qos_sw0_options,
                                        &settings.qos_swe_options, &settings.qos_rtr_options}) {
    site.own_lane_tables =
        site.own_lane_tables || each->sl2vl != nullptr || each->vlarb_high != nullptr || each->vlarb_low != nullptr;
  }
  return site;
}

}  // namespace

PluginOptions options_of(const osm_subn_opt_t& settings) {
  const bool alone = settings.event_plugin_name == nullptr || plugin_names(settings.event_plugin_name).size() <= 1;
  return parse_options(settings.event_plugin_options, alone);
}

control::Subnet subnet_for(const control::State& state, osm_subn_t& own, control::Log& log) {
  const osm_subn_opt_t& set = own.opt;
  control::Subnet subnet{read_subnet(own), options_of(set)};
  subnet.inactive = inactive_channels(own, subnet.fabric);
  subnet.why_one_lane = why_one_lane(own);
  subnet.lifetimes = {set.subnet_timeout, set.packet_life_time, set.head_of_queue_lifetime,
                      set.leaf_head_of_queue_lifetime};
  subnet.settings = settings_of(set);
  if (state.is_unread) {
    subnet.tables = tables_read_back(own);
    subnet.read_lanes = [&own](const Fabric& fabric) { return read_back_lanes(*own.p_osm, fabric); };
  }
  const auto name = [](const char* file) { return file == nullptr ? "" : file; };
  control::read_site_files(
      state,
      {name(set.hop_weights_file), name(set.cn_guid_file), name(set.io_guid_file), name(set.guid_routing_order_file)},
      subnet, log);
  return subnet;
}

void hide_no_fallback(osm_subn_opt_t& settings, const std::vector<std::string>& own_engines) {
  if (settings.routing_engine_names == nullptr) return;
  std::string list = settings.routing_engine_names;
  std::replace(list.begin(), list.end(), ' ', ',');
  const std::vector<std::string_view> names = split(list, ',');
  if (std::find_first_of(names.begin(), names.end(), own_engines.begin(), own_engines.end()) == names.end()) return;
  for (std::string_view name : names) {
    if (name == "no_fallback")
      std::fill_n(settings.routing_engine_names + (name.data() - list.data()), name.size(), ' ');
  }
}

}  // namespace weft::opensm
