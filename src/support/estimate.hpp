#pragma once

#include <span>

namespace weft {

struct Estimate {
  double mean = 0;
  double margin = 0;  // half of the 95% confidence interval; 0 for a single sample
};
Estimate estimate(std::span<const double> samples);

// The margin of a time series in which each sample leans towards the one before.
double correlated_margin(std::span<const double> series);

// How much the first mean exceeds the second, as a share of it. The samples are paired, and the second mean is not 0.
Estimate gain(std::span<const double> samples, std::span<const double> baseline);

// The least-squares line through evenly spaced samples.
struct Trend {
  double rise = 0;          // from the first sample to the last, over their mean
  double significance = 0;  // the slope over its standard error
};
Trend trend(std::span<const double> samples);

}  // namespace weft
