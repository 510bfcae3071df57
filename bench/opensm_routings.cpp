// Runs OpenSM's own engines on ibsim under audit mode, and saves their routings for the studies that compare with them.

#include <fmt/format.h>

#include <weft/formats.hpp>

#include "rig/subnet_rig.hpp"

namespace weft::test {
namespace {

void save_routings(const std::string& name, const std::string& spec, const std::vector<std::string>& engines,
                   const std::string& torus_seed = "") {
  for (const std::string& engine : engines) {
    const SimulatedFabric simulated(load_routable_fabric(spec));
    const std::string folder = fmt::format(WEFT_SOURCE_DIR "/studies/opensm/{}/{}", name, engine);
    write_text(simulated.sandbox() / "root", "0x0200000001000000\n");
    write_text(simulated.sandbox() / "seed", torus_seed);
    SubnetManager manager(simulated, engine,
                          "root_guid_file ../root\ntorus_config ../seed\nnue_max_num_vls 4\nqos_sl2vl "
                          "0,1,2,3,4,5,6,7,0,1,2,3,4,5,6,7\nevent_plugin_options audit save=saved");
    try {
      manager.wait_for("SUBNET UP", 1, 1200);
    } catch (const std::runtime_error&) {
      fmt::print("{} does not route {}\n", engine, spec);
      continue;
    }
    std::filesystem::remove_all(folder);
    std::filesystem::create_directories(folder);
    std::filesystem::copy(manager.folder() / "saved", folder);
    fmt::print("{}\n", folder);
  }
}

void run_all() {
  save_routings("df342", "dragonfly:a=6,h=3,p=3", {"lash", "dfsssp", "nue", "updn"});
  const std::string links = "xp_link 0x200000001000000 0x200000001000001\nyp_link 0x200000001000000 ";
  save_routings("t8x8", "torus:8x8", {"lash", "dfsssp", "nue", "updn", "torus-2QoS"},
                "torus 8 8 1\n" + links + "0x200000001000008\n");
  save_routings("t5x5x5", "torus:5x5x5", {"lash", "dfsssp", "nue", "updn", "torus-2QoS"},
                "torus 5 5 5\n" + links + "0x200000001000005\nzp_link 0x200000001000000 0x200000001000019\n");
}

}  // namespace
}  // namespace weft::test

int main() try { weft::test::run_all(); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
