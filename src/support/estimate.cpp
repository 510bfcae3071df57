#include "support/estimate.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <cmath>
#include <numeric>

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
