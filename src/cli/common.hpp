#pragma once

// Options and output that several commands share.

#include <weft/report.hpp>

#include "command.hpp"

namespace weft::cli {

Option fabric_option();
// With the names of --node-name-map.
Fabric named(const Arguments& arguments, Fabric fabric);
SavedRouting named(const Arguments& arguments, SavedRouting saved);

// A flag for each of the route settings, after `options`.
std::vector<Option> with_route_settings(std::vector<Option> options);
// Only those that say which hosts are servers.
std::vector<Option> with_server_settings(std::vector<Option> options);
void apply_server_settings(const Arguments& arguments, Assessment& assessment);
RouteRequest route_request(const Arguments& arguments);

Option compact_option();
std::vector<Option> with_save_options(std::vector<Option> options);
// Throws InputError for a mistake in those options, so that it shows before the work and not after.
void check_save_options(const Arguments& arguments);
Storage storage_of(const Arguments& arguments);
// These do nothing without --output. The first throws Unproven unless the routing can be proven.
void save_own(const Arguments& arguments, const Assessment& assessment);
void save_evidence(const Arguments& arguments, const Assessment& assessment);

void save_file(const std::string& path, const Writer& writer);
void print(std::string_view text);
void print_warnings(const std::vector<std::string>& warnings);

Option metrics_option();
// Prints the warnings and the text or JSON, or else `instead`, and writes the page and the metrics if asked to.
Status present(const Arguments& arguments, const Document& document, const std::optional<std::string>& instead = {});

// Says on standard error how far some work is and how long it has left, once it has taken that long. Without a noun
// that is in percent. A log gets a line every half minute.
Progress progress_of(const std::string& noun, double silent_seconds = 5);

std::vector<Option> with_job_options(std::vector<Option> options);
JobRequest job_request(const Arguments& arguments);

std::vector<Option> with_finding_options(std::vector<Option> options);
// Saves them if asked to, and gives the status that --strict calls for.
Status settle_findings(const Arguments& arguments, const Faults& faults, bool is_complete = true);

}  // namespace weft::cli
