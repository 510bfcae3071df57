#pragma once

#include <string>
#include <vector>

#include <weft/report.hpp>
#include <weft/topology.hpp>

#include "report/text/text_layout.hpp"

namespace weft {

// Under each heading, a line for each thing that is missing, miscabled or slow. Empty lists are left out.
struct Findings {
  std::string heading;
  std::vector<std::string> lines;
};
std::vector<Findings> cabling_findings(const Fabric& fabric, const Shape& shape);

Facts fabric_facts(const Fabric& fabric, const Shape& shape);
// Only the counts, for a fabric just written.
std::string counts_only_json(const Fabric& fabric);

// With roles that the user has a say in.
Facts fabric_facts(const Fabric& fabric, const Shape& shape, const Roles& roles);
std::string fabric_text(const Fabric& fabric, const Shape& shape, const Roles& roles);
std::string fabric_json(const Fabric& fabric, const Shape& shape, const Roles& roles);

}  // namespace weft
