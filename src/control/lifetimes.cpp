#include <weft/control.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace weft {

Pause pause_between_stages(const Lifetimes& lifetimes, std::optional<double> stated) {
  constexpr unsigned longest_finite = 19;
  // The subnet's timeout is only what clients are told. At its highest it is hours.
  constexpr unsigned longest_timeout = 24;
  const auto seconds_of = [](unsigned code) { return std::ldexp(4.096e-6, static_cast<int>(code)); };
  const auto [code, name] = std::max({std::pair(lifetimes.packet_life_time, std::string_view("packet_life_time")),
                                      {lifetimes.head_of_queue_lifetime, "head_of_queue_lifetime"},
                                      {lifetimes.leaf_head_of_queue_lifetime, "leaf_head_of_queue_lifetime"}});
  Pause pause{stated.value_or(
      seconds_of(std::max(std::min(code, longest_finite), std::min(lifetimes.subnet_timeout, longest_timeout))))};
  if (code > longest_finite) {
    pause.knowledge.lack(Part::timing, fmt::format("{} 0x{:02x} lets a packet live for ever", name, code));
  } else if (pause.seconds < seconds_of(code)) {
    pause.knowledge.assume(
        Part::timing, fmt::format("packets leave within the pause of {:.3g} s, although {} lets them live for {:.3g} s",
                                  pause.seconds, name, seconds_of(code)));
  }
  return pause;
}

}  // namespace weft
