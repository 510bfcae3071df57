#include "jobs/route.hpp"

#include <array>

#include "check/check.hpp"

namespace weft {

std::vector<std::string> engine_names() {
  std::vector<std::string> names = names_of(engines());
  names.insert(names.begin(), "auto");
  return names;
}

std::span<const Setting<RouteRequest>> route_settings() {
  using Text = std::string_view;
  static constexpr auto settings = std::to_array<Setting<RouteRequest>>({
      {"vls", "N", "the most virtual lanes to use (default 4)",
       [](RouteRequest& to, Text key, Text text) {
         to.options.vls = static_cast<unsigned>(whole_number(key, text, 1, data_vl_count));
       }},
      {"sls", "N", "the most service levels to use (default 16); 1 guarantees sl0_safe",
       [](RouteRequest& to, Text key, Text text) {
         to.options.sls = static_cast<unsigned>(whole_number(key, text, 1, sl_count));
       }},
      {"seed", "S", "seeds the engine's random choices (default 1)",
       [](RouteRequest& to, Text key, Text text) { to.options.seed = whole_number(key, text, 0, UINT64_MAX); }},
  });
  return settings;
}

CheckedRouting route_and_check(const Fabric& fabric, const RouteRequest& request) {
  one_of("engine", request.engine, engine_names());
  const bool automatic = request.engine == "auto";
  CheckedRouting checked{
      find_named(engines(), "engine", automatic ? "weave" : request.engine).route(fabric, request.options)};
  checked.verdict = check(fabric, checked.routing);
  if (automatic) checked.reason = "it routes any fabric on one lane";
  return checked;
}

}  // namespace weft
