#include "common.hpp"

namespace weft::cli {
namespace {

Status run_calibrate(const Arguments& arguments) {
  const Calibration calibration = calibrate(arguments.text("OSU_LATENCY"), arguments.text("OSU_BW"));
  if (arguments.has("--output"))
    save_file(arguments.text("--output"), [&](Output& out) { out.write(calibration.model); });
  return present(arguments, document_of(calibration));
}

}  // namespace

Command calibrate_command() {
  return {"calibrate",
          "Fit the simulator's hosts to a cluster's own measurements",
          {{"OSU_LATENCY", "", "what osu_latency printed for two servers on one switch", Option::Count::required},
           {"OSU_BW", "", "what osu_bw printed for the same two", Option::Count::required},
           {"-o,--output", output_file, "save the model, for weft sim --model"}},
          {"weft calibrate osu_latency.txt osu_bw.txt -o site.model"},
          run_calibrate,
          false};
}

}  // namespace weft::cli
