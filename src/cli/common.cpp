#include "common.hpp"

#include <unistd.h>

namespace weft::cli {

Option fabric_option() {
  return {"FABRIC", "",
          "a fabric dump, - for standard input, a folder or archive of dumps, a routing folder, or a spec such as "
          "torus:8x8,p=2",
          Option::Count::required};
}

Fabric named(const Arguments& arguments, Fabric fabric) {
  if (arguments.has("--node-name-map")) apply_node_name_map(fabric, arguments.text("--node-name-map"));
  return fabric;
}

SavedRouting named(const Arguments& arguments, SavedRouting saved) {
  return {named(arguments, std::move(saved.fabric)), std::move(saved.routing)};
}

std::vector<Option> with_finding_options(std::vector<Option> options) {
  options.push_back({"--csv", output_file, "also save the findings as a spreadsheet, with a row for each cable"});
  options.push_back({"--strict", "", "exit with 1 if there is any finding"});
  return options;
}

Status settle_findings(const Arguments& arguments, const Faults& faults, bool is_complete) {
  if (arguments.has("--csv")) save_file(arguments.text("--csv"), [&](Output& out) { out.write(faults_csv(faults)); });
  return arguments.has("--strict") && !(faults.empty() && is_complete) ? Status::bad_verdict : Status::fine;
}

std::vector<Option> with_route_settings(std::vector<Option> options) {
  for (const auto& setting : route_settings()) {
    options.push_back({fmt::format("--{}", setting.name), std::string(setting.value_name), std::string(setting.help)});
  }
  return options;
}

std::vector<Option> with_server_settings(std::vector<Option> options) {
  for (Option& each : with_route_settings({})) {
    if (each.name == "--servers" || each.name == "--order") options.push_back(std::move(each));
  }
  return options;
}

RouteRequest route_request(const Arguments& arguments) {
  RouteRequest request;
  for (const auto& setting : route_settings()) {
    const std::string flag = fmt::format("--{}", setting.name);
    if (arguments.has(flag)) setting.apply(request, flag, arguments.text(flag));
  }
  return request;
}

void apply_server_settings(const Arguments& arguments, Assessment& assessment) {
  if (arguments.has("--servers") || arguments.has("--order"))
    assess_jobs(assessment, server_rules(route_request(arguments).traffic));
}

Option compact_option() {
  return {"--compact", "", "save the tables in binary, at a fiftieth of the size; only Weft reads them"};
}

Storage storage_of(const Arguments& arguments) {
  return arguments.has("--compact")  ? Storage::compact
         : arguments.has("--export") ? Storage::text_with_exports
                                     : Storage::text;
}

std::vector<Option> with_save_options(std::vector<Option> options) {
  options.push_back({"-o,--output", "DIR", "save the routing in this folder, whole or not at all"});
  options.push_back(compact_option());
  options.push_back({"--export", "ibdm", "add the input files of ibdmchk to the folder"});
  return options;
}

void check_save_options(const Arguments& arguments) {
  if (arguments.has("--output")) require_replaceable(arguments.text("--output"), arguments.has("--export"));
  if (arguments.has("--compact") && (arguments.has("--export") || !arguments.has("--output")))
    throw InputError("--compact needs -o DIR, and does not go with --export");
  if (!arguments.has("--export")) return;
  one_of("export format", arguments.text("--export"), {"ibdm"});
  if (!arguments.has("--output")) throw InputError("--export adds files to the output folder, so it needs -o DIR");
}

void save_own(const Arguments& arguments, const Assessment& assessment) {
  if (!arguments.has("--output")) return;
  const Proven<Routing> proven = prove(assessment.fabric, assessment.checked.routing);
  tidily([&] {
    save_routing_folder(arguments.text("--output"), proven, to_json(document_of(assessment)), storage_of(arguments));
  });
}

void save_evidence(const Arguments& arguments, const Assessment& assessment) {
  if (!arguments.has("--output")) return;
  tidily([&] {
    save_as_found(arguments.text("--output"), assessment.fabric, assessment.checked.routing,
                  to_json(document_of(assessment)), storage_of(arguments));
  });
}

void save_file(const std::string& path, const Writer& writer) {
  tidily([&] { replace_file(path, writer); });
}

void print(std::string_view text) {
  write_stream(stdout, "standard output", [&](Output& out) { out.write(text); });
}

void print_warnings(const std::vector<std::string>& warnings) { fmt::print(stderr, "{}", warnings_text(warnings)); }

Status present(const Arguments& arguments, const Document& document, const std::optional<std::string>& instead) {
  print_warnings(document.warnings);
  print(instead ? *instead : arguments.has("--json") ? to_json(document) : body_text(document));
  if (arguments.has("--html")) save_file(arguments.text("--html"), [&](Output& out) { out.write(to_html(document)); });
  if (arguments.has("--metrics"))
    save_file(arguments.text("--metrics"), [&](Output& out) { out.write(to_metrics(document)); });
  return document.passes ? Status::fine : Status::bad_verdict;
}

Progress progress_of(const std::string& noun, double silent_seconds) {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  return [=, stopwatch = Stopwatch(), next_line = silent_seconds, began = 0.0, first = SIZE_MAX, last = SIZE_MAX](
             std::size_t done, std::size_t total) mutable {
    const double now = stopwatch.seconds();
    // A count that falls belongs to another run.
    if (done < std::exchange(last, done)) std::tie(began, first) = std::pair(now, done);
    if (done < total ? now < next_line || (done == first && silent_seconds > 0) : now < silent_seconds || noun.empty())
      return;
    next_line = now + (terminal ? 1 : 30);
    const std::string count =
        noun.empty() ? fmt::format("{}%", 100 * done / total) : grouped(done) + " of " + counted(total, noun);
    const double left = (now - began) * static_cast<double>(total - done) / static_cast<double>(done - first);
    fmt::print(stderr, "{}{} done after {:.0f} s{}{}", terminal ? "\x1b[K" : "", count, now,
               done > first && done < total ? fmt::format(", about {:.0f} s left", left) : "",
               terminal && done < total ? '\r' : '\n');
  };
}

Option metrics_option() { return {"--metrics", output_file, "also write the result as gauges for Prometheus"}; }

std::vector<Option> with_job_options(std::vector<Option> options) {
  options.push_back({"--hosts", "LIST", "a job's servers, as a Slurm host list: show the links that its flows share"});
  options.push_back({"--adapters", "PATTERN", "only their adapters that match, such as 'mlx5_[0-3]' (default: all)"});
  options.push_back({"--pattern", "NAME", "the job's traffic: " + join(collective_names()) + " (default ring)"});
  options.push_back({"--cross-rails", "", "make each adapter a rank, where otherwise the pattern runs on each rail"});
  return options;
}

JobRequest job_request(const Arguments& arguments) {
  if (arguments.text("--hosts").empty() && (arguments.has("--hosts") || arguments.has("--pattern") ||
                                            arguments.has("--adapters") || arguments.has("--cross-rails")))
    throw InputError("a job needs --hosts with a list of servers");
  const std::string name = arguments.text("--pattern", "ring");
  const std::optional<Collective> pattern = collective_named(name);
  if (!pattern) throw InputError(unknown_choice("pattern", name, collective_names()));
  return {arguments.text("--hosts"), arguments.text("--adapters", "*"), *pattern, arguments.has("--cross-rails")};
}

}  // namespace weft::cli
