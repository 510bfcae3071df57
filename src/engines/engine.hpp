#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "routing/routing.hpp"
#include "shape/shape.hpp"

namespace weft {

enum class TreeSearch : std::uint8_t { breadth_first, depth_first };

struct EngineOptions {
  unsigned vls = 4;  // the most that the routing may use
  unsigned sls = 16;
  std::uint64_t seed = 1;
  TreeSearch tree = TreeSearch::breadth_first;  // for updown
  std::optional<Shape> shape{};                 // if the user has stated it, or the caller knows it already
};

// `route` throws Refusal if the engine does not fit the fabric or the budget. It need not check its result.
struct Engine {
  std::string_view name;
  std::string_view summary;
  Routing (*route)(const Fabric&, const EngineOptions&);
};

std::span<const Engine> engines();

// The shape in the options if it is of that kind, else what the cabling shows.
std::optional<Shape> dragonfly_of(const Fabric& fabric, const EngineOptions& options);
std::optional<Shape> grid_of(const Fabric& fabric, const EngineOptions& options);

// These throw Refusal, naming the cause and an engine that would work.
[[noreturn]] void refuse_shape(const Fabric& fabric, std::string_view engine, std::string_view wanted);
void require_budget(const EngineOptions& options, std::string_view engine, unsigned vls, unsigned sls,
                    std::string_view instead = "weave");

}  // namespace weft
