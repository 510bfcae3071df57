// From slow pair tests to their causes. A suspect is a cable, one direction of it, or a server, whose tests were slow.
// The one that explains most slow tests is named first, and the others have to explain what is left.

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "diagnose/patterns.hpp"
#include "diagnose/probe_plan.hpp"
#include "fabric/names.hpp"

namespace weft {
namespace {

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.empty() ? 0 : values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

// Each result over what is usual. A kind of adapter that a tenth of the tests have is held against its own kind.
std::vector<double> shares_of_usual(const Fabric& fabric, const std::vector<PairResult>& results) {
  const auto rate_of = [&](const PairResult& result) {
    const auto [source, target] = result.pairs.front();
    return std::min(gigabits_per_second(fabric.endpoints[source].speed),
                    gigabits_per_second(fabric.endpoints[target].speed));
  };
  std::map<double, std::vector<double>> by_rate;
  std::vector<double> all;
  for (const PairResult& result : results) {
    if (result.bandwidth > 0) by_rate[rate_of(result)].push_back(all.emplace_back(*result.bandwidth));
  }
  // The median of those that are not far below the best.
  const auto usual_of = [](std::vector<double> values) {
    const double high = quantile(values, 0.9);
    std::erase_if(values, [&](double value) { return value < 0.8 * high; });
    return quantile(values, 0.5);
  };
  const double of_all = usual_of(all);
  std::map<double, double> usual;
  for (const auto& [rate, values] : by_rate)
    usual[rate] = 10 * values.size() >= all.size() && values.size() >= 20 ? usual_of(values) : of_all;
  std::vector<double> shares;
  shares.reserve(results.size());
  for (const PairResult& result : results)
    shares.push_back(result.bandwidth > 0 ? *result.bandwidth / usual[rate_of(result)] : 0);
  return shares;
}

// Five times the noise, and at least a tenth, below what is usual.
double slow_below(const std::vector<double>& shares) {
  constexpr double sigmas_of_a_deviation = 1.48;
  std::vector<double> deviations;
  for (double share : shares) {
    if (share > 0.7) deviations.push_back(std::abs(share - 1));
  }
  return std::clamp(1 - 5 * sigmas_of_a_deviation * quantile(deviations, 0.5), 0.6, 0.9);
}

class Detective {
 public:
  Detective(const ProbeParts& parts, const std::vector<PairResult>& results, Probe& probe)
      : parts_(parts),
        results_(results),
        probe_(probe),
        shares_(shares_of_usual(parts.fabric(), results)),
        tests_of_(parts.ids().size()) {
    const double least = slow_below(shares_);
    std::vector<PartId> crossed;
    for (std::size_t test = 0; test < results.size(); ++test) {
      for (const auto& [source, target] : results[test].pairs) {
        parts.crossed_by(source, target, crossed);
        for (PartId part : crossed) tests_of_[part].insert(test);
      }
      if (shares_[test] < least) bad_.insert(test);
      probe.outcomes.push_back({results[test], shares_[test], shares_[test] < least});
      probe.missing_results += results[test].bandwidth ? 0U : 1U;
    }
    probe.results = results.size();
    probe.slow_results = bad_.size() - probe.missing_results;
  }

  void run() {
    list_suspects();
    left_ = bad_;
    while (name_the_likeliest()) {
    }
    probe_.unexplained_results = left_.size();
    tell_switches_apart(parts_.fabric(), probe_.findings);
    plan_again();
  }

 private:
  struct Suspect {
    std::vector<PartId> parts;
    std::set<std::size_t> bad{};
    std::size_t good = 0;
  };

  void add_suspect(std::vector<PartId> parts) {
    std::set<std::size_t> tests;
    for (PartId part : parts) tests.insert(tests_of_[part].begin(), tests_of_[part].end());
    Suspect suspect{std::move(parts)};
    for (std::size_t test : tests) bad_.contains(test) ? void(suspect.bad.insert(test)) : void(++suspect.good);
    // One missing result says little.
    const bool has_evidence =
        suspect.bad.size() > 1 || (suspect.bad.size() == 1 && results_[*suspect.bad.begin()].bandwidth);
    if (has_evidence && 4 * suspect.good < suspect.bad.size()) suspects_.push_back(std::move(suspect));
  }

  // A fault in both directions is the commonest, so it comes first among equals.
  void list_suspects() {
    for (PartId part : parts_.ids()) {
      if (part < parts_.reverse(part)) add_suspect({part, parts_.reverse(part)});
    }
    for (PartId part : parts_.ids()) add_suspect({part});
    for (const std::vector<EndpointId>& server : by_server(parts_.fabric(), ports_in_name_order(parts_.fabric(), ""))) {
      std::vector<PartId> parts;
      for (EndpointId port : server) parts.insert(parts.end(), {parts_.of(port, false), parts_.of(port, true)});
      if (server.size() > 1) add_suspect(std::move(parts));
    }
  }

