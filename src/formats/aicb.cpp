#include "formats/aicb.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "formats/text/scanner.hpp"

namespace weft {
namespace {

using sim::Training;

class AicbReader {
 public:
  explicit AicbReader(LineReader& reader) : reader_(reader), training_{reader.name()} {}

  Training read() && {
    if (!next_line()) reader_.fail("the file is empty");
    read_heading();
    if (!next_line()) reader_.fail("expected the number of layers, found the end of the file");
    const std::uint64_t layers = number("the number of layers", 1, most_layers);
    end_line();
    while (next_line()) {
      if (training_.layers.size() == layers)
        reader_.fail(fmt::format("line 2 promises {}, and here is another", counted(layers, "layer")));
      read_layer();
    }
    if (training_.layers.size() < layers)
      reader_.fail(fmt::format("line 2 promises {}, and the file ends after {}", counted(layers, "layer"),
                               training_.layers.size()));
    for (std::size_t layer : recomputing_) {
      const auto after = checkpoints_.upper_bound(layer);
      if (layer >= layers || after == checkpoints_.begin())
        reader_.fail_at(
            1, fmt::format("checkpoint_initiates names layer {}, which has no checkpoint before it or is not there",
                           layer));
      training_.layers[layer].recomputes_from = *std::prev(after);
    }
    return std::move(training_);
  }

 private:
  static constexpr std::uint64_t most_layers = 100'000;
  static constexpr std::uint64_t most_bytes = 1ULL << 40U;

  bool next_line() {
    while (reader_.next()) {
      line_ = Scanner(reader_.line());
      if (!line_.done()) return true;
    }
    return false;
  }

  void end_line() {
    if (!line_.done()) reader_.fail("expected the end of the line, found " + excerpt(line_.rest()));
  }

  // The generator writes some as real numbers.
  std::uint64_t number(std::string_view what, std::uint64_t lowest, std::uint64_t highest) {
    const std::string_view word = line_.word();
    const std::optional<double> value = parse_real(word);
    if (!value || *value < static_cast<double>(lowest) || *value > static_cast<double>(highest))
      reader_.fail(fmt::format("expected {} from {} to {}, found {}", what, lowest, grouped(highest),
                               word.empty() ? "the end of the line" : excerpt(word)));
    return static_cast<std::uint64_t>(*value);
  }

  void read_heading() {
    if (const std::string_view kind = line_.word(); !kind.starts_with("HYBRID_TRANSFORMER"))
      reader_.fail("expected an AICB workload, which starts with HYBRID_TRANSFORMER, found " + excerpt(kind));
    const std::map<std::string_view, std::uint32_t*> sizes{{"model_parallel_NPU_group", &training_.tensor},
                                                           {"ep", &training_.experts},
                                                           {"pp", &training_.stages},
                                                           {"ga", &training_.micro_batches},
                                                           {"all_gpus", &training_.gpus}};
    while (!line_.done()) {
      std::string_view key = line_.word();
      key = key.substr(0, key.find(':'));
      if (sizes.contains(key)) {
        *sizes.at(key) = static_cast<std::uint32_t>(number(key, 1, key == "pp" ? 1U << 10U : 1U << 20U));
      } else if (key == "pp_comm" || key == "vpp") {
        const std::uint64_t value = number(key, 0, most_bytes);
        if (key == "pp_comm") training_.stage_bytes = value;
      } else if (key == "checkpoints" || key == "checkpoint_initiates") {
        for (std::uint64_t left = number(key, 0, most_layers); left > 0; --left)
          (key == "checkpoints" ? checkpoints_ : recomputing_).insert(number("a layer", 0, most_layers));
      } else {
        reader_.fail(unknown_choice("key", key,
                                    {"model_parallel_NPU_group", "ep", "pp", "vpp", "ga", "all_gpus", "checkpoints",
                                     "checkpoint_initiates", "pp_comm"}));
      }
    }
  }

  Training::Pass read_pass(Training::Group usual) {
    static const std::map<std::string_view, const char*> collectives{{"NONE", ""},
                                                                     {"ALLREDUCE", "ring-allreduce"},
                                                                     {"ALLGATHER", "all-gather"},
                                                                     {"REDUCESCATTER", "reduce-scatter"},
                                                                     {"ALLTOALL", "all-to-all"}};
    const std::map<std::string_view, Training::Group> groups{
        {"", usual}, {"_EP", Training::Group::expert}, {"_DP_EP", Training::Group::data_of_an_expert}};
    const std::uint64_t compute = number("a time in ns", 0, most_bytes);
    const std::string_view word = line_.word();
    const std::string_view kind = word.substr(0, word.find('_'));
    if (!collectives.contains(kind) || !groups.contains(word.substr(kind.size())))
      reader_.fail(
          "expected NONE, or ALLREDUCE, ALLGATHER, REDUCESCATTER or ALLTOALL with perhaps _EP or _DP_EP, found " +
          excerpt(word));
    return {compute, collectives.at(kind), groups.at(word.substr(kind.size())),
            number("a size in bytes", 0, most_bytes)};
  }

  void read_layer() {
    std::string name(line_.word());
    if (line_.word() != "-1") reader_.fail("expected a layer's name and then -1: each layer follows the one before");
    training_.layers.push_back({std::move(name), read_pass(Training::Group::tensor), read_pass(Training::Group::tensor),
                                read_pass(Training::Group::data), number("a time in ns", 0, most_bytes)});
    end_line();
  }

  LineReader& reader_;
  Scanner line_{""};
  Training training_;
  std::set<std::size_t> checkpoints_;
  std::set<std::size_t> recomputing_;
};

}  // namespace

sim::Training read_aicb(LineReader& reader) { return AicbReader(reader).read(); }

}  // namespace weft
