#include "sim/sweep/messenger.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>

#include <weft/sweep.hpp>

namespace weft {

bool is_one_of_several_ranks() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"},
                             [](const char* name) {
                               const char* value = std::getenv(name);
                               return value != nullptr && parse_integer<unsigned>(value) > 1U;
                             });
}

std::unique_ptr<Messenger> join_ranks() {
  if (!is_one_of_several_ranks()) return nullptr;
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

}  // namespace weft
