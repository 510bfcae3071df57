#pragma once

// Every combination that a study file lists, in one process or on the ranks of an MPI job; see docs/sweeps.md.

#include <weft/report.hpp>

namespace weft {

struct SweepJob {
  std::filesystem::path study;
  std::filesystem::path folder;
  std::string build;  // tells this program from any other build
  Progress progress = [](std::size_t, std::size_t) {};
  std::string text{};  // of the study. If it is given, `study` only names it and says where its paths start
};

// Whether mpirun or srun has started several of this program.
bool is_one_of_several_ranks();

// Runs the points that the folder lacks, and writes the reports there. Rank 0 hands out the points, runs some itself,
// and alone touches the folder; other ranks return nothing. The bytes do not depend on threads, ranks or interruptions.
std::optional<Document> run_sweep(const SweepJob& job);

}  // namespace weft
