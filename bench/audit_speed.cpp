// Times `weft check` and ibdmchk on OpenSM's dumps of a 1,056-host dragonfly, and reading as files grow.

#include <fmt/format.h>

#include <weft/formats.hpp>

#include "rig/subnet_rig.hpp"

namespace weft::test {
namespace {

void against_ibdmchk() {
  const SimulatedFabric simulated(load_routable_fabric("dragonfly:a=8,h=4,p=4"));
  const Sandbox& sandbox = simulated.sandbox();
  for (const char* engine : {"minhop", "updn", "lash", "dfsssp", "nue"}) {
    write_text(sandbox / "root", "0x0200000001000000\n");
    SubnetManager(simulated, engine, "log_flags 0x43\nroot_guid_file ../root\nevent_plugin_options audit save=saved")
        .wait_for("SUBNET UP", 1, 600);
    sandbox.output("weft check sm/saved -o own --export ibdm");
    const Cost theirs = cost_of(sandbox,
                                "ibdmchk -s sm/opensm-subnet.lst -f sm/opensm.fdbs -m sm/opensm.mcfdbs -c "
                                "own/paths.psl -d sm/opensm-sl2vl.dump");
    const bool clean = occurrences(read_file(sandbox / "out"), "no credit loops found") > 0;
    const Cost ours = cost_of(
        sandbox,
        "weft check sm/opensm-subnet.lst --lfts sm/opensm.fdbs --path-sl own/paths.psl --sl2vl sm/opensm-sl2vl.dump");
    const bool safe = occurrences(read_file(sandbox / "out"), "verdicts  deadlock_free yes") > 0;
    fmt::print("{:<8} ibdmchk {:6.2f} s, weft {:5.2f} s, ratio {:5.1f}; verdicts {}\n", engine, theirs.seconds,
               ours.seconds, theirs.seconds / ours.seconds, clean == safe ? "agree" : "DIFFER");
    std::fflush(stdout);
  }
}

void growth_with_file_size() {
  const Sandbox sandbox;
  for (const char* spec : {"fattree:k=22,cables=2", "fattree:k=36,cables=2", "fattree:k=52,cables=2"}) {
    sandbox.output(fmt::format("weft gen {} -o f.net", spec));
    const Cost cost = cost_of(sandbox, "weft info f.net");
    const double size = static_cast<double>(std::filesystem::file_size(sandbox / "f.net")) / 1e6;
    fmt::print("weft info on {:5.1f} MB: {:.3f} s and {:.1f} MB of memory for each MB\n", size, cost.seconds / size,
               cost.megabytes / size);
  }
}

void run_all() {
  growth_with_file_size();
  against_ibdmchk();
}

}  // namespace
}  // namespace weft::test

int main() try { weft::test::run_all(); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
