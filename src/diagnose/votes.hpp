#pragma once

#include <algorithm>
#include <map>
#include <utility>

namespace weft {

template <class Choice>
using Votes = std::map<Choice, std::size_t>;

// The choice with the most votes, and those votes. Of equals it is the highest. There must be one.
template <class Choice>
std::pair<Choice, std::size_t> winner(const Votes<Choice>& votes) {
  return *std::max_element(votes.rbegin(), votes.rend(),
                           [](const auto& a, const auto& b) { return a.second < b.second; });
}

}  // namespace weft
