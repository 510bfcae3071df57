#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/command.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;

// Four servers of two GPUs with no latencies. A byte takes 0.08 ns on a link, and a tenth of that inside a server.
Outcome train(const Sandbox& sandbox, const std::string& sizes, const std::vector<std::string>& layers,
              const std::string& flags = "") {
  write_text(sandbox / "t.aicb",
             fmt::format("HYBRID_TRANSFORMER_FWD_IN_BCKWD {}\n{}\n{}\n", sizes, layers.size(), join(layers, "\n")));
  write_text(sandbox / "model",
             "header_bytes=0\nswitch_latency=0\ninjection_latency=0\nejection_latency=0\noverhead=0\n"
             "host_latency=0\nmessage_gap=0\nscale_up_latency=0\nscale_up_gbps=1000\n");
  return sandbox.run("weft sim dragonfly:a=1,h=0,p=8,rails=2 --model model --traffic aicb:t.aicb --json " + flags);
}

double milliseconds(const Outcome& outcome, const std::string& key) {
  return number_at(outcome.out, "/points/0/jobs/0/" + key) / 1e6;
}

TEST(Training, SplitsAnIterationIntoComputeAndEachKindOfWait) {
  const Sandbox sandbox;
  for (const char* fidelity : {"--fidelity packet", "--fidelity flow"}) {
    const Outcome run = train(sandbox, "model_parallel_NPU_group: 2 ep: 2",
                              {"first -1 1000000 ALLREDUCE 100000000 1000000 NONE 0 1000000 NONE 0 0",
                               "second -1 0 ALLTOALL_EP 50000000 0 NONE 0 0 REDUCESCATTER 100000000 0"},
                              fidelity);
    EXPECT_NEAR(milliseconds(run, "compute_ns"), 3, 1e-6);
    EXPECT_NEAR(milliseconds(run, "exposed_ns/tensor"), 0.8, 0.01);
    EXPECT_NEAR(milliseconds(run, "exposed_ns/expert"), 2, 0.01);
    // The first layer's backward pass hides 2 of its 6.
    EXPECT_NEAR(milliseconds(run, "exposed_ns/data"), 4, 0.01);
    EXPECT_NEAR(milliseconds(run, "completion_ns"), 9.8, 0.02);
  }
}

TEST(Training, APipelineHasItsBubble) {
  const Sandbox sandbox;
  std::vector<std::string> layers{"once -1 0 NONE 0 0 NONE 0 0 NONE 0 0"};
  layers.insert(layers.end(), 6, "block -1 1000000 NONE 0 1000000 NONE 0 1000000 NONE 0 0");
  const Outcome run = train(sandbox, "model_parallel_NPU_group: 2 pp: 4 ga: 6 all_gpus: 8 pp_comm 64", layers);
  EXPECT_NEAR(milliseconds(run, "completion_ns"), (6 + 3) * 3, 0.01);
  EXPECT_NEAR(milliseconds(run, "exposed_ns/pipeline"), 3 * 3, 0.01);
}

TEST(Training, CheckpointsAreComputedAgain) {
  const Sandbox sandbox;
  const std::vector<std::string> layers(4, "block -1 1000000 NONE 0 0 NONE 0 0 NONE 0 0");
  EXPECT_NEAR(milliseconds(train(sandbox, "checkpoints: 1 1 checkpoint_initiates: 1 3", layers), "compute_ns"), 6,
              1e-6);
}

TEST(Training, TheTimelineHasEachOperation) {
  const Sandbox sandbox;
  ASSERT_EQ(train(sandbox, "model_parallel_NPU_group: 2", {"a\"b -1 5000 ALLREDUCE 1000000 0 NONE 0 0 NONE 0 0"},
                  "--timeline t.json")
                .status,
            0);
  const std::string json = read_file(sandbox / "t.json");
  EXPECT_EQ(json_at(json, "/traceEvents/2/name"), R"("a\"b, forward: compute")");
  EXPECT_NEAR(number_at(json, "/traceEvents/2/dur"), 5, 1e-9);
  EXPECT_NEAR(number_at(json, "/traceEvents/4/dur"), 8, 1e-3);
  EXPECT_EQ(occurrences(json, "ring-allreduce among 2"), 8U);
}

TEST(Training, MistakesAreNamed) {
  const Sandbox sandbox;
  const std::string layer = "a -1 1 NONE 0 1 NONE 0 1 NONE 0 1";
  for (const auto& [sizes, line, cause] : {std::tuple("tp: 2", layer, "t.aicb:1: unknown key 'tp'"),
                                           {"all_gpus: 16", layer, "needs 16 GPUs, and the servers have 8"},
                                           {"all_gpus: 6 ep: 4", layer, "no multiple"},
                                           {"pp: 2 ga: 3", layer, "no run of layers repeats"},
                                           {"", "a -1 1 BROADCAST 0 1 NONE 0 1 NONE 0 1", "t.aicb:3: expected NONE"},
                                           {"", "a -1 1 NONE 0 1 NONE 0 1 NONE 0", "t.aicb:3: expected a time in ns"},
                                           {"", fmt::format("{0}\n{0}", layer), "t.aicb:4: line 2 promises 1 layer"}}) {
    EXPECT_THAT(train(sandbox, sizes, {line}).err, HasSubstr(cause));
  }
}

TEST(Training, RealWorkloadsRunInBothFidelities) {
  const std::optional<std::string> folder = real_fabric("../measured/");
  if (!folder) GTEST_SKIP() << "needs the measured files";
  const Sandbox sandbox;
  for (const char* file : {"gpt-175b.aicb", "llama-7b-zero3.aicb"}) {
    const auto time = [&](const char* fidelity) {
      return milliseconds(sandbox.run(fmt::format(
                              "weft sim rails:servers=2,rails=8,k=16,speed=4xNDR --set mtu=65536 --set flit_bytes=1024 "
                              "--json --traffic aicb:{} --fidelity {}",
                              std::filesystem::absolute(*folder + file).string(), fidelity)),
                          "completion_ns");
    };
    EXPECT_NEAR(time("flow") / time("packet"), 1, 0.02) << file;
  }
}

}  // namespace
}  // namespace weft::test
