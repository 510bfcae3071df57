#include "report/metrics.hpp"

#include <fmt/format.h>

#include <cmath>

#include "report/details.hpp"

namespace weft {

void Metrics::declare(std::string_view name, std::string_view help) {
  name_ = fmt::format("weft_{}", name);
  text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name_, help);
}

void Metrics::sample(const Labels& labels, double value) {
  std::vector<std::string> pairs;
  pairs.reserve(labels.size());
  // Without control characters, JSON quotes a text as Prometheus does, and makes it valid UTF-8.
  for (const auto& [name, text] : labels) pairs.push_back(fmt::format("{}={}", name, trim(json_text(printable(text)))));
  text_ += fmt::format("{}{} {}\n", name_, pairs.empty() ? "" : '{' + join(pairs, ",") + '}',
                       std::isnan(value) ? "NaN" : fmt::format("{}", value));
}

std::string to_metrics(const Document& document) {
  Metrics metrics;
  if (document.details->metrics) document.details->metrics(metrics);
  return metrics.text();
}

}  // namespace weft
