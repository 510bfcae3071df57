#include <fmt/format.h>

#include "report/details.hpp"

namespace weft {

Document document_of(const Calibration& calibration) {
  constexpr double good_fit = 0.15;
  Section table{
      .columns = {"bytes", "latency, us", "model", "bandwidth, MB/s", "model"}, .key = "sizes", .text_columns = 0};
  Json sizes = Json::array();
  std::array<double, 2> worst{};
  for (const Calibration::Size& size : calibration.sizes) {
    Row& row = table.add({grouped(size.bytes)});
    sizes.push_back({{"bytes", size.bytes}});
    for (std::size_t i = 0;
         const auto& [key, figures] : {std::pair("latency_us", size.latency), {"bandwidth_mbs", size.bandwidth}}) {
      for (const double figure : {figures ? figures->first : 0, figures ? figures->second : 0})
        row.cells.push_back(figures ? fmt::format("{:.2f}", figure) : "-");
      sizes.back()[key] = figures ? Json{{"measured", figures->first}, {"model", figures->second}} : Json();
      if (figures) worst.at(i) = std::max(worst.at(i), std::abs(figures->second / figures->first - 1));
      ++i;
    }
  }
  Document document{fmt::format("The model is within {:.1f}% of each latency, and {:.1f}% of each bandwidth",
                                100 * worst[0], 100 * worst[1]),
                    std::ranges::max(worst) <= good_fit ? Mood::good : Mood::warn};
  document.facts = {
      {"links", fmt::format("at least {0}; give a spec speed={0} to match", to_string(calibration.speed))}};
  document.add(std::move(table));
  return with_details(std::move(document), [=] {
    return Json{{"model", calibration.model},
                {"speed", to_string(calibration.speed)},
                {"latency_error", worst[0]},
                {"bandwidth_error", worst[1]},
                {"sizes", sizes}};
  });
}

}  // namespace weft
