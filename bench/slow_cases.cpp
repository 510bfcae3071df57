// Times `weft` on damaged and irregular fabrics, beside an earlier build of it if one is given.
#include <fmt/format.h>

#include <weft/formats.hpp>

#include "rig/process.hpp"

namespace weft::test {
namespace {

struct Case {
  const char* command;
  const char* spec;
  const char* dead_links;
};

// From 1,000 hosts to 10,000, and then single cases.
constexpr std::array<Case, 14> cases{{{"route", "dragonfly:a=8,h=4,p=4", "3%"},
                                      {"route", "dragonfly:a=14,h=7,p=7", "3%"},
                                      {"route", "torus:8x8x8,p=2", "3%"},
                                      {"route", "torus:10x10x10,p=10", "3%"},
                                      {"route", "fattree:k=16", "3%"},
                                      {"route", "fattree:k=34", "3%"},
                                      {"route", "random:switches=256,degree=8,p=4", "3%"},
                                      {"route", "random:switches=1280,degree=12,p=8", "0"},
                                      {"route", "torus:10x10x10,p=2", "1"},
                                      {"route", "dragonfly:a=14,h=7,p=7", "1"},
                                      {"route", "dragonfly:a=20,h=10,p=10", "0"},
                                      {"route", "fattree:k=54", "0"},
                                      {"info", "dragonfly+:leaves=32,spines=32,p=32,h=32,g=9", "1"},
                                      {"info", "random:switches=800,degree=36", "0"}}};

std::string max_load_in(const std::string& text) {
  const std::size_t start = text.find("load       max_load ");
  return start == std::string::npos ? "-" : text.substr(start + 20, text.find(' ', start + 20) - start - 20);
}

void run_all(const std::string& earlier, const std::vector<std::string>& chosen) {
  fmt::print("{:<56} {:>8} {:>9} {:>9} {:>8} {:>9} {:>6}\n", "case, and dead links", "seconds", "ns/entry", "max_load",
             "earlier", "max_load", "ratio");
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto& [command, spec, dead_links] = cases.at(i);
    if (!chosen.empty() && std::ranges::count(chosen, std::to_string(i + 1)) == 0) continue;
    const Sandbox sandbox;
    sandbox.output(fmt::format("weft gen {} --fail-links {} --shuffle -o f.net", spec, dead_links));
    const Fabric fabric = load_routable_fabric(sandbox / "f.net");
    const double seconds = cost_of(sandbox, fmt::format("weft {} f.net", command)).seconds;
    fmt::print("{:<56} {:8.2f} {:9.0f} {:>9}", fmt::format("{} {} {}", command, spec, dead_links), seconds,
               1e9 * seconds / static_cast<double>(fabric.owner.size() * fabric.switches.size()),
               max_load_in(read_file(sandbox / "out")));
    if (!earlier.empty()) {
      const double before = cost_of(sandbox, fmt::format("'{}' {} f.net", earlier, command)).seconds;
      fmt::print(" {:8.2f} {:>9} {:6.1f}", before, max_load_in(read_file(sandbox / "out")), before / seconds);
    }
    fmt::print("\n");
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace weft::test

// Usage: slow_cases [EARLIER_WEFT] [CASE_NUMBER...]
int main(int argc, char** argv) try {
  const bool has_earlier = argc > 1 && std::filesystem::exists(argv[1]);
  weft::test::run_all(has_earlier ? std::filesystem::absolute(argv[1]).string() : "",
                      {argv + (has_earlier ? 2 : 1), argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
