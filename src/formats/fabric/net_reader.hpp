#pragma once

#include <weft/fabric.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// Reads ibnetdiscover's output, or the net files of ibsim, which are the same records with less in them.
// Nodes without a GUID get the one that ibsim would give them.
Cabling read_net(LineReader& reader);

}  // namespace weft
