#include <gtest/gtest.h>

#include <weft/formats.hpp>
#include <weft/topology.hpp>

#include "support/fabrics.hpp"

namespace weft::test {
namespace {

std::string signature(const Shape& shape) {
  std::string text(to_string(shape.kind));
  for (const Dimension& dimension : shape.dimensions) text += " " + std::to_string(dimension.size);
  if (shape.group_count > 0) text += " " + std::to_string(shape.group_count) + "x" + std::to_string(shape.group_size);
  if (shape.kind == ShapeKind::tree) text += " " + std::to_string(shape.level_count);
  return text;
}

struct Known {
  std::string spec;
  std::string signature;
};

// Large enough that damage cannot make them another shape.
const std::vector<Known> sturdy_shapes{
    {"torus:8x8", "torus 8 8"},
    {"torus:8x8x8,p=2", "torus 8 8 8"},
    {"torus:4x4x4", "torus 4 4 4"},
    {"torus:3x5x4", "torus 5 4 3"},
    {"torus:2x6x3", "torus 6 3 2"},
    {"torus:4x4x4x4", "torus 4 4 4 4"},
    {"torus:3x3x3x3", "torus 3 3 3 3"},
    {"torus:16x4,cables=2", "torus 16 4"},
    {"torus:20x12", "torus 20 12"},
    {"mesh:8x8", "mesh 8 8"},
    {"mesh:5x4x3", "mesh 5 4 3"},
    {"mesh:3x3x2x2", "mesh 3 3 2 2"},
    {"dragonfly:a=8,h=4,p=4", "dragonfly 33x8"},
    {"dragonfly:a=4,h=2,p=2", "dragonfly 9x4"},
    {"dragonfly:a=6,h=3,p=1,cabling=relative", "dragonfly 19x6"},
    {"dragonfly:a=4,h=2,p=1,cabling=circulant", "dragonfly 9x4"},
    {"dragonfly:a=8,h=4,p=1,g=9", "dragonfly 9x8"},
    {"dragonfly:a=8,h=4,p=1,g=20", "dragonfly 20x8"},
    {"dragonfly:a=4,h=4,p=1", "dragonfly 17x4"},
    {"dragonfly+:leaves=4,spines=4,p=2,h=2", "dragonfly+ 9x8"},
    {"fattree:k=8", "tree 3"},
};

TEST(Shape, ReadsIntactShuffledFabrics) {
  std::vector<Known> shapes = sturdy_shapes;
  shapes.insert(shapes.end(), {{"torus:9", "torus 9"},
                               {"dragonfly:a=8,h=2,p=1,g=2", "dragonfly 2x8"},
                               {"torus:4", "torus 4"},
                               {"torus:3", "torus 3"},
                               {"torus:2", "torus 2"},
                               {"torus:2x2x2", "torus 2 2 2"},
                               {"torus:4x2", "torus 4 2"},
                               {"torus:3x3", "torus 3 3"},
                               {"mesh:7", "mesh 7"},
                               {"mesh:2x2x2", "mesh 2 2 2"},
                               {"mesh:9x2", "mesh 9 2"},
                               {"fattree:k=4", "tree 3"},
                               {"dragonfly:a=5,h=0,p=1", "dragonfly 1x5"},
                               {"dragonfly:a=2,h=3,p=1", "dragonfly 7x2"},
                               {"dragonfly:a=3,h=2,p=1", "dragonfly 7x3"},
                               {"dragonfly:a=3,h=4,p=1", "dragonfly 13x3"},
                               {"dragonfly:a=4,h=1,p=5", "dragonfly 5x4"},
                               {"dragonfly:a=4,h=6,p=1", "dragonfly 25x4"},
                               {"dragonfly+:leaves=3,spines=2,p=2,h=1,g=2", "dragonfly+ 2x5"},
                               {"random:switches=64,degree=6", "irregular"},
                               {"random:switches=256,degree=8", "irregular"}});
  for (const auto& [spec, expected] : shapes) {
    for (std::uint64_t seed = 1; seed <= 3; ++seed) {
      const Shape shape = recognise(shuffled(spec, seed));
      EXPECT_EQ(signature(shape), expected) << spec << " seed " << seed;
      EXPECT_EQ(shape.faults(), 0U) << spec << " seed " << seed;
    }
  }
}

TEST(Shape, ToleratesDeadCablesAndADeadSwitch) {
  for (const auto& [spec, expected] : sturdy_shapes) {
    const std::size_t channels = fabric_of(spec).channels.size();
    for (std::uint64_t seed = 1; seed <= 10; ++seed) {
      const Fabric fabric = shuffled(spec, seed, 0.06, seed % 2);
      const Shape shape = recognise(fabric);
      SCOPED_TRACE(spec + " seed " + std::to_string(seed));
      EXPECT_EQ(signature(shape), expected);
      if (!shape.level.empty()) continue;  // nothing tells how many cables those should have
      EXPECT_EQ(shape.missing_switches, seed % 2);
      EXPECT_EQ(shape.missing_cables, (channels - fabric.channels.size()) / 2);
    }
  }
}

TEST(Shape, DeadCablesDoNotMoveCoordinatesOrGroups) {
  for (const char* spec : {"torus:6x6x5", "torus:7x4x4", "dragonfly:a=6,h=3,p=1"}) {
    const Shape whole = recognise(shuffled(spec, 4));
    Cabling cabling = cabling_of(shuffled(spec, 4));
    for (std::ptrdiff_t i = 0; i < 10; ++i) cabling.cables.erase(cabling.cables.begin() + 7 * i);
    const Shape damaged = recognise(build_fabric(cabling));
    EXPECT_TRUE(whole.group == damaged.group) << spec;
    for (SwitchId at : whole.coordinates.ids()) EXPECT_EQ(whole.coordinates[at][0], damaged.coordinates[at][0]) << spec;
  }
}

TEST(Shape, FindsTwoSwappedCables) {
  for (const char* spec : {"torus:8x8", "torus:6x6x6", "dragonfly:a=8,h=4,p=1"}) {
    Cabling cabling = cabling_of(fabric_of(spec));
    std::swap(cabling.cables[0].ends[1], cabling.cables[cabling.cables.size() / 3].ends[1]);
    const Shape shape = recognise(build_fabric(cabling));
    EXPECT_EQ(shape.kind, recognise(fabric_of(spec)).kind) << spec;
    EXPECT_EQ(std::pair(shape.miscabled.size(), shape.missing_cables), std::pair(2UL, 2UL)) << spec;
  }
}

TEST(Shape, RealFabricsAreTrees) {
  if (!real_fabric("")) GTEST_SKIP() << "WEFT_REAL_FABRICS is unset";
  EXPECT_EQ(signature(recognise(load_routable_fabric(*real_fabric("two-spine.net")))), "tree 2");
  EXPECT_EQ(signature(recognise(load_routable_fabric(*real_fabric("dgx-ndr.net")))), "tree 2");
  EXPECT_EQ(signature(recognise(load_routable_fabric(*real_fabric("selene-compute.net")))), "tree 3");
}

}  // namespace
}  // namespace weft::test
