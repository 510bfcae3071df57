#pragma once

#include <optional>

#include "formats/text/line_reader.hpp"

namespace weft {

// What a GraphML file says about its graph, as far as a fabric needs it.
struct GraphMl {
  struct Node {
    std::string id;
    std::optional<std::string> name{};
    std::optional<std::string> hosts{};
  };

  std::vector<Node> nodes;
  std::vector<std::pair<std::string, std::string>> edges;
  std::optional<std::string> usual_hosts;
  bool is_directed = true;
};

GraphMl parse_graphml(LineReader& reader);

}  // namespace weft
