// Rounds of pair tests, after which each cable has been in other tests than any other.
//
// The cables that no test has told apart form a class. Each cable of a class that has several asks for a test across
// it, and of some that are drawn it gets the one that splits most classes. The ports that are left test directions that
// have not been tested. No two tests of a round share a port or a channel, so a slow result means a slow part, and
// never contention.

#include "diagnose/probe_plan.hpp"

#include <cmath>
#include <map>

#include "diagnose/patterns.hpp"

namespace weft {
namespace {

class RoundPlanner {
 public:
  explicit RoundPlanner(const ProbeParts& parts)
      : parts_(parts), class_of_(parts.ids().size()), is_tested_(parts.ids().size()) {
    for (PartId part : parts.ids()) {
      if (part == cable_of(part) && (parts.is_testable(part) || parts.is_testable(parts.reverse(part))))
        cables_.push_back(part);
    }
    classes_.front() = cables_;
  }

  std::vector<PairTest> run() {
    // Fewer would leave some directions untested, and most cables with one test.
    constexpr std::size_t fewest_rounds = 5;
    // Tests are drawn at random, so one round that tells nothing new may be bad luck.
    for (unsigned fruitless = 0; fruitless < 2;) {
      const std::vector<PartId> open = open_parts();
      TestRound round(parts_, plan_.empty() ? 1 : plan_.back().round + 1);
      for (PartId cable : open) {
        const PartId first = random_.below(2) == 0 ? cable : parts_.reverse(cable);
        for (PartId part : {first, parts_.reverse(first)}) {
          if (is_open(cable) && parts_.is_testable(part)) add(round, part, open.size() < 500 ? 200 : 40);
        }
      }
      if (round.tests().empty() && round.number() > fewest_rounds) {
        ++fruitless;
        continue;
      }
      fill(round);
      fruitless += round.tests().empty() ? 1U : 0U;
      plan_.insert(plan_.end(), round.tests().begin(), round.tests().end());
    }
    return std::move(plan_);
  }

  std::vector<Faults> alike() const {
    std::vector<Faults> groups;
    for (const std::vector<PartId>& members : classes_) {
      if (members.empty() || !is_open(members.front())) continue;
      groups.emplace_back();
      for (PartId part : members) groups.back().push_back(parts_.fault_at(part, ""));
    }
    return groups;
  }

 private:
  PartId cable_of(PartId part) const { return std::min(part, parts_.reverse(part)); }
  // Class 0 has been in no test yet, and so cannot be told from there being no fault.
  bool is_open(PartId cable) const { return class_of_[cable] == 0 || classes_[class_of_[cable]].size() > 1; }

  // Those that few routes cross come first, while the hosts that they need are free.
  std::vector<PartId> open_parts() {
    std::vector<PartId> open = cables_;
    std::erase_if(open, [&](PartId cable) { return !is_open(cable); });
    random_.shuffle(open);
    std::ranges::stable_sort(
        open, {}, [&](PartId cable) { return parts_.choices_for(cable) + parts_.choices_for(parts_.reverse(cable)); });
    return open;
  }

  void add(TestRound& round, PartId part, unsigned tries) {
    const auto gain = [&](const std::vector<PartId>& crossed) {
      const auto class_of = [&](PartId each) { return class_of_[cable_of(each)]; };
      double total = 0;
      for (PartId each : crossed) {
        const auto together = static_cast<std::size_t>(std::ranges::count(crossed, class_of(each), class_of));
        if (class_of(each) == 0) total += 1;
        if (class_of(each) != 0 && together < classes_[class_of(each)].size())
          total += 1 / std::sqrt(static_cast<double>(together));
      }
      return total;
    };
    if (round.add_best(part, tries, random_, gain)) split_by(round.tests().back());
  }

  // More tests in the same round take no time, and help against noise and several faults.
  void fill(TestRound& round) {
    const auto novelty = [&](const std::vector<PartId>& crossed) {
      return 1 + static_cast<double>(std::ranges::count_if(crossed, [&](PartId each) { return !is_tested_[each]; }));
    };
    std::vector<PartId> parts = parts_.ids().to_vector();
    std::erase_if(parts, [&](PartId part) {
      return !parts_.is_testable(part) || (is_tested_[part] && parts_.host_of(part) == no_id<EndpointId>);
    });
    std::ranges::stable_partition(parts, [&](PartId part) { return !is_tested_[part]; });
    for (PartId part : parts) {
      if (round.add_best(part, 12, random_, novelty)) split_by(round.tests().back());
    }
  }

  void split_by(const PairTest& test) {
    std::vector<PartId> crossed;
    parts_.crossed_by(test.source, test.target, crossed);
    std::map<std::size_t, std::size_t> becomes;
    for (PartId each : crossed) {
      is_tested_[each] = true;
      const PartId part = cable_of(each);
      const auto [place, is_new] = becomes.try_emplace(class_of_[part], classes_.size());
      if (is_new) classes_.emplace_back();
      std::erase(classes_[class_of_[part]], part);
      classes_[class_of_[part] = place->second].push_back(part);
    }
  }

  const ProbeParts& parts_;
  Random random_{1};
  std::vector<PartId> cables_;  // each by its lower part
  IdVector<PartId, std::size_t> class_of_;
  IdVector<PartId, bool> is_tested_;
  std::vector<std::vector<PartId>> classes_{1};
  std::vector<PairTest> plan_;
};

}  // namespace

bool TestRound::add_best(PartId part, unsigned tries, Random& random,
                         const std::function<double(const std::vector<PartId>&)>& gain) {
  const auto is_taken = [&](PartId each) { return static_cast<bool>(is_taken_[each]); };
  std::pair<double, std::optional<PairTest>> best{0, std::nullopt};
  std::vector<PartId> crossed;
  for (; tries > 0 && !is_taken(part); --tries) {
    const std::optional<PairTest> test = parts_.test_across(part, is_taken, random);
    if (!test) continue;
    parts_.crossed_by(test->source, test->target, crossed);
    if (const double own = gain(crossed); own > best.first) best = {own, test};
  }
  if (!best.second) return false;
  tests_.push_back({number_, best.second->source, best.second->target});
  parts_.crossed_by(best.second->source, best.second->target, crossed);
  for (PartId each : crossed) is_taken_[each] = true;
  for (PartId end : {crossed[0], crossed[1]}) is_taken_[parts_.reverse(end)] = true;
  return true;
}

Probe plan_pair_tests(const SavedRouting& source, const std::string& hosts) {
  const ProbeParts parts(source, hosts);
  RoundPlanner planner(parts);
  Probe probe{source.fabric, source.routing, parts.is_adaptive(), planner.run()};
  probe.alike = planner.alike();
  for (Faults& group : probe.alike) tell_switches_apart(source.fabric, group);
  for (PartId part : parts.ids()) {
    if (parts.reverse(part) < part) continue;
    const bool is_testable = parts.is_testable(part) || parts.is_testable(parts.reverse(part));
    probe.testable_cables += is_testable ? 1U : 0U;
    if (!is_testable && !parts.is_adaptive() && parts.host_of(part) == no_id<EndpointId>)
      probe.untestable.push_back(ChannelId{raw(part)});
  }
  return probe;
}

}  // namespace weft
