#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include <weft/fabric.hpp>

#include <weft/text.hpp>

namespace weft {
namespace {

struct Generation {
  std::string_view name;
  double lane_gigabits;
};

constexpr std::array<Generation, 10> generations{{{"???", 0},
                                                  {"SDR", 2},
                                                  {"DDR", 4},
                                                  {"QDR", 8},
                                                  {"FDR10", 10},
                                                  {"FDR", 14.0625 * 64 / 66},
                                                  {"EDR", 25},
                                                  {"HDR", 50},
                                                  {"NDR", 100},
                                                  {"XDR", 200}}};

const Generation& generation_of(LinkSpeed speed) { return generations.at(static_cast<std::size_t>(speed.signalling)); }

Signalling highest(unsigned mask, Signalling lowest_bit) {
  return static_cast<Signalling>(static_cast<unsigned>(lowest_bit) + std::bit_width(mask) - 1);
}

}  // namespace

double gigabits_per_second(LinkSpeed speed) { return speed.width * generation_of(speed).lane_gigabits; }

std::string to_string(LinkSpeed speed) { return fmt::format("{}x{}", speed.width, generation_of(speed).name); }

std::optional<LinkSpeed> parse_link_speed(std::string_view text) {
  const std::size_t cross = text.find_first_of("xX");
  if (cross == std::string_view::npos) return std::nullopt;
  const auto width = parse_integer<std::uint8_t>(text.substr(0, cross));
  const auto* found = std::find_if(generations.begin(), generations.end(), [&](const Generation& generation) {
    return generation.name == text.substr(cross + 1);
  });
  if (!width || *width == 0 || *width > 12 || found == generations.end()) return std::nullopt;
  return LinkSpeed{*width, static_cast<Signalling>(found - generations.begin())};
}

LinkSpeed link_speed_from_masks(unsigned width_mask, unsigned speed_mask, unsigned extended_speed_mask) {
  LinkSpeed speed;
  constexpr std::array<std::pair<unsigned, std::uint8_t>, 5> widths{{{1, 1}, {16, 2}, {2, 4}, {4, 8}, {8, 12}}};
  for (const auto& [bit, width] : widths) {
    if ((width_mask & bit) != 0) speed.width = width;
  }
  if ((speed_mask & 7U) != 0) speed.signalling = highest(speed_mask & 7U, Signalling::sdr);
  if ((extended_speed_mask & 15U) != 0) speed.signalling = highest(extended_speed_mask & 15U, Signalling::fdr);
  return speed;
}

Signalling signalling_at(double gigabits) {
  using enum Signalling;
  for (const auto& [rate, signalling] : {std::pair(2.5, sdr),
                                         {5.0, ddr},
                                         {10.0, qdr},
                                         {14.0, fdr},
                                         {25.0, edr},
                                         {50.0, hdr},
                                         {100.0, ndr},
                                         {200.0, xdr}}) {
    if (gigabits >= rate && gigabits < 1.1 * rate) return signalling;
  }
  return unknown;
}

}  // namespace weft
