#pragma once

#include <span>

namespace weft {

struct Estimate {
  double mean = 0;
  double margin = 0;  // half of the 95% confidence interval; 0 for a single sample
};
Estimate estimate(std::span<const double> samples);

// The least-squares line through evenly spaced samples.
struct Trend {
  double rise = 0;          // from the first sample to the last, over their mean
  double significance = 0;  // the slope over its standard error
};
Trend trend(std::span<const double> samples);

}  // namespace weft
