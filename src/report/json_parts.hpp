#pragma once

#include <nlohmann/json.hpp>

#include <weft/pipelines.hpp>
#include <weft/update.hpp>

namespace weft {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8, which a node's description may hold, become U+FFFD.
std::string json_text(const Json& value);

Json counts_json(const Fabric& fabric);
// GUIDs are text, because many JSON readers round numbers past 2^53.
Json switch_json(const Fabric& fabric, SwitchId id);
Json endpoint_json(const Fabric& fabric, EndpointId id);
Json endpoints_json(const Fabric& fabric, const std::vector<EndpointId>& ids);
Json pairs_json(const Fabric& fabric, EndpointId destination, const std::vector<EndpointId>& sources);
Json channel_json(const Fabric& fabric, ChannelId id);
// null for no loop.
Json loop_json(const Fabric& fabric, const CreditLoop& loop);
Json standing_json(Standing standing, const Knowledge& knowledge);
// The keys that `route`, `check` and `compare` have in common.
Json verdict_json(const Verdict& verdict, const Loads& loads);

// null for no cycle.
Json cycle_json(const Fabric& fabric, const std::vector<TracedHop>& cycle);
Json cost_json(const PlanCost& cost);
Json change_json(const Change& change);

Json job_json(const JobLoad& job);

// Null without two servers.
Json job_speeds_json(const std::optional<JobSpeeds>& jobs);

// A header from the objects' keys, and a line for each. Values that are lists or objects are left out.
// Text that a spreadsheet would run as a formula gets an apostrophe in front.
std::string csv_text(const Json& rows);

}  // namespace weft
