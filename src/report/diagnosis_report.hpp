#pragma once

#include <weft/pipelines.hpp>

#include "diagnose/fault.hpp"
#include "diagnose/paths.hpp"

namespace weft {

// What `health` or `diff` has found about a fabric.
struct Diagnosis {
  const Fabric& fabric;
  Faults faults;
  std::optional<bool> has_counters{};  // nothing for a comparison
};
std::string diagnosis_headline(const Diagnosis& diagnosis);
std::string diagnosis_text(const Diagnosis& diagnosis);
std::string diagnosis_json(const Diagnosis& diagnosis);
// For two routings, with the differences in their cabling.
std::string cutover_json(const Assessment& before, const Assessment& after, const Faults& faults);
std::string diagnosis_csv(const Faults& faults);

std::string paths_text(const Fabric& fabric, const std::vector<Path>& paths);
std::string paths_json(const Fabric& fabric, const std::vector<Path>& paths);
std::string crossings_text(const Fabric& fabric, const std::vector<Crossing>& crossings);
std::string crossings_json(const Fabric& fabric, const std::vector<Crossing>& crossings);

}  // namespace weft
