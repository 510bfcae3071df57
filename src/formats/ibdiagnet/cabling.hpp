#pragma once

// The cabling in ibdiagnet's own two formats. Its .ibnetdiscover and .lst are dialects of the standard ones.

#include <weft/fabric.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

Cabling read_db_csv(LineReader& reader);
Cabling read_net_dump(LineReader& reader);

// LinkWidthActv and LinkSpeedActv, as a .db_csv has them.
std::pair<unsigned, unsigned> db_csv_masks(LinkSpeed speed);

}  // namespace weft
