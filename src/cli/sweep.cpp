#include <weft/sweep.hpp>

#include "common.hpp"

namespace weft::cli {
namespace {

Status run_sweep_command(const Arguments& arguments) {
  const SweepJob job{arguments.text("STUDY_FILE"), arguments.text("--output"),
                     fmt::format("{}+{}", WEFT_VERSION, digest(read_bytes("/proc/self/exe"))), progress_of("point", 0)};
  std::optional<Document> result;
  const auto run = [&] { result = run_sweep(job); };
  // A rank may wait for a message that never comes, so it has to end at once.
  is_one_of_several_ranks() ? run() : tidily(run);
  return result ? present(arguments, *result) : Status::fine;
}

}  // namespace

Command sweep_command() {
  return {"sweep",
          "Simulate every combination that a study file lists, and plot the curves",
          {{"STUDY_FILE", "", "lines of `key = value value ...`", Option::Count::required},
           {"-o,--output", "DIR", "for the points and the reports; the same command resumes there",
            Option::Count::required}},
          {"weft sweep studies/amlr.study -o amlr", "mpirun -n 8 weft sweep studies/torus.study -o torus"},
          run_sweep_command,
          false};
}

}  // namespace weft::cli
