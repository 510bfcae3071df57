#pragma once

#include <weft/pipelines.hpp>
#include <weft/verify.hpp>

#include "routing/carry_over.hpp"

namespace weft {

Change change_between(const Fabric& fabric, const CarriedOver& before, const Routing& after);

}  // namespace weft
