#pragma once

#include <weft/routing.hpp>

namespace weft {

// One target's column of the tables, resolved into channels and outcomes. One value is reused for many targets.
class RouteTree {
 public:
  enum class Fate : std::uint8_t { unknown, pending, arrives, dropped, circles };

  struct Step {
    ChannelId channel = no_id<ChannelId>;
    SwitchId to{};
    std::uint16_t hops = 0;  // if it arrives
    Fate fate = Fate::unknown;
  };

  explicit RouteTree(const Fabric& fabric);
  void read(const ForwardingTables& tables, TargetId target);

  TargetId target() const { return target_; }
  const Step& operator[](SwitchId at) const { return steps_[at]; }
  bool arrives(SwitchId at) const { return steps_[at].fate == Fate::arrives; }
  // The switches whose packets arrive, each after the one that it forwards to.
  std::span<const SwitchId> arriving() const { return {order_.data(), arriving_count_}; }

 private:
  void resolve(SwitchId start);

  const Fabric& fabric_;
  TargetId target_{};
  IdVector<SwitchId, Step> steps_;
  std::vector<SwitchId> order_;
  std::vector<SwitchId> path_;
  std::size_t arriving_count_ = 0;
};

}  // namespace weft
