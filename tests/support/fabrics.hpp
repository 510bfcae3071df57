#pragma once

#include <optional>
#include <string>

#include <weft/basics.hpp>

#include "change/change.hpp"

namespace weft::test {

Fabric fabric_of(const std::string& spec);
// With scrambled GUIDs, ports and names, less a share of its cables and some switches.
Fabric shuffled(const std::string& spec, std::uint64_t seed = 1, double dead_share = 0, std::size_t dead_switches = 0);
// Shuffled too, but the hosts keep their names, which follow the racks.
Fabric racked(const std::string& spec, std::uint64_t seed = 1, double dead_share = 0);

Fabric parse_fabric(const std::string& text);
std::string net_text(const Fabric& fabric);

// Small, with parallel and loopback cables, mixed speeds, dual-port adapters, aggregation nodes, LMC, switches without
// hosts, and sometimes several pieces.
Fabric odd_fabric(std::uint64_t seed);

// A file in $WEFT_REAL_FABRICS, or nothing if that is unset.
std::optional<std::string> real_fabric(const std::string& name);

CheckedRouting routed(const Fabric& fabric, const std::string& engine = "auto", unsigned vls = 4, unsigned sls = 16);

Loads loads_under(const Fabric& fabric, const std::string& engine = "auto", unsigned vls = 4, unsigned sls = 16);

// Shortest paths on one lane with no thought for deadlock.
Routing shortest_routing(const Fabric& fabric);

// The message of the `Error` that `work` throws.
template <class Error = InputError, class Work>
std::string error_of(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

// Without the cable of this channel.
Fabric unplugged(const Fabric& fabric, ChannelId channel);

// How many cases a long test tries: the environment variable's value, or a sample for every day.
unsigned case_count(const char* variable, unsigned sample);

}  // namespace weft::test
