#include <sys/mman.h>

#include <memory>

#include <weft/routing.hpp>

namespace weft {

ForwardingTables::ForwardingTables(const Fabric& fabric, std::size_t stale_lids)
    : switch_count_(fabric.switches.size()) {
  const std::size_t entries = switch_count_ * (fabric.owner.size() + stale_lids);
  ports_.reserve(entries);
  // Following routes jumps all over the tables, which huge pages speed up. It is only a hint.
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  void* start = ports_.data();
  if (std::size_t size = entries; std::align(huge_page, huge_page, start, size) != nullptr)
    madvise(start, size / huge_page * huge_page, MADV_HUGEPAGE);
  ports_.assign(entries, no_route);
}

}  // namespace weft
