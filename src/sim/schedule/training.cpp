// Ranks are numbered as in Megatron: tensor groups are consecutive, then come the copies of the model, then the stages.
// A GPU waits for the collectives of the forward pass and of the input gradients. Those of the weight gradients run
// beside it, one after another. Stages follow the schedule of one forward and one backward pass in turn.

#include "sim/schedule/training.hpp"

#include <fmt/format.h>

#include <weft/text.hpp>
#include "sim/schedule/collectives.hpp"

namespace weft::sim {
namespace {

// The layers from `first` on repeat for each micro-batch. Those before and after run once.
struct MicroBatches {
  std::size_t first;
  std::size_t length;
};

MicroBatches find_micro_batches(const Training& training) {
  const std::vector<Training::Layer>& layers = training.layers;
  if (training.stages == 1 || training.micro_batches == 1) return {0, layers.size()};
  for (std::size_t length = layers.size() / training.micro_batches; length > 0; --length) {
    for (std::size_t i = length, alike = 0; i < layers.size(); ++i) {
      alike = layers[i] == layers[i - length] ? alike + 1 : 0;
      if (alike == (training.micro_batches - 1) * length) return {i + 1 - alike - length, length};
    }
  }
  throw InputError(
      fmt::format("{}: ga is {}, and no run of layers repeats that often, so the pipeline's micro-batches "
                  "cannot be told apart",
                  training.name, training.micro_batches));
}

class StageWriter {
 public:
  StageWriter(const Training& training, const Job& job, std::uint32_t stage)
      : training_(training), job_(job), stage_(stage) {}

  Program write(MicroBatches batches) && {
    const std::size_t count = training_.stages == 1 ? 1 : training_.micro_batches;
    const auto start_of = [&](std::size_t batch) { return batches.first + batch * batches.length; };
    const std::size_t ahead = training_.stages - 1 - stage_;
    forward(0, batches.first);
    for (std::size_t turn = 0; turn < count + ahead; ++turn) {
      if (turn < count) {
        hear(stage_ - 1, turn);
        forward(start_of(turn), start_of(turn + 1));
        tell(stage_ + 1, turn);
      }
      if (turn + 1 == count) {
        forward(start_of(count), training_.layers.size());
        backward(start_of(count), training_.layers.size());
      }
      if (turn < ahead) continue;
      hear(stage_ + 1, turn - ahead);
      backward(start_of(turn - ahead), start_of(turn - ahead + 1));
      tell(stage_ - 1, turn - ahead);
    }
    backward(0, batches.first);
    Program program(std::move(operations_), orders_);
    program.names = std::move(names_);
    return program;
  }

 private:
  enum Cpu : std::uint8_t { gpu, awaited, beside };
  using Last = std::optional<std::uint32_t>;

  std::uint32_t add(Operation operation, const std::string& name, std::initializer_list<Last> after) {
    const auto own = static_cast<std::uint32_t>(operations_.size());
    operations_.push_back(operation);
    names_.push_back(name);
    for (const Last& earlier : after) {
      if (earlier) orders_.push_back({*earlier, own});
    }
    return own;
  }

  std::optional<Operation> collective_of(const Training::Pass& pass, Cpu cpu) const {
    constexpr std::array purposes{Purpose::tensor, Purpose::expert, Purpose::data, Purpose::data};
    const auto group = static_cast<std::uint32_t>(pass.group);
    const std::uint32_t members = job_.partitions[group].size;
    if (pass.collective.empty() || pass.bytes == 0 || members == 1) return std::nullopt;
    const std::uint64_t parts = pass.collective == "all-to-all" ? members : 1;
    Operation operation = collective_operation(pass.collective, group, (pass.bytes + parts - 1) / parts);
    std::tie(operation.purpose, operation.cpu) = std::pair(purposes.at(group), cpu);
    return operation;
  }

  void run(const Training::Pass& pass, const std::string& name) {
    last_ = add({.amount = pass.compute}, name, {last_});
    if (const auto collective = collective_of(pass, awaited)) last_ = add(*collective, name, {last_});
  }

  void forward(std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) run(training_.layers[i].forward, training_.layers[i].name + ", forward");
  }

  void backward(std::size_t first, std::size_t end) {
    for (std::size_t i = end; i-- > first;) {
      const Training::Layer& layer = training_.layers[i];
      forward(layer.recomputes_from.value_or(i), i);
      run(layer.input_gradient, layer.name + ", input gradient");
      const std::string name = layer.name + ", weight gradient";
      last_ = add({.amount = layer.weight_gradient.compute}, name, {last_});
      const auto collective = collective_of(layer.weight_gradient, beside);
      if (!collective) continue;
      last_beside_ = add(*collective, name, {last_, last_beside_});
      add({.purpose = collective->purpose, .cpu = beside, .amount = layer.update}, layer.name + ", update",
          {last_beside_});
    }
  }

  Operation between_stages(Operation::Kind kind, std::uint32_t other, std::size_t batch) const {
    return {.kind = kind,
            .purpose = Purpose::pipeline,
            .cpu = awaited,
            .peer = other,
            .tag = batch,
            .amount = training_.stage_bytes};
  }
  void hear(std::uint32_t other, std::size_t batch) {
    if (other < training_.stages)
      last_ = add(between_stages(Operation::Kind::receive, other, batch), fmt::format("stage {}", other), {last_});
  }
  void tell(std::uint32_t other, std::size_t batch) {
    if (other >= training_.stages) return;
    Operation send = between_stages(Operation::Kind::send, other, batch);
    // Nothing waits for it.
    send.purpose = Purpose::other;
    add(send, fmt::format("stage {}", other), {last_});
  }

  const Training& training_;
  const Job& job_;
  std::uint32_t stage_;
  std::vector<Operation> operations_;
  std::vector<std::string> names_;
  std::vector<Order> orders_;
  Last last_;
  Last last_beside_;
};

}  // namespace

Job job_of(const Training& training, std::uint32_t most_ranks) {
  const std::uint64_t unit = std::uint64_t{training.tensor} * training.experts * training.stages;
  const std::uint64_t ranks = training.gpus != 0 ? training.gpus : std::max(unit, most_ranks / unit * unit);
  if (ranks % unit != 0)
    throw InputError(
        fmt::format("{}: all_gpus is {}, which is no multiple of its tensor, expert and pipeline sizes' {}",
                    training.name, ranks, unit));
  if (ranks > most_ranks)
    throw Refusal(
        fmt::format("{} needs {}, and the servers have {}", training.name, counted(ranks, "GPU"), grouped(most_ranks)));
  constexpr std::uint64_t most_layers = 100'000'000;
  if (training.layers.size() * ranks > most_layers)
    throw Refusal(fmt::format("{} on {} is past the limit of {} layers on all GPUs together", training.name,
                              counted(ranks, "GPU"), grouped(most_layers)));
  const auto copies = static_cast<std::uint32_t>(ranks / training.tensor / training.stages);
  Job job{.name = training.name,
          .ranks = static_cast<std::uint32_t>(ranks),
          .partitions = {{training.tensor, 1},
                         {training.experts, training.tensor},
                         {copies, training.tensor},
                         {copies / training.experts, training.tensor * training.experts}},
          .is_training = true};
  const MicroBatches batches = find_micro_batches(training);
  for (std::uint32_t stage = 0; stage < training.stages; ++stage)
    job.programs.push_back(StageWriter(training, job, stage).write(batches));
  return job;
}

}  // namespace weft::sim
