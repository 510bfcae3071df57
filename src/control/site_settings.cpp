#include <weft/control.hpp>

#include <fmt/core.h>

namespace weft {

std::vector<std::string> site_warnings(const SiteSettings& settings, const RoutingTraits& routing) {
  std::vector<std::string> warnings;
  warnings.reserve(settings.ignored.size());
  for (const std::string& name : settings.ignored) {
    warnings.push_back(name +
                       (name == "use_ucast_cache"
                            ? " has no effect: Weft checks every sweep, and itself keeps the entries that still work"
                            : " has no effect under Weft's engines"));
  }
  const std::string_view engine = routing.engine;
  if (settings.hop_weights && !traits_of(engine).heeds_hop_weights)
    warnings.push_back(fmt::format("hop_weights_file has no effect on the routes that {}'s own rule fixes", engine));
  const char* when = routing.is_certain ? "as" : "if";
  if (settings.own_lane_tables && routing.sets_lanes) {
    warnings.push_back(fmt::format(
        "qos_sl2vl and qos_vlarb have no effect {} the routing takes several lanes; vls=1 leaves them in force", when));
  }
  if (!routing.sets_sls) return warnings;
  if (settings.sm_sl)
    warnings.push_back(fmt::format("sm_sl has no effect {} the routing sets SLs; the engine weft sets none", when));
  warnings.push_back(
      fmt::format("{} the routing sets SLs, a path query that asks for another SL gets no record, and "
                  "MultiPathRecord always grants "
                  "SL 0, which is safe only where sl0_safe is yes; the engine weft sets none",
                  when));
  return warnings;
}

}  // namespace weft
