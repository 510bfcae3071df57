#pragma once

// How much work a routing may take. Counting steps and not seconds gives the same tables on every machine. A larger
// fabric gets fewer passes of the same work, and never another method.

#include <algorithm>
#include <cmath>

#include <weft/fabric.hpp>

namespace weft {

// The steps that each kind of work may spend. Each is set so that small fabrics get all the passes that help, and large
// ones the fewest that work.
namespace steps {
inline constexpr double balancing = 2e8;
inline constexpr double estimating = 1e7;  // shortest paths that are only a start for several lanes
inline constexpr double negotiating = 2e8;
inline constexpr double annealing = 8e8;
inline constexpr double lowering_peak = 3e8;
inline constexpr double trying_trees = 1e8;
inline constexpr double restarting = 2e6;  // a restart repeats all of the above
inline constexpr double sampled_flows = 1.2e6;
}  // namespace steps

class Budget {
 public:
  explicit Budget(const Fabric& fabric, double effort = 1)
      : effort_(effort), pass_(1 + 1.0 * fabric.host_count * static_cast<double>(fabric.channels.size())) {}

  // How many passes fit, if one takes a step for each host and channel. More effort also raises the most.
  unsigned passes(double steps, unsigned fewest, unsigned most) const {
    return static_cast<unsigned>(
        std::clamp<double>(effort_ * steps / pass_, fewest, most * std::clamp(effort_, 1.0, 4.0)));
  }
  bool affords(double steps, double wanted) const { return wanted <= effort_ * steps; }
  // Slides from the one value to the other, as a fabric grows from about 200 hosts to about 1,000.
  double between(double small, double large) const {
    return std::lerp(large, small, std::clamp(std::log10(effort_ * steps::restarting / pass_) / 1.3, 0.0, 1.0));
  }

 private:
  double effort_;
  double pass_;
};

}  // namespace weft
