#pragma once

#include <utility>

#include "support/ids.hpp"

namespace weft::sim {

// Items are recycled newest first, which keeps the working set in the cache. `Item::next` links the free ones, and is
// the caller's to use for its own lists meanwhile.
template <DenseId Id, class Item>
class Pool {
 public:
  Id take() {
    if (free_ == no_id<Id>) [[unlikely]]
      return items_.add({});
    return std::exchange(free_, items_[free_].next);
  }
  void give_back(Id id) { items_[id].next = std::exchange(free_, id); }

  Item& operator[](Id id) { return items_[id]; }
  const Item& operator[](Id id) const { return items_[id]; }

  template <class Visit>
  void each_in_list(Id first, Visit visit) const {
    for (Id id = first; id != no_id<Id>; id = items_[id].next) visit(items_[id]);
  }

 private:
  IdVector<Id, Item> items_;
  Id free_ = no_id<Id>;
};

}  // namespace weft::sim
