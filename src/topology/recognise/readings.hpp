#pragma once

// One cabling can have several readings. A spec says which is meant, and a dump does not.

#include <weft/topology.hpp>

namespace weft {

// Nothing unless the fabric comes from a spec that names one of the shapes.
std::optional<Shape> shape_of_spec(const Fabric& fabric);

// Adds a warning if the fabric has no spec, and its cabling fits another shape as well as this one.
void warn_of_other_readings(const Fabric& fabric, const Shape& shape, std::vector<std::string>& warnings);

// What the cabling of one fabric shows, each reading worked out when it is first asked for. For one thread.
class Readings {
 public:
  const std::optional<Shape>& levels(const Fabric& fabric) { return once(levels_, recognise_levels, fabric); }
  const std::optional<Shape>& grid(const Fabric& fabric) { return once(grid_, recognise_grid, fabric); }
  const std::optional<Shape>& dragonfly(const Fabric& fabric) { return once(dragonfly_, recognise_dragonfly, fabric); }
  // What `recognise` returns.
  Shape best(const Fabric& fabric);

 private:
  struct Reading {
    bool tried = false;
    std::optional<Shape> shape;
  };

  static const std::optional<Shape>& once(Reading& reading, std::optional<Shape> (*read)(const Fabric&),
                                          const Fabric& fabric) {
    if (!reading.tried) reading = {true, read(fabric)};
    return reading.shape;
  }

  Reading levels_;
  Reading grid_;
  Reading dragonfly_;
};

}  // namespace weft
