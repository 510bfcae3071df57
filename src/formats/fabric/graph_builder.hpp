#pragma once

// Networks as researchers keep them: switches and links, with no ports or GUIDs. See docs/fabrics.md.

#include <map>

#include <weft/topology.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

inline std::uint32_t hosts_in(std::string_view text) {
  return static_cast<std::uint32_t>(whole_number("the number of hosts", without_fraction(trim(text)), 0, highest_port));
}

class GraphBuilder {
 public:
  explicit GraphBuilder(std::uint32_t hosts) : hosts_(hosts) {}

  std::uint32_t number_of(std::string_view key) {
    const auto [entry, is_new] = numbers_.emplace(key, graph.switches.size());
    if (is_new) graph.switches.emplace_back(printable(key), hosts_);
    return entry->second;
  }

  void add_cable(std::string_view from, std::string_view to) {
    const std::uint32_t one = number_of(from);
    graph.cables.emplace_back(one, number_of(to));
  }

  // A link that is listed from both of its ends is one cable. One that is repeated is several.
  void link(std::string_view from, std::string_view to) {
    const std::uint32_t one = number_of(from);
    const std::uint32_t other = number_of(to);
    if (++listed_[{one, other}] > (one == other ? 0 : listed_[{other, one}])) graph.cables.emplace_back(one, other);
  }

  void set_hosts(std::string_view key, std::string_view count) {
    const std::uint32_t hosts = hosts_in(count);
    if (stated_.emplace(number_of(key), hosts).first->second != hosts)
      throw InputError("this switch was given another number of hosts before");
    graph.switches[number_of(key)].second = hosts;
  }

  Cabling finish(const LineReader& reader) const {
    return blaming(reader.name(), [&] { return cabling_of(graph); });
  }

  SwitchGraph graph;

 private:
  std::uint32_t hosts_;
  std::map<std::string, std::uint32_t, std::less<>> numbers_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> listed_;
  std::map<std::uint32_t, std::uint32_t> stated_;  // hosts, by switch
};

}  // namespace weft
