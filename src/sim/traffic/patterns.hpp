#pragma once

#include <functional>
#include <span>
#include <string>

#include <weft/basics.hpp>
#include <weft/topology.hpp>

namespace weft::sim {

struct Pattern {
  IdVector<EndpointId, bool> sends;
  // Where a host sends its n-th packet. Called from several threads.
  std::function<EndpointId(EndpointId source, std::uint64_t n, Random&)> destination;
  // A closed workload ends after this many packets from each sender; 0 for traffic that goes on at the offered load.
  std::uint64_t packets_each = 0;
  // A host starts a further batch of this many only when it has received as many; 0 if it never waits.
  std::uint64_t batch = 0;
};

struct PatternContext {
  const Fabric& fabric;
  const Shape& shape;
  std::vector<EndpointId> hosts;  // those taking part, in the order that numbers them
  bool self_traffic = false;
  std::uint64_t seed = 1;
  std::uint64_t message_packets = 1;
  std::uint64_t argument = 1;  // the i of adv+i
};

struct PatternKind {
  std::string_view name;
  std::string_view summary;
  // Throws Refusal if it does not fit the fabric.
  Pattern (*make)(const PatternContext&);
};

std::span<const PatternKind> patterns();
// Takes `adv+2` too. Throws InputError for an unknown name.
Pattern make_pattern(std::string_view name, PatternContext context);
// A host with several pairs sends each packet to a random one of its partners.
Pattern pattern_of_pairs(const Fabric& fabric, const std::vector<std::pair<EndpointId, EndpointId>>& pairs);

std::vector<EndpointId> hosts_in_shape_order(const Fabric& fabric, const Shape& shape);

}  // namespace weft::sim
