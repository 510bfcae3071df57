#pragma once

#include <weft/basics.hpp>

namespace weft::sim {

template <class Item>
void prefetch(const Item* items, std::size_t count) {
  for (std::size_t byte = 0; byte < count * sizeof(Item); byte += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(items) + byte, 1, 2);
}

// Items are recycled newest first, which keeps the working set in the cache. The free ones are on a stack and not on a
// list of their own, since following that through cold memory would wait for each item in turn.
template <DenseId Id, class Item>
class Pool {
 public:
  Id take() {
    if (free_count_ == 0) [[unlikely]]
      grow();
    return free_[--free_count_];
  }
  void give_back(Id id) { free_[free_count_++] = id; }

  void reserve(std::size_t count) { items_.reserve(count); }

  std::size_t capacity() const { return items_.size(); }
  bool is_unused() const { return free_count_ == items_.size(); }
  Id id_of(const Item& item) const { return id_at<Id>(static_cast<std::size_t>(&item - items_.data())); }
  void warm_up() const {
    prefetch(items_.data(), items_.size());
    prefetch(free_.data(), free_.size());
  }

  Item& operator[](Id id) { return items_[id]; }
  const Item& operator[](Id id) const { return items_[id]; }

  template <class Visit>
  void each_in_list(Id first, const Visit& visit) const {
    for (Id id = first; id != no_id<Id>; id = items_[id].next) visit(items_[id]);
  }

 private:
  [[gnu::noinline]] void grow() {
    const std::size_t before = items_.size();
    const std::size_t after = before + before / 4 + 64;
    items_.reserve(after);
    items_.resize(after);
    free_.resize(after);
    for (std::size_t i = after; i-- > before;) give_back(id_at<Id>(i));
  }

  IdVector<Id, Item> items_;
  std::vector<Id> free_;
  std::size_t free_count_ = 0;
};

}  // namespace weft::sim
