#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace weft::sim {

// What one shard sends to the others during one window of time. They read it during the next, while it fills again.
template <class Letter>
class Outbox {
 public:
  explicit Outbox(std::size_t shards) {
    for (Bag& bag : bags_) bag.first.resize(shards + 1);
  }

  void post(std::uint16_t shard, const Letter& letter) {
    letters_.push_back(letter);
    shards_.push_back(shard);
  }

  // Sorts the letters by shard, so that each reader gets one run of memory.
  void seal(std::size_t window) {
    Bag& bag = bags_[window % 2];
    std::fill(bag.first.begin(), bag.first.end(), 0);
    for (std::uint16_t shard : shards_) ++bag.first[shard];
    std::partial_sum(bag.first.begin(), bag.first.end(), bag.first.begin());
    if (bag.letters.size() < letters_.size()) bag.letters = std::vector<Letter>(letters_.size() + letters_.size() / 8);
    for (std::size_t i = letters_.size(); i-- > 0;) bag.letters[--bag.first[shards_[i]]] = letters_[i];
    letters_.clear();
    shards_.clear();
  }

  std::span<const Letter> sealed_for(std::size_t shard, std::size_t window) const {
    const Bag& bag = bags_[window % 2];
    return {bag.letters.data() + bag.first[shard], bag.first[shard + 1] - bag.first[shard]};
  }

 private:
  struct Bag {
    std::vector<Letter> letters;
    std::vector<std::uint32_t> first;
  };

  std::vector<Letter> letters_;
  std::vector<std::uint16_t> shards_;
  // On cache lines of their own, since other threads read them.
  alignas(64) std::array<Bag, 2> bags_;
};

}  // namespace weft::sim
