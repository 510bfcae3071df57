#include "fabric/lids.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <weft/text.hpp>

namespace weft {
namespace {

class LidSpace {
 public:
  // Takes the block if it is aligned, in range and free.
  bool claim(std::size_t first, std::size_t size) {
    if (first == 0 || first % size != 0 || first + size > taken_.size()) return false;
    const auto begin = taken_.begin() + static_cast<std::ptrdiff_t>(first);
    const auto end = begin + static_cast<std::ptrdiff_t>(size);
    if (std::find(begin, end, true) != end) return false;
    std::fill(begin, end, true);
    return true;
  }

  // Large blocks go first, so that single LIDs fill the holes that alignment leaves.
  bool assign(const std::vector<Address*>& addresses) {
    for (std::size_t size = 1U << highest_lmc; size > 0; size /= 2) {
      std::size_t first = size;
      for (Address* address : addresses) {
        if (address->lid_count() != size) continue;
        while (first <= highest_lid && !claim(first, size)) first += size;
        if (first > highest_lid) return false;
        address->lid = static_cast<Lid>(first);
      }
    }
    return true;
  }

 private:
  std::vector<bool> taken_ = std::vector<bool>(highest_lid + 1);
};

}  // namespace

std::size_t lids_needed(const IdVector<EndpointId, Endpoint>& endpoints) {
  std::size_t total = 0;
  std::size_t largest = 1;
  for (const Endpoint& endpoint : endpoints) {
    total += endpoint.address.lid_count();
    largest = std::max<std::size_t>(largest, endpoint.address.lid_count());
  }
  // Smaller blocks can sit below the first of the largest ones.
  std::size_t smaller = 0;
  for (const Endpoint& endpoint : endpoints) {
    if (endpoint.address.lid_count() < largest) smaller += endpoint.address.lid_count();
  }
  return total + (largest - 1) - std::min(smaller, largest - 1);
}

bool settle_lids(IdVector<EndpointId, Endpoint>& endpoints, std::vector<std::string>& warnings) {
  LidSpace space;
  std::vector<Address*> all;
  std::vector<Address*> lacking;
  bool any_stated = false;
  for (EndpointId id : endpoints.ids()) {
    if (endpoints[id].next_plane < id) continue;
    Address& address = endpoints[id].address;
    any_stated = any_stated || address.lid != 0;
    all.push_back(&address);
    if (!space.claim(address.lid, address.lid_count())) lacking.push_back(&address);
  }
  if (lacking.empty()) return true;
  if (!space.assign(lacking)) {
    lacking = all;
    if (!LidSpace().assign(all)) {
      for (Endpoint& endpoint : endpoints) endpoint.address.lid = 0;
      return false;
    }
  }
  for (EndpointId id : endpoints.ids()) {
    if (endpoints[id].next_plane < id) endpoints[id].address.lid = endpoints[endpoints[id].next_plane].address.lid;
  }
  if (any_stated) {
    warnings.push_back(fmt::format(
        "assigned new LIDs to {} whose own were missing, repeated, misaligned or out of range; the first is port GUID "
        "0x{:016x}, now LID {}",
        counted(lacking.size(), "port"), lacking.front()->port_guid, lacking.front()->lid));
  }
  return true;
}

}  // namespace weft
