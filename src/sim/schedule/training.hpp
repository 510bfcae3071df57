#pragma once

// One iteration of a training job, from what each of its layers computes and exchanges.

#include "sim/schedule/schedule.hpp"

namespace weft::sim {

struct Training {
  enum class Group : std::uint8_t { tensor, expert, data, data_of_an_expert };
  struct Pass {
    std::uint64_t compute = 0;  // in ns
    std::string collective{};   // empty for none
    Group group = Group::tensor;
    std::uint64_t bytes = 0;  // of the whole buffer

    bool operator==(const Pass&) const = default;
  };
  struct Layer {
    std::string name;
    Pass forward;
    Pass input_gradient;
    Pass weight_gradient;
    std::uint64_t update = 0;  // in ns
    // Before its backward pass, the layers from this one on run forward again.
    std::optional<std::size_t> recomputes_from{};

    bool operator==(const Layer&) const = default;
  };

  std::string name;
  std::vector<Layer> layers{};  // of one pipeline stage, with each micro-batch spelled out
  std::uint32_t tensor = 1;
  std::uint32_t experts = 1;
  std::uint32_t stages = 1;
  std::uint32_t micro_batches = 1;
  std::uint32_t gpus = 0;         // 0 if it does not say
  std::uint64_t stage_bytes = 0;  // from a GPU to that of the next stage, for each micro-batch
};

// Takes as many of the ranks as it says, or as make up whole copies of the model. Throws Refusal if there are too few.
Job job_of(const Training& training, std::uint32_t most_ranks);

}  // namespace weft::sim
