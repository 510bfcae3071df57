#pragma once

#include <weft/pipelines.hpp>

namespace weft {

// The request with what its files say about servers, flows and jobs, in place of their names.
RouteRequest with_files_read(const Fabric& fabric, RouteRequest request, std::vector<std::string>& warnings);

}  // namespace weft