  std::set<std::size_t> explained_by(const Suspect& suspect) const {
    std::set<std::size_t> tests = suspect.bad;
    std::erase_if(tests, [&](std::size_t test) { return !left_.contains(test); });
    return tests;
  }

  bool name_the_likeliest() {
    const auto score = [&](const Suspect& each) {
      return static_cast<double>(explained_by(each).size()) - 2 * static_cast<double>(each.good) +
             (each.parts.size() == 2 ? 0.1 : 0);
    };
    const auto best = std::ranges::max_element(suspects_, {}, score);
    if (best == suspects_.end() || score(*best) < 1) return false;
    const std::set<std::size_t> tests = explained_by(*best);
    std::vector<const Suspect*> rivals{&*best};
    const auto overlaps = [](const Suspect& one, const Suspect& other) {
      return std::ranges::find_first_of(one.parts, other.parts) != one.parts.end();
    };
    // A server's adapters are no rivals to each other if the tests were of whole servers.
    const auto whole = std::ranges::find_if(suspects_, [&](const Suspect& each) {
      return each.parts.size() > 2 && overlaps(each, *best) && explained_by(each) == tests;
    });
    if (whole != suspects_.end() && results_[*tests.begin()].pairs.size() > 1) rivals = {&*whole};
    for (const Suspect& each : suspects_) {
      if (each.good <= best->good && explained_by(each) == tests &&
          std::ranges::none_of(rivals, [&](const Suspect* rival) { return overlaps(*rival, each); }))
        rivals.push_back(&each);
    }
    for (const Suspect* each : rivals) probe_.findings.push_back(finding(*each, rivals.size()));
    if (rivals.size() == 1) named_.insert(rivals.front()->parts.begin(), rivals.front()->parts.end());
    for (std::size_t test : tests) left_.erase(test);
    return true;
  }

  Fault finding(const Suspect& suspect, std::size_t rivals) const {
    std::vector<double> shares;
    shares.reserve(suspect.bad.size());
    for (std::size_t test : suspect.bad) shares.push_back(shares_[test]);
    const double share = quantile(shares, 0.5);
    const bool is_server = suspect.parts.size() > 2;
    const EndpointId host = parts_.host_of(suspect.parts.front());
    const char* what = is_server                                         ? " of the whole server"
                       : suspect.parts.size() == 2                       ? ""
                       : host == no_id<EndpointId>                       ? " in this direction"
                       : suspect.parts.front() == parts_.of(host, false) ? " from it"
                                                                         : " to it";
    Fault fault = parts_.fault_at(
        suspect.parts.front(),
        fmt::format("{} of {}{} {}{}", suspect.bad.size(), counted(suspect.bad.size() + suspect.good, "test"), what,
                    share == 0 ? "failed or did not report" : fmt::format("ran at {:.0f}% of the usual", 100 * share),
                    rivals == 1 ? "" : fmt::format("; it is one of {} that these tests cannot tell apart", rivals)));
    if (is_server)
      std::tie(fault.near, fault.far) = std::pair(Spot{std::string(server_of(parts_.fabric(), host))}, Spot{});
    fault.value = suspect.bad.size();
    return fault;
  }

  // One test for each part that was only in slow tests and is not named for certain, with as few other such as can be.
  void plan_again() {
    const auto is_in_doubt = [&](PartId part) {
      return !tests_of_[part].empty() && std::ranges::includes(bad_, tests_of_[part]);
    };
    std::vector<PartId> open = parts_.ids().to_vector();
    std::erase_if(
        open, [&](PartId part) { return !is_in_doubt(part) || named_.contains(part) || !parts_.is_testable(part); });
    const auto clarity = [&](const std::vector<PartId>& crossed) {
      return 1 / static_cast<double>(std::ranges::count_if(crossed, is_in_doubt));
    };
    Random random(1);
    for (std::size_t number = 1; !open.empty(); ++number) {
      TestRound round(parts_, number);
      if (std::erase_if(open, [&](PartId part) { return round.add_best(part, 200, random, clarity); }) == 0) break;
      probe_.plan.insert(probe_.plan.end(), round.tests().begin(), round.tests().end());
    }
  }

  const ProbeParts& parts_;
  const std::vector<PairResult>& results_;
  Probe& probe_;
  std::vector<double> shares_;
  IdVector<PartId, std::set<std::size_t>> tests_of_;
  std::set<std::size_t> bad_;   // slow, failed or missing
  std::set<std::size_t> left_;  // of those, the unexplained
  std::vector<Suspect> suspects_;
  std::set<PartId> named_;
};

}  // namespace

Probe explain_pair_results(const SavedRouting& source, const std::vector<PairResult>& results,
                           const std::string& hosts) {
  if (std::ranges::none_of(results, [](const PairResult& each) { return each.bandwidth > 0; }))
    throw InputError("no test has a bandwidth, so there is nothing to compare with");
  const ProbeParts parts(source, hosts);
  Probe probe{source.fabric, source.routing, parts.is_adaptive()};
  Detective(parts, results, probe).run();
  return probe;
}

}  // namespace weft
