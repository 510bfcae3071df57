#pragma once

#include <functional>
#include <map>

#include <weft/text.hpp>

namespace weft::cli {

// A command states its options as data. So only main.cpp needs the slow-to-compile argument parser.

// The value of an option that names a file to write, which is checked before any work.
inline constexpr const char* output_file = "OUTFILE";

struct Option {
  enum class Count : std::uint8_t { optional, required, repeated };

  std::string name;        // "FABRIC" for a positional, else "--vls" or "-o,--output"
  std::string value_name;  // empty for a flag or a positional
  std::string help;
  Count count = Count::optional;

  bool is_positional() const { return !name.starts_with('-'); }
  // The last of its names, under which `Arguments` holds it.
  std::string key() const { return name.substr(name.rfind(',') + 1); }
};

struct Arguments {
  std::map<std::string, std::vector<std::string>, std::less<>> given;

  bool has(std::string_view key) const { return given.contains(key); }
  std::vector<std::string> all(std::string_view key) const {
    return has(key) ? given.find(key)->second : std::vector<std::string>{};
  }
  std::string text(std::string_view key, const std::string& fallback = "") const {
    return has(key) ? all(key).back() : fallback;
  }
  std::uint64_t number(std::string_view key, std::uint64_t lowest, std::uint64_t highest,
                       std::uint64_t fallback) const {
    return has(key) ? whole_number(key, text(key), lowest, highest) : fallback;
  }
};

enum class Status : std::uint8_t { fine = 0, bad_verdict = 1, bad_input = 2 };

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::vector<std::string> examples;
  Status (*run)(const Arguments&);
  bool reads_fabric = true;
};

Command gen_command();
Command info_command();
Command route_command();
Command check_command();
Command health_command();
Command path_command();
Command job_command();
Command probe_command();
Command compare_command();
Command diff_command();
Command update_command();
Command whatif_command();
Command sim_command();
Command calibrate_command();
Command sweep_command();
Command preflight_command();
Command status_command();
Command drain_command();
Command rebalance_command();

// The one that this was built from.
const char* commit();

// Both are made from the commands' own descriptions, so they cannot fall behind.
std::string man_page(const std::vector<Command>& commands);
std::string bash_completion(const std::vector<Command>& commands);

// For work that has temporary files. Ctrl-C, or a signal to end or hang up, stops it by an exception, so that it
// removes them, and then ends the program as that signal would have. A second one ends it at once.
void tidily(const std::function<void()>& work);

}  // namespace weft::cli
