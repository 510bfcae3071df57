#pragma once

// Gauges in the text format of Prometheus.

#include <string>
#include <vector>

namespace weft {

class Metrics {
 public:
  using Labels = std::vector<std::pair<std::string_view, std::string>>;

  // Starts the gauge weft_NAME, which the samples after it belong to.
  void declare(std::string_view name, std::string_view help);
  void sample(const Labels& labels, double value);

  template <class Number>
  void gauge(std::string_view name, Number value, std::string_view help) {
    declare(name, help);
    sample({}, static_cast<double>(value));
  }

  const std::string& text() const { return text_; }

 private:
  std::string name_;
  std::string text_;
};

}  // namespace weft
