#pragma once

#include <bit>

#include <weft/basics.hpp>

namespace weft {

// A priority queue of ids by a cost of 0 or more. Cost and id share one integer, and sifting down has no branch on
// the data: std::priority_queue spends most of a shortest-path search on mispredictions.
template <DenseId Id>
class CheapestFirst {
 public:
  bool empty() const { return size_ == 0; }
  void clear() { size_ = 0; }

  void push(float cost, Id id) {
    if (heap_.size() < size_ + 2) heap_.resize(2 * size_ + 64);
    rise(size_++, std::uint64_t{std::bit_cast<std::uint32_t>(cost)} << 32U | raw(id));
  }

  std::pair<float, Id> pop() {
    const std::uint64_t top = heap_[0];
    const std::uint64_t last = heap_[--size_];
    heap_[size_] = UINT64_MAX;
    std::size_t hole = 0;
    for (std::size_t child = 1; child < size_; child = 2 * hole + 1) {
      child += heap_[child + 1] < heap_[child] ? 1U : 0U;
      heap_[hole] = heap_[child];
      hole = child;
    }
    rise(hole, last);
    return {std::bit_cast<float>(static_cast<std::uint32_t>(top >> 32U)), Id{static_cast<std::uint32_t>(top)}};
  }

 private:
  void rise(std::size_t hole, std::uint64_t entry) {
    for (; hole > 0 && entry < heap_[(hole - 1) / 2]; hole = (hole - 1) / 2) heap_[hole] = heap_[(hole - 1) / 2];
    heap_[hole] = entry;
  }

  std::vector<std::uint64_t> heap_;
  std::size_t size_ = 0;
};

}  // namespace weft
