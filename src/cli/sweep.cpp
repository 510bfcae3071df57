#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>

#include "cli/common.hpp"
#include "formats/text/output.hpp"

#include "cli/interrupt.hpp"
#include "sweep/sweep.hpp"

namespace weft::cli {
namespace {

// Null unless mpirun or srun has started several ranks.
std::unique_ptr<Messenger> join_ranks() {
  unsigned launched = 1;
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name); value != nullptr && launched == 1)
      launched = parse_integer<unsigned>(value).value_or(1);
  }
  if (launched < 2) return nullptr;
  // Global, because MPI's own modules look for its symbols there.
  void* module = dlopen("libweft_mpi.so", RTLD_NOW | RTLD_GLOBAL);
  if (module == nullptr)
    throw Refusal(
        fmt::format("a sweep on several ranks needs MPI ({}). Install libopenmpi-dev and build again", dlerror()));
  std::unique_ptr<Messenger> ranks(reinterpret_cast<Messenger* (*)()>(dlsym(module, "weft_join_mpi"))());
  if (ranks->size() == 1)
    throw Refusal("the launcher started several ranks, but MPI sees only one. With srun, add --mpi=pmix");
  return ranks;
}

Status run_sweep_command(const Arguments& arguments) {
  const Study study = read_study(arguments.text("STUDY_FILE"));
  const std::unique_ptr<Messenger> ranks = join_ranks();
  SweepJob job{arguments.text("--output"), fmt::format("{}+{}", WEFT_VERSION, digest(read_bytes("/proc/self/exe"))),
               ranks.get()};
  job.progress = progress_of("point", true);
  std::optional<SweepResult> result;
  const auto run = [&] { result = run_sweep(study, job); };
  // A rank may wait for a message that never comes, so it has to end at once.
  ranks ? run() : tidily(run);
  if (ranks) ranks->finish();
  if (!result) return Status::fine;
  print(arguments.has("--json") ? result->json : result->text);
  write_page_if_asked(arguments, [&] { return result->html; });
  return result->deadlocked ? Status::bad_verdict : Status::fine;
}

}  // namespace

Command sweep_command() {
  return {"sweep",
          "Simulate every combination that a study file lists, and plot the curves",
          {{"STUDY_FILE", "", "lines of `key = value value ...`", Option::Count::required},
           {"-o,--output", "DIR", "for the points and the reports; the same command resumes there",
            Option::Count::required},
           {"--html", output_file, "write a copy of the page here"}},
          {"weft sweep studies/amlr.study -o amlr", "mpirun -n 8 weft sweep studies/torus.study -o torus"},
          run_sweep_command,
          false};
}

}  // namespace weft::cli
