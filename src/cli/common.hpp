#pragma once

// Options and output that several commands share.

#include <functional>

#include <weft/pipelines.hpp>

#include "cli/command.hpp"
#include "diagnose/fault.hpp"
#include "formats/text/output.hpp"
#include "pipelines/job.hpp"
#include "topology/recognise/readings.hpp"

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
void save_in(const std::filesystem::path& folder, const Arguments& arguments, const Assessment& assessment);

std::vector<Option> with_save_options(std::vector<Option> options);
// Throws InputError for a mistake in those options, so that it shows before the work and not after.
void check_save_options(const Arguments& arguments);
void save_if_asked(const Arguments& arguments, const Assessment& assessment);

void save_file(const std::string& path, const Writer& writer);
void print(std::string_view text);
void print_warnings(const std::vector<std::string>& warnings);
// The page takes its shape from `known`, where routing has left it.
void print_assessment(const Arguments& arguments, const Assessment& assessment, Readings known = {});

// Counts on standard error if that is a terminal. With `in_logs`, a batch job's log gets a line now and then too.
std::function<void(std::size_t done, std::size_t total)> progress_of(const std::string& noun, bool in_logs);

Option html_option();
// `page` is called only if --html was given.
void write_page_if_asked(const Arguments& arguments, const std::function<std::string()>& page);

std::vector<Option> with_job_options(std::vector<Option> options);
JobRequest job_request(const Arguments& arguments);

std::vector<Option> with_finding_options(std::vector<Option> options);
// Saves them if asked to, and gives the status that they call for.
Status settle_findings(const Arguments& arguments, const Faults& faults);

}  // namespace weft::cli
