#pragma once

#include <functional>

#include "sweep/messenger.hpp"
#include "sweep/study.hpp"

namespace weft {

struct SweepJob {
  std::filesystem::path folder;
  std::string build;  // tells this program from any other build
  Messenger* ranks = nullptr;
  std::function<void(std::size_t done, std::size_t total)> progress = [](std::size_t, std::size_t) {};
};

struct SweepResult {
  std::string text;
  std::string json;
  std::string html;
  bool deadlocked = false;
};

// Runs the points that the folder lacks, and writes the reports there. Rank 0 hands out the points, runs some itself,
// and alone touches the folder; other ranks return nothing. The bytes do not depend on threads, ranks or interruptions.
std::optional<SweepResult> run_sweep(const Study& study, const SweepJob& job);

}  // namespace weft
