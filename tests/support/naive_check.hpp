#pragma once

#include <weft/routing.hpp>
#include <weft/verify.hpp>

namespace weft::test {

// Walks every pair's route by itself, with nothing from src/check, and expects the verdict to say the same. It also
// expects each loop's witnesses to take the steps that they are blamed for.
void expect_naive_checker_agrees(const Fabric& fabric, const Routing& routing, const Verdict& verdict);

// The same for adaptive groups, by trying every choice at every switch.
void expect_naive_search_agrees(const Fabric& fabric, const Routing& routing, const Verdict& verdict);

// Whether no mix of the two can loop, found the same way. The fabrics may differ only in their LIDs.
bool naive_transition_is_safe(const Fabric& earlier, const Routing& before, const Fabric& fabric, const Routing& after);

}  // namespace weft::test
