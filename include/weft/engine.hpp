#pragma once

// How to write a routing engine. Its result need not be trusted, since every pipeline checks it.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include <weft/demand.hpp>
#include <weft/routing.hpp>
#include <weft/topology.hpp>

namespace weft {

enum class TreeSearch : std::uint8_t { breadth_first, depth_first };

class Readings;

struct EngineOptions {
  unsigned vls = 4;  // the most that the routing may use
  unsigned sls = 16;
  std::uint64_t seed = 1;
  TreeSearch tree = TreeSearch::breadth_first;  // for updown
  std::optional<Shape> shape{};                 // if the user has stated it, or the caller knows it already
  Demand demand{};
  std::shared_ptr<Readings> readings{};  // set by a pipeline, so that its steps recognise the fabric once
  // Asked before seconds of work that only improve a routing which is already safe. A yes leaves that work out.
  std::function<bool()> is_in_a_hurry{};
  double effort = 1;     // scales the work that is spent on balance
  unsigned variant = 0;  // above 0, a repair takes another of the many ways that would do
};

// What the rest of Weft may ask about an engine. The defaults promise nothing that a check does not confirm.
struct EngineTraits {
  bool may_loop = false;  // a baseline, which --allow-loops writes all the same
  bool sets_lanes = true;
  bool sets_sls = true;
  bool heeds_hop_weights = true;
  // Whether the rule that made `old` still reaches every pair. A repair then takes the broken trees from a fresh run.
  bool (*rule_holds)(const Fabric&, const Routing& old, const EngineOptions&) = nullptr;
  // For an engine whose lanes follow the SL: the lane after each channel, once a repair has to leave its rule.
  std::optional<IdVector<ChannelId, Vl>> (*detour_lanes)(const Fabric&, const EngineOptions&) = nullptr;
  // For such an engine too: a routing that is safe on any SL, and near enough to its own to be reached hitlessly.
  std::optional<Routing> (*nearest_safe)(const Fabric&, const EngineOptions&) = nullptr;
};

// `route` throws Refusal if the engine does not fit the fabric or the budget. It need not check its result.
struct Engine {
  std::string_view name;
  std::string_view summary;
  Routing (*route)(const Fabric&, const EngineOptions&);
  EngineTraits traits{};
};

std::span<const Engine> engines();
// The defaults, if no registered engine has this name.
EngineTraits traits_of(std::string_view engine);

// The shape in the options if it is of that kind, else what the cabling shows.
std::optional<Shape> dragonfly_of(const Fabric& fabric, const EngineOptions& options);
std::optional<Shape> grid_of(const Fabric& fabric, const EngineOptions& options);

// These throw Refusal, naming the cause and an engine that would work.
[[noreturn]] void refuse_shape(const Fabric& fabric, std::string_view engine, std::string_view wanted);
void require_budget(const EngineOptions& options, std::string_view engine, unsigned vls, unsigned sls,
                    std::string_view instead = "weave");

// The channels that each switch may take towards one home switch. A switch comes after all those that it may forward
// to, so the cheapest paths fall out of one sweep, with no heap. All LIDs of the home switch share it.
class Choices {
 public:
  void clear();
  void allow(const Fabric& fabric, ChannelId channel) { options_.push_back({channel, fabric.heads[channel]}); }
  // The channels allowed since the last call, at least one and in rising order, belong to this switch.
  void end_switch(SwitchId at);

 private:
  friend class ChoiceGrower;
  struct Option {
    ChannelId channel;
    SwitchId to;
  };
  // A switch and the twins that follow it. Twins' options are consecutive channels to the same switches in the same
  // order, as in a neatly cabled tree, so vector instructions can price them.
  struct Group {
    std::uint32_t options_end;
    std::uint32_t twins;
  };
  std::vector<Option> options_;  // of each group's first switch
  std::vector<Group> groups_;
  std::vector<SwitchId> switches_;
  std::vector<ChannelId> first_channels_;  // of each switch
  std::size_t twin_width_ = 0;             // the options of the last group, or 0 if it can have no twins
};

using ListChoices = std::function<void(SwitchId home, Choices&)>;

// Every channel on a shortest path, by the fabric's hop weights if it has any.
ListChoices shortest_choices(const Fabric& fabric);
// Local, global, local. A switch takes its own link to the destination's group if it has one, else any neighbour's. One
// that is left without a way takes the fewest hops to a switch that has one.
ListChoices dragonfly_choices(const Fabric& fabric, const Shape& dragonfly);

// Complete tables within the given choices, balanced for the demand.
ForwardingTables route_within(const Fabric& fabric, const ListChoices& list, const Demand& demand);

// Tables for every turn into a channel. `in` is no_id for packets that start at the switch. Links to endpoints stay on
// VL 0: they are on no cycle, and adapters may have fewer VLs than switches.
LaneMaps map_lanes(const Fabric& fabric, const std::function<SlToVl(ChannelId in, ChannelId out)>& table);

}  // namespace weft
