#include "support/estimate.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace weft {

Estimate estimate(std::span<const double> samples) {
  if (samples.empty()) return {};
  const auto count = static_cast<double>(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  if (samples.size() == 1) return {mean, 0};
  double squares = 0;
  for (double sample : samples) squares += (sample - mean) * (sample - mean);
  return {mean,
          boost::math::quantile(boost::math::students_t(count - 1), 0.975) * std::sqrt(squares / (count - 1) / count)};
}

double correlated_margin(std::span<const double> series) {
  const Estimate plain = estimate(series);
  double squares = 0;
  double products = 0;
  for (std::size_t i = 0; i < series.size(); ++i) {
    squares += (series[i] - plain.mean) * (series[i] - plain.mean);
    if (i > 0) products += (series[i] - plain.mean) * (series[i - 1] - plain.mean);
  }
  if (squares == 0) return 0;
  // A short series understates its own correlation by about this much.
  const double seen = products / squares;
  const double correlation = std::clamp(seen + (1 + 4 * seen) / static_cast<double>(series.size()), 0.0, 0.99);
  return plain.margin * std::sqrt((1 + correlation) / (1 - correlation));
}

Estimate gain(std::span<const double> samples, std::span<const double> baseline) {
  const double base = estimate(baseline).mean;
  const double ratio = estimate(samples).mean / base;
  std::vector<double> residuals;
  for (std::size_t i = 0; i < std::min(samples.size(), baseline.size()); ++i)
    residuals.push_back(samples[i] - ratio * baseline[i]);
  return {ratio - 1, estimate(residuals).margin / base};
}

Trend trend(std::span<const double> samples) {
  const auto count = static_cast<double>(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  if (samples.size() < 3 || mean == 0) return {};
  double xx = 0;
  double xy = 0;
  double yy = 0;
  double x = -(count - 1) / 2;
  for (double sample : samples) {
    xx += x * x;
    xy += x * (sample - mean);
    yy += (sample - mean) * (sample - mean);
    ++x;
  }
  const double slope = xy / xx;
  const double unexplained = std::max(yy - slope * xy, 1e-12 * mean * mean);
  return {slope * (count - 1) / mean, slope / std::sqrt(unexplained / (count - 2) / xx)};
}

}  // namespace weft
