#include "sim/schedule/schedule.hpp"

#include <numeric>

namespace weft::sim {

Program::Program(std::vector<Operation> steps, std::span<const Order> orders)
    : operations(std::move(steps)),
      awaited(operations.size()),
      orders_(orders.size()),
      first_order_(operations.size() + 1) {
  for (const Operation& operation : operations) cpus = std::max(cpus, operation.cpu + 1);
  for (const Order& order : orders) {
    ++awaited[order.later];
    ++first_order_[order.earlier];
  }
  std::partial_sum(first_order_.begin(), first_order_.end(), first_order_.begin());
  for (std::size_t i = orders.size(); i-- > 0;) orders_[--first_order_[orders[i].earlier]] = orders[i];
}

}  // namespace weft::sim
