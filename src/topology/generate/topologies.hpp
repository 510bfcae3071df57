#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

// The part of a spec after the colon: `8x8x8,p=2`. Errors quote the whole spec.
class SpecArguments {
 public:
  explicit SpecArguments(std::string_view spec);

  // Required unless it has a fallback.
  std::uint32_t number(std::string_view key, std::uint32_t lowest, std::uint32_t highest,
                       std::optional<std::uint32_t> fallback = std::nullopt);
  std::optional<std::string_view> text(std::string_view key);
  // The position of the value among `choices`; the first is the default.
  std::size_t choice(std::string_view key, const std::vector<std::string>& choices);
  // The leading `8x8x8`.
  std::vector<std::uint32_t> sizes();

  // Call once every key has been asked for: any other key is a mistake.
  void reject_others() const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::string_view spec_;
  std::vector<std::pair<std::string_view, std::string_view>> given_;  // the sizes have an empty key
  std::vector<std::string> asked_;
  bool sizes_asked_ = false;
};

struct Graph {
  struct Vertex {
    std::string label;
    std::uint32_t hosts;
    // For a rail-optimised leaf: its hosts are this rail of the servers from `first_server` on.
    std::optional<std::uint32_t> rail{};
    std::uint32_t first_server = 0;
  };
  std::vector<Vertex> switches;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> links;  // ports are handed out in this order
  std::uint32_t ports = 0;                                     // of each switch, if the design fixes them
};

// The size is known before the graph is built, so that a spec past a limit is refused at once.
struct GraphPlan {
  double switches;
  double hosts;
  double links;
  std::function<Graph()> build;
};

struct Topology {
  std::string_view name;
  std::string_view example;
  GraphPlan (*plan)(SpecArguments&);
};

std::span<const Topology> topologies();

GraphPlan plan_tree(SpecArguments& arguments);
GraphPlan plan_rails(SpecArguments& arguments);
GraphPlan plan_slim_fly(SpecArguments& arguments);

}  // namespace weft
