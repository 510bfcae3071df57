// Lists of faults, as `info`, `diff` and `health` show them.
#pragma once

#include "diagnose/fault.hpp"
#include "report/json/json_parts.hpp"

namespace weft {

// Flat rows, so that they are a CSV too.
Json faults_json(const Faults& faults);

// With the kind in front of each.
std::string faults_text(const Faults& faults);

// Those of missing switches too, where the shape tells.
std::uint64_t missing_cables(const Shape& shape, const Faults& faults);

std::string cabling_headline(const Shape& shape, const Faults& faults);
std::string health_headline(const Faults& faults, bool has_counters);
std::string difference_headline(const Faults& faults);

}  // namespace weft
