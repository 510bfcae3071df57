#include <sys/mman.h>

#include <memory>

#include <weft/error.hpp>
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

void require_fit(const Fabric& fabric, const Routing& routing, bool may_have_stale_lids) {
  const std::size_t lids = routing.tables.targets().size();
  const PathSls& sls = routing.sls;
  const bool tables_fit = (may_have_stale_lids ? lids >= fabric.owner.size() : lids == fabric.owner.size()) &&
                          lids > 0 && routing.tables.tree(TargetId{}).size() == fabric.switches.size();
  const bool sls_fit =
      sls.class_count == 0 ||
      (sls.target_class.size() == lids &&
       sls.source_class.size() == fabric.endpoints.size() + lids - fabric.owner.size() &&
       sls.between.size() == std::size_t{sls.class_count} * sls.class_count && sls.highest() < sl_count);
  const AdaptiveGroups& groups = routing.groups;
  bool groups_fit =
      groups.empty() || (groups.ports.size() == fabric.switches.size() && groups.sls.size() == fabric.switches.size() &&
                         groups.numbers.size() == lids * fabric.switches.size());
  for (std::size_t place = 0; groups_fit && place < groups.numbers.size(); ++place)
    groups_fit = groups.numbers[place] < groups.ports[id_at<SwitchId>(place % groups.ports.size())].size();
  if (!tables_fit || !sls_fit || !groups_fit ||
      (!routing.backbone.empty() && routing.backbone.size() != fabric.switches.size()))
    throw InputError("the routing's tables, SLs or backbone do not have the size of this fabric");
}

}  // namespace weft
