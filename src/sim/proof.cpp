#include "sim/proof.hpp"

#include <fmt/format.h>

#include "check/dependencies.hpp"
#include "support/errors.hpp"

namespace weft::sim {
namespace {

class Explorer {
 public:
  Explorer(const Fabric& fabric, const Policy& policy)
      : fabric_(fabric),
        policy_(policy),
        lanes_(policy.lanes()),
        replay_(static_cast<std::uint32_t>(fabric.switches.size())),
        waits_(fabric, lanes_),
        seen_(256) {}

  std::vector<TracedHop> run() {
    for (EndpointId host : fabric_.hosts()) {
      const Endpoint& end = fabric_.endpoints[host];
      expand({end.at, end.switch_port, 0, 0, 0, nullptr, &replay_}, no_id<ChannelId>);
      while (!pending_.empty()) {
        const auto [in, step] = pending_.back();
        pending_.pop_back();
        expand({fabric_.channels[in].to, fabric_.channels[in].to_port, step.lane, step.stage, step.goal, nullptr,
                &replay_},
               in);
      }
    }
    return waits_.find_cycle();
  }

 private:
  void expand(const Junction& junction, ChannelId in) {
    do {
      const Step step = policy_.route(junction);
      if (step.port == 0) continue;
      const ChannelId out = fabric_.socket(junction.at, step.port).channel;
      if (out == no_id<ChannelId> || step.lane >= lanes_ || step.goal >= fabric_.switches.size()) {
        throw Refusal(
            fmt::format("at switch {} the policy may take port {} on VL {} with goal {}, which is outside the fabric "
                        "or its {} declared lanes",
                        describe(fabric_, junction.at), step.port, step.lane, step.goal, lanes_));
      }
      if (in != no_id<ChannelId>) waits_.add({in, junction.lane}, {out, step.lane});
      if (is_new(out, step)) pending_.emplace_back(out, step);
    } while (replay_.advance());
  }

  bool is_new(ChannelId channel, const Step& step) {
    std::vector<std::vector<bool>>& of_stage = seen_[step.stage];
    of_stage.resize(fabric_.channels.size() * lanes_);
    std::vector<bool>& goals = of_stage[std::size_t{raw(channel)} * lanes_ + step.lane];
    if (goals.size() <= step.goal) goals.resize(step.goal + 1);
    if (goals[step.goal]) return false;
    goals[step.goal] = true;
    return true;
  }

  const Fabric& fabric_;
  const Policy& policy_;
  unsigned lanes_;
  Replay replay_;
  Dependencies waits_;
  std::vector<std::vector<std::vector<bool>>> seen_;  // by stage, buffer and goal
  std::vector<std::pair<ChannelId, Step>> pending_;
};

}  // namespace

std::vector<TracedHop> find_policy_loop(const Fabric& fabric, const Policy& policy) {
  return Explorer(fabric, policy).run();
}

}  // namespace weft::sim
