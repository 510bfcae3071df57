#pragma once

#include "pipelines/whatif.hpp"
#include "report/text/text_layout.hpp"

namespace weft {

Facts whatif_facts(const WhatIf& whatif);
Table whatif_table(const WhatIf& whatif, std::size_t most_rows);
std::string whatif_text(const WhatIf& whatif);
std::string whatif_json(const WhatIf& whatif);

}  // namespace weft
