#include <fmt/core.h>

#include <algorithm>

#include <weft/control.hpp>

namespace weft::control {

Flaps::Unsteady Flaps::note(const Fabric& fabric, const std::vector<ChannelId>& inactive, double now, double steady) {
  constexpr std::size_t losses_of_a_flap = 3;
  std::map<End, bool> is_active;
  for (ChannelId id : fabric.channels.ids()) {
    const Channel& channel = fabric.channels[id];
    if (id < channel.reverse)
      is_active.emplace_hint(is_active.end(), End(fabric.node(channel.from).guid, channel.from_port),
                             !std::binary_search(inactive.begin(), inactive.end(), id));
  }
  for (const auto& [end, was_active] : was_active_) {
    const auto found = is_active.find(end);
    if (found != is_active.end() && (found->second || !was_active)) continue;
    troubled_[end].losses.push_back(now);
    troubled_[end].up_since = now;
  }
  Unsteady unsteady{{}, steady};
  for (auto& [end, history] : troubled_) {
    if (!was_active_.contains(end)) history.up_since = now;
    std::erase_if(history.losses, [&](double time) { return now - time >= steady; });
    const double left = history.up_since + steady - now;
    history.is_kept_out = left > 0 && (history.is_kept_out || history.losses.size() >= losses_of_a_flap);
    if (!history.is_kept_out || !is_active.contains(end)) continue;
    unsteady.cables.push_back(fmt::format("0x{:016x}:{}", end.first, end.second));
    unsteady.seconds_until_next = std::min(unsteady.seconds_until_next, left);
  }
  std::erase_if(troubled_, [](const auto& each) { return each.second.losses.empty() && !each.second.is_kept_out; });
  was_active_ = std::move(is_active);
  return unsteady;
}

void Flaps::bring_up(const std::function<bool(End)>& is_brought_up) {
  for (auto& [end, is_active] : was_active_) is_active = is_active || is_brought_up(end);
}

}  // namespace weft::control
