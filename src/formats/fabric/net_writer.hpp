#pragma once

#include <weft/fabric.hpp>

#include "formats/text/output.hpp"

namespace weft {

// In ibnetdiscover's format, which ibsim loads too.
void write_net(Output& out, const Fabric& fabric);

// With the records in a random order.
void write_shuffled_net(Output& out, const Fabric& fabric, std::uint64_t seed);

}  // namespace weft
