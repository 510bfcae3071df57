#include "sim/policies/proof.hpp"

#include <fmt/format.h>

#include <weft/text.hpp>
#include "verify/relation.hpp"

namespace weft::sim {
namespace {

// For one packet at one switch. A destination and a detour, each among 4,096 switches, leave room for 16 ways.
constexpr std::uint64_t most_combinations = 1U << 28U;

class PolicyHops {
 public:
  struct State {
    std::uint32_t goal = 0;
    std::uint8_t stage = 0;
  };

  PolicyHops(const Fabric& fabric, const Policy& policy)
      : fabric_(fabric),
        policy_(policy),
        lanes_(policy.lanes()),
        replay_(static_cast<std::uint32_t>(fabric.switches.size())),
        seen_(256) {}

  template <class Visit>
  void each_choice(const Arrival<State>& packet, Visit visit) {
    do {
      const Step step =
          policy_.route({packet.at, packet.in, packet.vl, packet.state.stage, packet.state.goal, nullptr, &replay_});
      if (step.port == 0) continue;
      const ChannelId out = fabric_.channel_at(packet.at, step.port);
      if (out == no_id<ChannelId> || step.lane >= lanes_ || step.goal >= fabric_.switches.size()) {
        throw Refusal(
            fmt::format("at switch {} the policy may take port {} on VL {} with goal {}, which is outside the fabric "
                        "or its {} declared lanes",
                        describe(fabric_, packet.at), step.port, step.lane, step.goal, lanes_));
      }
      visit(Choice<State>{{out, step.lane}, {step.goal, step.stage}});
    } while (replay_.advance());
  }

  bool is_new(const Choice<State>& choice) {
    std::vector<std::vector<bool>>& of_stage = seen_[choice.state.stage];
    of_stage.resize(fabric_.channels.size() * lanes_);
    std::vector<bool>& goals = of_stage[std::size_t{raw(choice.hop.channel)} * lanes_ + choice.hop.vl];
    if (goals.size() <= choice.state.goal) goals.resize(choice.state.goal + 1);
    if (goals[choice.state.goal]) return false;
    goals[choice.state.goal] = true;
    return true;
  }

 private:
  const Fabric& fabric_;
  const Policy& policy_;
  unsigned lanes_;
  Replay replay_;
  std::vector<std::vector<std::vector<bool>>> seen_;  // by stage, buffer and goal
};

}  // namespace

void Replay::add_choice(std::uint32_t count) {
  if (count == 0) throw Refusal("the policy chooses among no ways at all");
  std::uint64_t combinations = count;
  for (const auto& [answer, ways] : choices_) combinations *= ways;
  if (combinations > most_combinations) {
    throw Refusal(fmt::format("the policy's choices for one packet at one switch have more than {} combinations",
                              grouped(most_combinations)));
  }
  choices_.emplace_back(0, count);
}

void refuse_pick(std::uint64_t picked, std::uint32_t count) {
  throw Refusal(fmt::format("the policy picked way {} of {}, which its proof does not cover", picked, count));
}

Dependencies policy_dependencies(const Fabric& fabric, const Policy& policy) {
  if (policy.lanes() == 0 || policy.lanes() > data_vl_count)
    throw Refusal(fmt::format("the policy declares {} lanes, and a link has 1 to {}", policy.lanes(), data_vl_count));
  PolicyHops hops(fabric, policy);
  DependencySearch search(fabric, hops);
  Dependencies graph(fabric, policy.lanes());
  for (EndpointId host : fabric.hosts())
    search.send(host, {}, [&](TracedHop held, TracedHop wanted) { graph.add_alone(held, wanted); });
  return graph;
}

void require_proven(const Fabric& fabric, const Dependencies& proof, const Junction& junction, const Step& step) {
  const ChannelId back = fabric.channel_at(junction.at, junction.in);
  const ChannelId out = fabric.channel_at(junction.at, step.port);
  if (back == no_id<ChannelId>) return;
  if (out != no_id<ChannelId> && proof.has({fabric.channels[back].reverse, junction.lane}, {out, step.lane})) return;
  throw Refusal(
      fmt::format("at switch {} the policy took port {} on VL {}, which it never did in its proof: it must "
                  "take every decision through choose",
                  describe(fabric, junction.at), step.port, step.lane));
}

}  // namespace weft::sim
