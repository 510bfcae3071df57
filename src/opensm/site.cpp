#include "opensm/site.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/fabric/hop_weights.hpp"
#include "formats/fabric/server_lists.hpp"
#include "opensm/log.hpp"

namespace weft::opensm {

PluginOptions options_of(const osm_subn_opt_t& settings) {
  const bool alone = settings.event_plugin_name == nullptr || plugin_names(settings.event_plugin_name).size() <= 1;
  return parse_options(settings.event_plugin_options, alone);
}

SiteSettings site_of(const osm_subn_opt_t& settings) {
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

std::string apply_hop_weights(osm_opensm_t& osm, Fabric& fabric) {
  std::string lines;
  if (osm.subn.opt.hop_weights_file == nullptr) return lines;
  const bool sound = guarded(osm, [&] {
    LineReader reader = LineReader::open(osm.subn.opt.hop_weights_file);
    const std::vector<HopWeight> weights = read_hop_weights(reader);
    set_hop_weights(fabric, weights);
    for (const auto& [guid, port, weight] : weights) lines += fmt::format("{} {} {}\n", guid, port, weight);
  });
  if (!sound) log_error(osm, "routing without the hop_weights_file");
  return lines.empty() ? lines : digest(lines);
}

std::string apply_server_files(osm_opensm_t& osm, TrafficRequest& traffic) {
  const osm_subn_opt_t& settings = osm.subn.opt;
  ServerRules& rules = traffic.servers;
  std::string stated = traffic.for_collectives ? rules.pattern : "all-pairs";
  for (const auto& [file, guids] : {std::pair(settings.cn_guid_file, &rules.compute_guids),
                                    {settings.io_guid_file, &rules.storage_guids},
                                    {settings.guid_routing_order_file, &rules.order_guids}}) {
    if (file == nullptr) continue;
    const bool sound = guarded(osm, [path = file, to = guids] {
      LineReader reader = LineReader::open(path);
      *to = read_guids(reader);
    });
    if (!sound) log_error(osm, fmt::format("routing without {}", file));
    for (Guid guid : *guids) stated += fmt::format(" {}", guid);
    stated += '\n';
  }
  guarded(osm, [&] { stated += join(server_rules(traffic).order); });
  return stated.empty() ? stated : digest(stated);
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
