#pragma once

// Names and signatures of earlier releases, for the programs that use them. Weft itself uses none.

#include <weft/engine.hpp>

namespace weft {

class ChannelLoads;
class TreeLoads;
struct Draft;
struct LanePlan;
struct RankedDraft;
struct Resumed;
struct TurnOrder;

using Traffic = ChannelLoads;
using Flows = TreeLoads;
using Woven = RankedDraft;

ForwardingTables route_within(const Fabric& fabric, const ListChoices& list);
Draft balanced_within(const Fabric& fabric, ListChoices list, unsigned most_passes = 8);
Woven weave_within(const Fabric& fabric, const LanePlan& plan, Draft unhindered,
                   const std::function<Backbone(std::size_t)>& escapes, std::uint64_t seed);
Routing finish_weaving(const Fabric& fabric, std::string engine, Woven woven);
void relieve(const Fabric& fabric, const TurnOrder& order, Draft& draft);
std::optional<std::vector<Resumed>> patch(const Fabric& fabric, const TurnOrder& order, const Traffic& traffic,
                                          SwitchId home, IdVector<SwitchId, ChannelId>& tree);

}  // namespace weft
