#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace weft {

// A bijection whose output bits all depend on all input bits (the SplitMix64 finaliser).
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31U);
}

// Eight bytes of state, and the same numbers with every standard library, which <random>'s distributions do not
// promise.
class Random {
 public:
  // Each `stream` of one seed is independent, so parallel work can be seeded by what it works on.
  explicit constexpr Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(scramble(scramble(seed + step) + stream)) {}

  constexpr std::uint64_t next() { return scramble(state_ += step); }

  // Uniform in [0, bound), for a bound below 2^32.
  constexpr std::uint32_t below(std::size_t bound) {
    return static_cast<std::uint32_t>(((next() >> 32U) * bound) >> 32U);
  }

  // Uniform in (0, 1].
  constexpr double unit() { return static_cast<double>((next() >> 11U) + 1) * 0x1p-53; }

  template <class Items>
  void shuffle(Items& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15U;
  std::uint64_t state_;
};

}  // namespace weft
