#pragma once

#include <optional>
#include <vector>

#include "sim/core/network.hpp"

namespace weft::sim {

// What a host that receives marked packets tells their sources.
class Notifier {
 public:
  struct Notification {
    EndpointId to;
    std::uint32_t
        senders;  // how many hosts share the destination, if it warns all of them; 0 answers one marked packet
  };

  void answer(EndpointId source);
  // If very many hosts each send a little, answering their packets one by one would take so long that the network fills
  // up meanwhile. So a run of marked packets from nearly as many sources makes the destination warn every host.
  void warn_all_if_widespread(EndpointId self, EndpointId source, std::uint32_t hosts, Tick now, Tick packet_time);

  std::optional<Notification> next() const;
  void pop();
  void turn_clock_back(Tick by) {
    turn_back(last_marked_, by);
    turn_back(quiet_until_, by);
  }

 private:
  std::vector<EndpointId> answers_;
  std::vector<EndpointId> run_;
  Tick last_marked_ = 0;
  Tick quiet_until_ = 0;
  std::uint32_t self_ = 0;
  std::uint32_t hosts_ = 0;
  std::uint32_t left_to_warn_ = 0;
  std::uint32_t senders_ = 0;
};

}  // namespace weft::sim
