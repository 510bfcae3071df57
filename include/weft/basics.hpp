#pragma once

// Typed ids, seeded random numbers and time, which all other headers build on.

#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft {

// Dense ids are enums, so that one kind cannot index another kind's array.

template <class Id>
concept DenseId = std::is_enum_v<Id> && std::same_as<std::underlying_type_t<Id>, std::uint32_t>;

template <DenseId Id>
constexpr std::uint32_t raw(Id id) {
  return static_cast<std::uint32_t>(id);
}

template <DenseId Id>
constexpr Id id_at(std::size_t position) {
  return static_cast<Id>(position);
}

template <DenseId Id>
inline constexpr Id no_id = Id{std::numeric_limits<std::uint32_t>::max()};

// The ids from `first` up to, but not including, `last`.
template <DenseId Id>
struct IdRange {
  struct Iterator {
    std::uint32_t position;
    constexpr Id operator*() const { return Id{position}; }
    constexpr void operator++() { ++position; }
    constexpr bool operator!=(Iterator other) const { return position != other.position; }
  };

  Id first{};
  Id last{};

  constexpr Iterator begin() const { return {raw(first)}; }
  constexpr Iterator end() const { return {raw(last)}; }
  constexpr std::uint32_t size() const { return raw(last) - raw(first); }
  constexpr bool empty() const { return first == last; }
  constexpr Id operator[](std::size_t offset) const { return id_at<Id>(raw(first) + offset); }

  std::vector<Id> to_vector() const {
    std::vector<Id> ids;
    ids.reserve(size());
    for (Id id : *this) ids.push_back(id);
    return ids;
  }
};

template <DenseId Id>
constexpr IdRange<Id> id_range(std::size_t first, std::size_t last) {
  return {id_at<Id>(first), id_at<Id>(last)};
}

// A vector that only `Id` can index.
template <DenseId Id, class T>
class IdVector : private std::vector<T> {
  using Base = std::vector<T>;

 public:
  using Base::assign, Base::back, Base::begin, Base::data, Base::empty, Base::end;
  using Base::Base, Base::push_back, Base::reserve, Base::resize, Base::size;
  using typename Base::const_iterator, typename Base::value_type;

  typename Base::reference operator[](Id id) { return Base::operator[](raw(id)); }
  typename Base::const_reference operator[](Id id) const { return Base::operator[](raw(id)); }
  IdRange<Id> ids() const { return id_range<Id>(0, size()); }
  bool operator==(const IdVector& other) const { return static_cast<const Base&>(*this) == other; }

  Id add(T value) {
    push_back(std::move(value));
    return id_at<Id>(size() - 1);
  }
};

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

// Told of each piece of long work that is finished, by one thread at a time.
using Progress = std::function<void(std::size_t done, std::size_t total)>;

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace weft
