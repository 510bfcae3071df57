#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft {

// InfiniBand's generations, slowest first.
enum class Signalling : std::uint8_t { unknown, sdr, ddr, qdr, fdr10, fdr, edr, hdr, ndr, xdr };

struct LinkSpeed {
  std::uint8_t width = 4;
  Signalling signalling = Signalling::unknown;

  bool known() const { return signalling != Signalling::unknown; }
  bool operator==(const LinkSpeed&) const = default;
};

// The data rate after line coding; 0 if unknown.
double gigabits_per_second(LinkSpeed speed);

// "4xHDR", as ibnetdiscover writes it.
std::string to_string(LinkSpeed speed);
std::optional<LinkSpeed> parse_link_speed(std::string_view text);

// From PortInfo's bit masks, taking the highest bit of each. An extended speed overrides the base one.
LinkSpeed link_speed_from_masks(unsigned width_mask, unsigned speed_mask, unsigned extended_speed_mask);

// From one lane's rate on the wire, in Gb/s, as tools print it.
Signalling signalling_at(double gigabits);

}  // namespace weft
