#pragma once

#include <map>

#include <weft/report.hpp>

#include "report/json_parts.hpp"
#include "sim/sweep/study.hpp"
#include "support/estimate.hpp"

namespace weft {

// One routing under one traffic, over all loads. Estimates are across the seeds.
struct Curve {
  struct AtLoad {
    Estimate accepted;
    Estimate latency;
    bool steady = false;              // for most seeds
    std::vector<double> latencies{};  // by seed
  };

  std::string routing;
  Json first_result;  // for what all its points share
  std::map<double, AtLoad> loads;
  std::size_t seeds = 0;
  Estimate throughput;  // each seed's highest accepted load that is sustained
  Estimate saturation;  // each seed's highest steady load; the margin includes the step to the next that was tried
  double at_highest_load = 0;
  bool deadlocked = false;
  std::vector<double> throughputs{};  // by seed
  std::vector<double> saturations{};
  std::optional<double> ceiling{};  // its upper bound, as a mean over the seeds
  bool is_searched = false;         // else the saturation load is one of the listed loads, and may be higher

  // The highest load that is steady for most seeds; 0 if there is none.
  double last_steady_load() const;
};

// The curves that differ only in their routing.
struct Panel {
  std::string part;
  std::string fabric;
  std::string variant;
  std::string traffic;
  std::vector<Curve> curves;

  const Curve* find(const std::string& routing) const;
};

std::vector<Panel> summarise_study(const std::vector<Json>& records);
// Each record as one object.
Json flat_rows(const std::vector<Json>& records);

Document study_document(const Study& study, const std::vector<Panel>& panels, const Json& rows);
// The throughput curves of every panel.
std::string study_svg(const std::vector<Panel>& panels);

}  // namespace weft
