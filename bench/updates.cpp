// What single dead cables, their return and a long history cost, by the plans that the plugin would follow.
// Usage: updates FABRIC [CABLES [EVENTS [CABLES_WITH_FRESH_ROUTING]]]

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include <weft/pipelines.hpp>
#include <weft/update.hpp>

#include <weft/basics.hpp>
#include <weft/change.hpp>

namespace weft {
namespace {

struct Event {
  Fabric fabric;
  CheckedRouting checked;
  std::size_t stages = 0;
  bool hitless = true;
  double seconds = 0;  // to repair and plan

  double load() const { return static_cast<double>(loads_of(fabric, checked.routing).max_load); }
};

Fabric without(const Fabric& whole, const std::vector<std::size_t>& dead) {
  const Cabling all = cabling_of(whole);
  Cabling left{all.nodes, {}, {}};
  for (std::size_t i = 0; i < all.cables.size(); ++i) {
    if (std::count(dead.begin(), dead.end(), i) == 0) left.cables.push_back(all.cables[i]);
  }
  return build_fabric(std::move(left));
}

// One between switches whose loss leaves the fabric in one piece.
void add_dead_cable(const Fabric& whole, Random& random, std::vector<std::size_t>& dead) {
  const std::vector<Cable> cables = cabling_of(whole).cables;
  for (dead.emplace_back();;) {
    dead.back() = random.below(cables.size());
    const auto& [one, other] = cables[dead.back()].ends;
    if (whole.nodes[one.node].is_switch() && whole.nodes[other.node].is_switch() &&
        std::count(dead.begin(), dead.end(), dead.back()) == 1 && without(whole, dead).piece_count == whole.piece_count)
      return;
  }
}

Event after(const Event& last, Fabric fabric) {
  const Stopwatch stopwatch;
  Next found = next(Held{last.fabric, last.checked.routing}, fabric);
  const double seconds = stopwatch.seconds();
  return {std::move(fabric), std::move(found.goal), found.plan.value().stages.size(), found.plan->verdict.hitless(),
          seconds};
}

double share_changed(const Event& event) { return 100 * event.checked.change.value_or(Change{}).share_changed(); }

void print_spread(std::string_view label, std::vector<double> values) {
  std::sort(values.begin(), values.end());
  if (!values.empty())
    fmt::print("{:<34} median {:7.3f}   95% {:7.3f}   most {:7.3f}\n", label, values[values.size() / 2],
               values[(values.size() * 95 + 99) / 100 - 1], values.back());
  std::fflush(stdout);
}

void try_cables(const Event& whole, double routing_seconds, unsigned cables, unsigned with_fresh) {
  std::array<std::vector<double>, 6> figures;
  unsigned dropping = 0;
  Random random(1);
  for (unsigned trial = 0; trial < cables; ++trial) {
    std::vector<std::size_t> dead;
    add_dead_cable(whole.fabric, random, dead);
    const Event loss = after(whole, without(whole.fabric, dead));
    dropping += loss.hitless ? 0U : 1U;
    figures[0].push_back(static_cast<double>(loss.stages));
    figures[1].push_back(share_changed(loss));
    figures[2].push_back(loss.seconds / routing_seconds);
    if (trial >= with_fresh) continue;
    const Routing fresh = route_and_check(loss.fabric, {.options = {.vls = loss.checked.verdict.vls}}).routing;
    figures[3].push_back(loss.load() / static_cast<double>(loads_of(loss.fabric, fresh).max_load));
    const Event back = after(loss, whole.fabric);
    dropping += back.hitless ? 0U : 1U;
    figures[4].push_back(static_cast<double>(back.stages));
    figures[5].push_back(share_changed(back));
  }
  constexpr std::array labels{"dead cable: stages",        "dead cable: % of entries", "planning over routing time",
                              "max_load over a fresh one", "return: stages",           "return: % of entries"};
  for (std::size_t i = 0; i < labels.size(); ++i) print_spread(labels.at(i), figures.at(i));
  fmt::print("{} plans drop pairs\n", dropping);
}

// Up to three cables are dead at a time, and none at the end.
void run_history(const Event& whole, unsigned events) {
  Event now = whole;
  Random random(2);
  std::vector<std::size_t> dead;
  std::array<std::vector<double>, 2> figures;
  unsigned dropping = 0;
  for (unsigned event = 0; event < events || !dead.empty(); ++event) {
    if (event >= events || random.below(3) < dead.size()) {
      dead.erase(dead.begin() + random.below(dead.size()));
    } else {
      add_dead_cable(whole.fabric, random, dead);
    }
    now = after(now, without(whole.fabric, dead));
    dropping += now.hitless ? 0U : 1U;
    figures[0].push_back(static_cast<double>(now.stages));
    figures[1].push_back(share_changed(now));
  }
  print_spread("history: stages", figures[0]);
  print_spread("history: % of entries", figures[1]);
  fmt::print("{} plans drop pairs; max_load ends at {:.3f} of a fresh routing's\n", dropping,
             now.load() / whole.load());
}

}  // namespace
}  // namespace weft

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words, words + count);
  const auto number = [&](std::size_t i, unsigned otherwise) {
    return i < arguments.size() ? static_cast<unsigned>(std::stoul(arguments[i])) : otherwise;
  };
  weft::Event whole{weft::load_routable_fabric(arguments.at(1)), {}};
  const weft::Stopwatch stopwatch;
  whole.checked = weft::route_and_check(whole.fabric, {});
  const double seconds = stopwatch.seconds();
  weft::try_cables(whole, seconds, number(2, 40), number(4, 5));
  if (number(3, 200) > 0) weft::run_history(whole, number(3, 200));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
