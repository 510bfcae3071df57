// Dumps of the switches beside the folder that they were meant to hold. The verdict is the dumps' own, and the folder
// only fills in what they lack.

#include "fabric/lids.hpp"
#include "import/import.hpp"
#include "routing/carry_over.hpp"

namespace weft {
namespace {

void take_doubts(Part part, const Routing& from, Routing& to) {
  for (const Knowledge::Doubt& doubt : from.provenance.knowledge.doubts()) {
    if (doubt.part == part) to.provenance.knowledge.add(doubt);
  }
}

void fill_in(const SavedRouting& saved, const Routing& meant, SavedRouting& held) {
  Routing& routing = held.routing;
  if (is_guessed(routing, Part::sls)) {
    routing.sls = meant.sls;
    routing.provenance.knowledge.learn(Part::sls);
    take_doubts(Part::sls, saved.routing, routing);
  }
  // A routing on one lane leaves the site's own tables in force, so it says nothing about them.
  if (is_guessed(routing, Part::lanes) && !is_guessed(saved.routing, Part::lanes) &&
      (!meant.needs_only_tables() || routing.sls.highest() == 0)) {
    routing.lanes = meant.lanes;
    routing.provenance.knowledge.learn(Part::lanes);
    take_doubts(Part::lanes, saved.routing, routing);
    take_doubts(Part::link_vls, saved.routing, routing);
  }
  if (routing.groups.empty() && routing.provenance.knowledge.of(Part::groups) == Certainty::assumed) {
    if (is_cabled_alike(saved.fabric, held.fabric) && saved.fabric.owner == held.fabric.owner)
      routing.groups = saved.routing.groups;
    take_doubts(Part::groups, saved.routing, routing);
  }
}

Deviation deviation_from(const Routing& saved, const CarriedOver& meant, const SavedRouting& held) {
  const auto& [fabric, routing] = held;
  Deviation deviation;
  for (TargetId target : fabric.owner.ids()) {
    for (SwitchId at : fabric.switches.ids())
      deviation.entries_differing += routing.tables.port(at, target) != meant.routing.tables.port(at, target) ? 1U : 0U;
  }
  // What the folder only guessed is nothing to differ from.
  if (saved.needs_only_tables() || is_guessed(saved, Part::lanes)) return deviation;
  if (!is_guessed(saved, Part::sls)) deviation.sls_differing = pairs_with_another_sl(fabric, meant, routing.sls, true);
  deviation.lanes_differ = !same_lanes(fabric, meant.routing.lanes, routing.lanes);
  return deviation;
}

}  // namespace

Deviation read_back(const DumpFiles& files, SavedRouting& saved) {
  Import dumps(files);
  SavedRouting held = dumps.read_unicast(&saved);
  const CarriedOver meant = carry_over(saved.fabric, saved.routing, held.fabric);
  fill_in(saved, meant.routing, held);
  Deviation deviation = deviation_from(saved.routing, meant, held);
  deviation.entries_differing += dumps.stray_entries();
  if (dumps.has_tables()) deviation.entries = std::uint64_t{held.fabric.switches.size()} * held.fabric.owner.size();
  Routing& routing = held.routing;
  if (deviation.any()) {
    routing.engine = "imported";
    routing.provenance.is_imported = true;
    routing.backbone = {};
    routing.ranks = {};
  } else if (is_cabled_alike(saved.fabric, held.fabric)) {
    routing.engine = saved.routing.engine;
    routing.remark = saved.routing.remark;
    routing.ranks = saved.routing.ranks;
    routing.provenance.is_imported = saved.routing.provenance.is_imported;
    routing.provenance.drained = saved.routing.provenance.drained;
    if (!routing.has_trees()) {
      routing.backbone = saved.routing.backbone;
      routing.multicast = saved.routing.multicast;
      take_doubts(Part::multicast, saved.routing, routing);
    }
  }
  dumps.finish(held);
  saved = std::move(held);
  return deviation;
}

}  // namespace weft
