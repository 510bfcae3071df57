#pragma once

#include <cstddef>
#include <string>

#include "fabric/fabric.hpp"

namespace weft {

// `source` is a file, `-` for standard input, a spec, or a folder with a routing. A spec with more than `most_hosts` is
// refused unbuilt.
Fabric load_fabric(const std::string& source, std::size_t most_hosts);

// As `load_fabric`, for work that needs forwarding tables, and so a LID for every port.
Fabric load_routable_fabric(const std::string& source);

}  // namespace weft
