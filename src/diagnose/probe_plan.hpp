#pragma once

#include "diagnose/probe_parts.hpp"

namespace weft {

// Tests that share no port and no channel.
class TestRound {
 public:
  TestRound(const ProbeParts& parts, std::size_t number)
      : parts_(parts), number_(number), is_taken_(parts.ids().size()) {}

  // Draws tests across the part, and adds the one whose parts gain most, if any gains. Returns whether it has.
  bool add_best(PartId part, unsigned tries, Random& random,
                const std::function<double(const std::vector<PartId>&)>& gain);
  std::size_t number() const { return number_; }
  const std::vector<PairTest>& tests() const { return tests_; }

 private:
  const ProbeParts& parts_;
  std::size_t number_;
  IdVector<PartId, bool> is_taken_;
  std::vector<PairTest> tests_;
};

}  // namespace weft
