#pragma once

#include <span>

#include <memory>
#include <weft/demand.hpp>
#include <weft/topology.hpp>

namespace weft::sim {

struct Schedule;

struct Pattern {
  IdVector<EndpointId, bool> sends;
  // Where a host sends its next packet. Called from several threads.
  std::function<EndpointId(EndpointId source, Random&)> destination;
  // The kinds of packet that the results tell apart; none if all are alike.
  std::vector<std::string> classes{};
  std::function<std::size_t(EndpointId source, EndpointId destination)> class_of{};
  // The chance that a sender's packet goes to this host. A closed workload has none.
  std::function<double(EndpointId source, EndpointId destination)> share{};
  // Of a closed workload. It decides what each host sends and when, in the place of `destination`.
  std::shared_ptr<const Schedule> schedule{};
  IdVector<EndpointId, double> rates{};  // the share of the load that each host offers; empty if all offer all of it

  double rate_of(EndpointId host) const { return !sends[host] ? 0 : rates.empty() ? 1 : rates[host]; }
};

struct PatternContext {
  const Fabric& fabric;
  const Shape& shape;
  std::vector<EndpointId> hosts;  // those taking part, in the order that numbers them
  bool self_traffic = false;
  std::uint64_t seed = 1;
  std::uint64_t argument = 1;  // the i of adv+i
  std::optional<double> share{};
  std::optional<std::size_t> hot_hosts{};
};

struct PatternKind {
  std::string_view name;
  std::string_view summary;
  // Throws Refusal if it does not fit the fabric.
  Pattern (*make)(const PatternContext&);
};

std::span<const PatternKind> patterns();
// Takes `adv+2`, `hotspot:hosts=2,share=0.1` and mixes such as `3*uniform/adv+1` too. Throws InputError for an unknown
// name.
Pattern make_pattern(std::string_view name, PatternContext context);
// A host with several pairs sends each packet to a random one of its partners.
Pattern pattern_of_pairs(const Fabric& fabric, const std::vector<std::pair<EndpointId, EndpointId>>& pairs);
Pattern pattern_of_flows(const Fabric& fabric, const std::vector<Flow>& flows);

// Each job must be placed.
Pattern pattern_of_schedule(const Fabric& fabric, Schedule schedule);

std::vector<EndpointId> hosts_in_shape_order(const Fabric& fabric, const Shape& shape);

}  // namespace weft::sim
