#include <algorithm>

#include <weft/knowledge.hpp>

namespace weft {

void Knowledge::add(const Doubt& doubt) {
  if (std::ranges::count(doubts_, doubt) == 0)
    doubts_.insert(std::ranges::upper_bound(doubts_, doubt.part, {}, &Doubt::part), doubt);
}

void Knowledge::add(const Knowledge& other) {
  for (const Doubt& doubt : other.doubts_) add(doubt);
}

void Knowledge::learn(Part part) {
  std::erase_if(doubts_, [&](const Doubt& doubt) { return doubt.part == part; });
}

Certainty Knowledge::of(Part part) const {
  Certainty least = Certainty::known;
  for (const Doubt& doubt : doubts_) least = doubt.part == part ? std::max(least, doubt.certainty) : least;
  return least;
}

Certainty Knowledge::overall() const {
  return doubts_.empty() ? Certainty::known : std::ranges::max(doubts_, {}, &Doubt::certainty).certainty;
}

std::vector<std::string> Knowledge::texts(Certainty certainty) const {
  std::vector<std::string> texts;
  for (const Doubt& doubt : doubts_) {
    if (doubt.certainty == certainty) texts.push_back(doubt.text);
  }
  return texts;
}

}  // namespace weft
