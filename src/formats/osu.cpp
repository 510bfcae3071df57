#include "formats/osu.hpp"

#include <fmt/format.h>

#include "formats/text/scanner.hpp"

namespace weft {

std::map<std::uint64_t, double> read_osu(LineReader& reader, OsuTest wanted) {
  const bool is_latency = wanted == OsuTest::latency;
  const std::string_view program = is_latency ? "osu_latency" : "osu_bw";
  std::map<std::uint64_t, double> results;
  bool has_heading = false;
  while (reader.next()) {
    Scanner line(reader.line());
    if (line.take("#")) {
      const std::string letters = letters_of(line.rest());
      const auto says = [&](const char* words) { return letters.find(words) != std::string::npos; };
      const bool is_other_test = says("bidirectional") || says("multi") || says("all") || says("broadcast");
      if ((letters.starts_with("osu") && is_other_test) ||
          (letters.starts_with("size") && !says(is_latency ? "latencyus" : "bandwidthmbs")))
        reader.fail(fmt::format("expected the output of {}, found {}", program, excerpt(reader.line())));
      has_heading = has_heading || letters.starts_with("size");
      continue;
    }
    // A job's log has other lines too.
    const std::optional<std::uint64_t> bytes = parse_number(line.word());
    if (!bytes || !has_heading) continue;
    const std::optional<double> value = parse_real(line.word());
    if (!value || *value <= 0 || *value > 1e9 || *bytes > 1ULL << 32U)
      reader.fail("expected a size up to 4 GiB and a result above 0, found " + excerpt(reader.line()));
    if (!results.empty() && *bytes <= results.rbegin()->first)
      reader.fail("the sizes do not rise here: give the output of one run");
    results[*bytes] = *value;
  }
  if (results.size() < 2)
    reader.fail(
        fmt::format("expected the output of {}: a line that starts with '# Size', and two or more results", program));
  return results;
}

}  // namespace weft
