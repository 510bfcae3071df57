#include <fmt/core.h>
#include <algorithm>
#include <weft/demand.hpp>
#include <weft/error.hpp>

namespace weft {

void require_valid(const Fabric& fabric, const Demand& demand) {
  // Far beyond any count of bytes, and small enough that no sum overflows.
  constexpr double heaviest = 1e30;
  const auto is_weight = [](double weight) { return weight >= 0 && weight <= heaviest; };
  if (!is_weight(demand.all_pairs))
    throw InputError(
        fmt::format("all pairs have the weight {}, which is not from 0 to {}", demand.all_pairs, heaviest));
  const auto require_even = [&](const Servers& servers) {
    for (const std::vector<EndpointId>& ports : servers) {
      if (ports.size() != servers.front().size() ||
          !std::ranges::all_of(ports, [&](EndpointId id) { return fabric.is_host(id); }))
        throw InputError("a list of servers needs hosts of this fabric, and as many on each server");
    }
  };
  require_even(demand.servers);
  for (const Job& job : demand.jobs) require_even(job.servers);
  for (std::size_t i = 0; i < demand.flows.size(); ++i) {
    const Flow& flow = demand.flows[i];
    if (!fabric.is_host(flow.source) || !fabric.is_host(flow.destination))
      throw InputError(fmt::format("flow {} has an end that is not a host of this fabric", i + 1));
    if (!is_weight(flow.weight))
      throw InputError(
          fmt::format("flow {} has the weight {}, which is not from 0 to {}", i + 1, flow.weight, heaviest));
  }
}

}  // namespace weft
