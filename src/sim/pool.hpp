#pragma once

#include <utility>

#include "support/ids.hpp"

namespace weft::sim {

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

  Item& operator[](Id id) { return items_[id]; }
  const Item& operator[](Id id) const { return items_[id]; }

  template <class Visit>
  void each_in_list(Id first, Visit visit) const {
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
