// The graphs behind the specs: which switches there are, how many hosts each has, and which are linked.

#include "topology/generate/topologies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include <weft/fabric.hpp>

namespace weft {
namespace {

using std::uint32_t;

// Which group each of a group's global ports leads to (Hastings et al., "Comparing global link arrangements for
// dragonfly networks", 2015).
enum class Arrangement : std::uint8_t { absolute, relative, circulant };

struct GlobalLinks {
  uint32_t groups;
  uint32_t per_switch;
  uint32_t per_pair;
  Arrangement arrangement;

  double count() const { return 0.5 * groups * (groups - 1) * per_pair; }

  // Which of `from`'s first groups - 1 global ports leads to `to`.
  uint32_t slot(uint32_t from, uint32_t to) const {
    const uint32_t ahead = (to + groups - from) % groups;
    if (arrangement == Arrangement::absolute) return to < from ? to : to - 1;
    if (arrangement == Arrangement::relative) return ahead - 1;
    return 2 * ahead <= groups ? 2 * (ahead - 1) : 2 * (groups - ahead) - 1;
  }

  // A group has `stride` switches, of which those from `first` on have global ports.
  void add_to(Graph& graph, uint32_t stride, uint32_t first) const {
    for (uint32_t copy = 0; copy < per_pair; ++copy) {
      const auto owner = [&](uint32_t from, uint32_t to) {
        return from * stride + first + (copy * (groups - 1) + slot(from, to)) / per_switch;
      };
      for (uint32_t from = 0; from < groups; ++from) {
        for (uint32_t to = from + 1; to < groups; ++to) graph.links.emplace_back(owner(from, to), owner(to, from));
      }
    }
  }
};

// Every pair of groups gets as many links as the ports allow, unless t says fewer. The other ports stay spare.
GlobalLinks read_global_links(SpecArguments& arguments, uint32_t switches) {
  const uint32_t h = arguments.number("h", 0, highest_port);
  const uint32_t groups = arguments.number("g", 1, switches * h + 1, switches * h + 1);
  const uint32_t most = groups == 1 ? 1 : switches * h / (groups - 1);
  const uint32_t per_pair = arguments.number("t", 1, most, most);
  return {groups, h, per_pair,
          static_cast<Arrangement>(arguments.choice("cabling", {"absolute", "relative", "circulant"}))};
}

GraphPlan plan_dragonfly(SpecArguments& arguments) {
  const uint32_t a = arguments.number("a", 1, highest_port);
  const GlobalLinks global = read_global_links(arguments, a);
  const uint32_t p = arguments.number("p", 0, highest_port);
  const double switches = 1.0 * a * global.groups;
  return {switches, switches * p, switches * (a - 1) / 2 + global.count(), [=] {
            Graph graph;
            for (uint32_t group = 0; group < global.groups; ++group) {
              for (uint32_t i = 0; i < a; ++i) {
                graph.switches.push_back({fmt::format("g{}-s{}", group, i), p});
                for (uint32_t j = 0; j < i; ++j) graph.links.emplace_back(group * a + j, group * a + i);
              }
            }
            global.add_to(graph, a, 0);
            return graph;
          }};
}

GraphPlan plan_dragonfly_plus(SpecArguments& arguments) {
  const uint32_t leaves = arguments.number("leaves", 1, highest_port);
  const uint32_t spines = arguments.number("spines", 1, highest_port);
  const uint32_t p = arguments.number("p", 0, highest_port);
  const GlobalLinks global = read_global_links(arguments, spines);
  const double groups = global.groups;
  return {groups * (leaves + spines), groups * leaves * p, groups * leaves * spines + global.count(), [=] {
            Graph graph;
            for (uint32_t group = 0; group < global.groups; ++group) {
              const uint32_t first = group * (leaves + spines);
              for (uint32_t i = 0; i < leaves; ++i) {
                graph.switches.push_back({fmt::format("g{}-leaf{}", group, i), p});
                for (uint32_t j = 0; j < spines; ++j) graph.links.emplace_back(first + i, first + leaves + j);
              }
              for (uint32_t j = 0; j < spines; ++j) graph.switches.push_back({fmt::format("g{}-spine{}", group, j), 0});
            }
            global.add_to(graph, leaves + spines, leaves);
            return graph;
          }};
}

// How the switches along one dimension of a grid are linked. A ring of two has two parallel cables.
enum class Row : std::uint8_t { ring, line, clique };

Graph build_grid(const std::vector<uint32_t>& sizes, Row row, uint32_t count, uint32_t p) {
  Graph graph;
  graph.switches.resize(count, {"s", p});
  uint32_t stride = 1;
  for (uint32_t size : sizes) {
    for (uint32_t at = 0; at < count; ++at) {
      const uint32_t here = at / stride % size;
      graph.switches[at].label += fmt::format("{}{}", stride == 1 ? "" : "-", here);
      const uint32_t last = row == Row::clique ? size - 1 : std::min(here + 1, row == Row::ring ? size : size - 1);
      for (uint32_t there = here + 1; there <= last; ++there) {
        graph.links.emplace_back(at, at - here * stride + there % size * stride);
      }
    }
    stride *= size;
  }
  return graph;
}

template <Row row>
GraphPlan plan_grid(SpecArguments& arguments) {
  const std::vector<uint32_t> sizes = arguments.sizes();
  const uint32_t p = arguments.number("p", 0, highest_port, 1);
  double switches = 1;
  double links_each = 0;
  for (uint32_t size : sizes) {
    switches *= size;
    links_each += row == Row::clique ? (size - 1) / 2.0 : 1;
  }
  return {switches, switches * p, switches * links_each,
          [=] { return build_grid(sizes, row, static_cast<uint32_t>(switches), p); }};
}

// Three levels of k-port switches: k pods of k/2 leaves and k/2 spines, under k²/4 cores.
GraphPlan plan_fat_tree(SpecArguments& arguments) {
  const uint32_t k = arguments.number("k", 2, highest_port);
  if (k % 2 != 0) arguments.fail("k must be even");
  const uint32_t half = k / 2;
  const uint32_t p = arguments.number("p", 0, highest_port, half);
  const uint32_t per_level = k * half;
  return {2.5 * per_level, 1.0 * per_level * p, 2.0 * per_level * half, [=] {
            Graph graph;
            for (uint32_t i = 0; i < per_level; ++i) {
              graph.switches.push_back({fmt::format("pod{}-leaf{}", i / half, i % half), p});
              for (uint32_t j = 0; j < half; ++j) graph.links.emplace_back(i, per_level + i / half * half + j);
            }
            for (uint32_t i = 0; i < per_level; ++i) {
              graph.switches.push_back({fmt::format("pod{}-spine{}", i / half, i % half), 0});
              for (uint32_t j = 0; j < half; ++j) {
                graph.links.emplace_back(per_level + i, 2 * per_level + i % half * half + j);
              }
            }
            for (uint32_t i = 0; i < half * half; ++i) graph.switches.push_back({fmt::format("core{}", i), 0});
            return graph;
          }};
}

// Starts from a circulant graph, which has the right degrees, and swaps the ends of random pairs of links. The ring
// through all switches stays, so the result is connected; random labels then hide it.
Graph build_random(uint32_t count, uint32_t degree, uint32_t p, uint32_t seed) {
  Graph graph;
  Random random(seed);
  auto& links = graph.links;
  for (uint32_t step = 1; step <= degree / 2; ++step) {
    for (uint32_t at = 0; at < count; ++at) links.emplace_back(at, (at + step) % count);
  }
  for (uint32_t at = 0; at < degree % 2 * count / 2; ++at) links.emplace_back(at, at + count / 2);
  const auto key = [](uint32_t a, uint32_t b) { return std::pair(std::min(a, b), std::max(a, b)); };
  std::set<std::pair<uint32_t, uint32_t>> present;
  for (const auto& [a, b] : links) present.insert(key(a, b));
  const std::size_t movable = links.size() - count;
  for (std::size_t swap = 0; swap < 8 * movable; ++swap) {
    auto& [a, b] = links[count + random.below(movable)];
    auto& [c, d] = links[count + random.below(movable)];
    if (random.below(2) == 0) std::swap(c, d);
    if (a == d || c == b || present.contains(key(a, d)) || present.contains(key(c, b))) continue;
    if (key(a, b) == key(c, d)) continue;
    present.erase(key(a, b));
    present.erase(key(c, d));
    std::swap(b, d);
    present.insert({key(a, b), key(c, d)});
  }
  std::vector<uint32_t> label;
  for (uint32_t at = 0; at < count; ++at) {
    graph.switches.push_back({fmt::format("s{}", at), p});
    label.push_back(at);
  }
  random.shuffle(label);
  for (auto& link : links) link = key(label[link.first], label[link.second]);
  std::sort(links.begin(), links.end());
  return graph;
}

GraphPlan plan_random(SpecArguments& arguments) {
  const uint32_t count = arguments.number("switches", 3, 1U << 20U);
  const uint32_t degree = arguments.number("degree", 2, std::min<uint32_t>(count - 1, highest_port));
  const uint32_t p = arguments.number("p", 0, highest_port, 1);
  const uint32_t seed = arguments.number("seed", 0, UINT32_MAX, 1);
  if (count % 2 != 0 && degree % 2 != 0) arguments.fail("switches and degree cannot both be odd");
  return {1.0 * count, 1.0 * count * p, 0.5 * count * degree, [=] { return build_random(count, degree, p, seed); }};
}

constexpr std::array<Topology, 10> all_topologies{{
    {"dragonfly", "dragonfly:a=8,h=4,p=4[,g=33]", plan_dragonfly},
    {"dragonfly+", "dragonfly+:leaves=8,spines=8,p=8,h=8,g=17", plan_dragonfly_plus},
    {"torus", "torus:8x8x8[,p=2]", plan_grid<Row::ring>},
    {"mesh", "mesh:8x8[,p=2]", plan_grid<Row::line>},
    {"hyperx", "hyperx:12x8,p=7", plan_grid<Row::clique>},
    {"fattree", "fattree:k=16", plan_fat_tree},
    {"tree", "tree:hosts=1000,k=40[,taper=2]", plan_tree},
    {"rails", "rails:servers=128,rails=8,k=64[,taper=1]", plan_rails},
    {"slimfly", "slimfly:q=5[,p=4]", plan_slim_fly},
    {"random", "random:switches=256,degree=8,p=4", plan_random},
}};

}  // namespace

std::span<const Topology> topologies() { return all_topologies; }

}  // namespace weft
