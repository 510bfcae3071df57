#include <cmath>

#include "common.hpp"

namespace weft::cli {
namespace {

// "3%" and "0.03" are shares of the cables between switches, and "3" is a count.
std::size_t cables_to_fail(std::string_view text, std::size_t cables) {
  const bool percent = text.ends_with('%');
  if (!percent && text.find('.') == std::string_view::npos) return whole_number("--fail-links", text, 0, cables);
  const double share = percent ? real_number("--fail-links", text.substr(0, text.size() - 1), 0, 100) / 100
                               : real_number("--fail-links", text, 0, 1);
  return static_cast<std::size_t>(std::llround(share * static_cast<double>(cables)));
}

Status run_gen(const Arguments& arguments) {
  const std::uint64_t seed = arguments.number("--seed", 0, UINT64_MAX, 1);
  if (arguments.has("--output")) require_writable_file(arguments.text("--output"));
  const bool shuffle = arguments.has("--shuffle");
  Cabling cabling = generate(arguments.text("SPEC"), highest_lid);
  fail_switches(cabling, arguments.number("--fail-switches", 0, highest_lid, 0), seed);
  fail_cables(cabling, cables_to_fail(arguments.text("--fail-links", "0"), count_switch_cables(cabling)), seed);
  if (shuffle) shuffle_labels(cabling, seed);
  const Fabric fabric = build_fabric(std::move(cabling));
  require_lids(fabric);
  print_warnings(fabric.warnings);
  const Writer writer = [&](Output& out) { shuffle ? write_shuffled_net(out, fabric, seed) : write_net(out, fabric); };
  if (arguments.has("--output")) save_file(arguments.text("--output"), writer);
  if (arguments.has("--json")) print(fabric_counts_json(fabric));
  if (!arguments.has("--output") && !arguments.has("--json")) write_stream(stdout, "standard output", writer);
  return Status::fine;
}

}  // namespace

Command gen_command() {
  return {"gen",
          "Write a fabric from a spec, in the format of ibnetdiscover and ibsim",
          {{"SPEC", "", "one of:\n" + join(spec_examples(), "\n"), Option::Count::required},
           {"--fail-links", "N|N%", "unplug this many cables between switches, or this share of them"},
           {"--fail-switches", "N", "remove this many switches, with their hosts"},
           {"--shuffle", "", "scramble GUIDs, ports, names and the order of records"},
           {"--seed", "S", "seeds the failures and the shuffle (default 1)"},
           {"-o,--output", "FILE", "write here and not to standard output"}},
          {"weft gen dragonfly:a=8,h=4,p=4 -o dragonfly.net",
           "weft gen torus:8x8x8,p=2 --fail-links 3% --shuffle | weft info -"},
          run_gen,
          false};
}

}  // namespace weft::cli
