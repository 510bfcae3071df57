#pragma once

#include <weft/report.hpp>

#include "report/json_parts.hpp"
#include "sim/experiments/experiment.hpp"

namespace weft {

// What the result of a closed workload has beyond any other run's.

// In seconds or a part of them, or in cycles where the model has no real time.
std::string time_text(const Experiment& experiment, double cycles);
std::string workload_headline(const Experiment& experiment, const sim::Point& point);
void add_workload(const Experiment& experiment, const Simulation& simulation, Document& document);
Json jobs_json(const Experiment& experiment, const sim::Point& point);
// What is too long for a sweep to store.
void add_workload_json(const Experiment& experiment, const sim::Point& point, Json& json);

// When some of the first job's ranks compute and communicate.
std::string timeline_svg(const Experiment& experiment, const sim::Point& point);

}  // namespace weft
