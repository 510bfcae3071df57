#pragma once

// Forwarding and SL-to-VL tables in binary, about a byte for each entry; see docs/formats.md.

#include <istream>

#include <weft/routing.hpp>

#include <weft/files.hpp>

namespace weft {

void write_compact_tables(Output& out, const Fabric& fabric, const Routing& routing);

// Sets the routing's tables and lanes. Throws InputError, naming `name`, if the bytes are damaged or of another fabric.
void read_compact_tables(std::istream& in, const std::string& name, const Fabric& fabric, Routing& routing);

}  // namespace weft
