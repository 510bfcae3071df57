// Times the reading of a 500 MB .db_csv beside `wc -l`. As in real ones, most of it is sections that Weft does not
// need, and each port's counters have over a hundred columns.

#include <fmt/format.h>

#include <fstream>
#include <weft/formats.hpp>

#include "formats/ibdiagnet/telemetry.hpp"
#include "rig/process.hpp"

namespace weft::test {
namespace {

void write_large_dump(const std::filesystem::path& path) {
  const Fabric fabric = load_routable_fabric("tree:hosts=32768,k=64");
  write_file(path, [&](Output& out) { write_db_csv(out, fabric, {}); });
  std::ofstream file(path, std::ios::app);
  std::string header = "NodeGUID,PortNumber";
  std::string values;
  for (int column = 0; column < 110; ++column) {
    header += column == 60 ? ",PortXmitWait" : column == 3 ? ",SymbolErrorCounter" : fmt::format(",Other{}", column);
    values += column % 8 == 0 ? ",0x00000000deadbeef" : ",0";
  }
  for (int section = 0; file.tellp() < 500'000'000; ++section) {
    const std::string name = section == 0 ? "PM_INFO" : section == 1 ? "PM_DELTA" : fmt::format("PHY_DB{}", section);
    file << "START_" << name << '\n' << header << '\n';
    for (const Cable& cable : cabling_of(fabric).cables) {
      for (const Plug& end : cable.ends)
        file << guid_text(fabric.nodes[end.node].guid) << ',' << +end.port << values << '\n';
    }
    file << "END_" << name << '\n';
  }
}

void time_large_dump() {
  const Sandbox sandbox;
  write_large_dump(sandbox / "large.db_csv");
  const Cost counting = cost_of(sandbox, "wc -l large.db_csv");
  const Cost reading = cost_of(sandbox, "weft info large.db_csv");
  fmt::print("{:.0f} MB: wc -l {:.2f} s, weft info {:.2f} s and {:.0f} MB; {:.2f} of 5 times wc plus a second\n",
             static_cast<double>(std::filesystem::file_size(sandbox / "large.db_csv")) / 1e6, counting.seconds,
             reading.seconds, reading.megabytes, reading.seconds / (5 * counting.seconds + 1));
}

}  // namespace
}  // namespace weft::test

int main() try { weft::test::time_large_dump(); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
