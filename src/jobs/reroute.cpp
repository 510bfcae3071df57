#include "jobs/reroute.hpp"

#include <fmt/format.h>

#include "check/check.hpp"
#include "engines/ecube.hpp"
#include "engines/repair.hpp"
#include "engines/table_traffic.hpp"

namespace weft {
namespace {

class Rerouter {
 public:
  Rerouter(const Fabric& fabric, const RouteRequest& request, CarriedOver before)
      : fabric_(fabric),
        request_(request),
        options_(options_for(fabric, request)),
        before_(std::move(before)),
        old_(before_.routing) {}

  CheckedRouting run(Keep keep) {
    std::optional<Repair> repaired =
        keep == Keep::entries && may_repair() ? repair(fabric_, before_, options_) : std::nullopt;
    if (!repaired || changes_sls(repaired->routing.sls)) return checked(afresh());
    if (repaired->strained) {
      Chosen fresh = afresh();
      if (1.5F * traffic_of(fabric_, fresh.routing.tables).peak_strain() <
          traffic_of(fabric_, repaired->routing.tables).peak_strain())
        return checked(std::move(fresh));
    }
    CheckedRouting result =
        checked({std::move(repaired->routing),
                 request_.engine == "auto" ? "the earlier routing, kept where it still works" : ""});
    const bool good = result.verdict.fit_to_install() && (result.verdict.reply_safe() || request_.engine != "auto");
    return good ? result : checked(afresh());
  }

 private:
  bool may_repair() const {
    const bool same_engine =
        request_.engine == "auto" ? !old_.engine.starts_with("d3r") : request_.engine == old_.engine;
    return same_engine && !old_.tables.empty() && old_.lanes.vl_span() <= options_.vls &&
           old_.sls.highest() < options_.sls && before_.new_hosts <= 1 + fabric_.host_count / 10;
  }

  bool changes_sls(const PathSls& sls) const { return pairs_with_another_sl(fabric_, before_, sls, false) > 0; }

  // A torus stays with ecube while that works, since a change of engine changes most entries.
  Chosen first_choice() const {
    if (request_.engine == "auto" && old_.engine == "ecube" && fabric_.hop_weights.empty()) {
      const std::optional<Shape> grid = grid_of(fabric_, options_);
      const auto fits = [&](std::pair<unsigned, unsigned> needs) {
        return needs.first <= options_.vls && needs.second <= options_.sls;
      };
      if (grid && grid->faults() > 0 && fits(ecube_budget(*grid)) && has_ordered_routes(fabric_, *grid)) {
        return {route_ecube(fabric_, options_), "as before, since dimension order still reaches every pair"};
      }
    }
    return route_afresh(fabric_, request_);
  }

  Chosen afresh() const {
    Chosen chosen = first_choice();
    if (!changes_sls(chosen.routing.sls) || old_.sls.highest() >= options_.sls) return chosen;
    if (!lanes_by_turn(fabric_, chosen.routing.lanes)) {
      if (request_.engine != "auto" && request_.engine != old_.engine) return chosen;
      RouteRequest blind = request_;
      blind.engine = "auto";
      blind.options.sls = 1;
      const std::string wanted = chosen.routing.engine;
      chosen = {route_afresh(fabric_, blind).routing, request_.engine == "auto" ? wanted + " would change SLs" : ""};
      if (request_.engine != "auto") {
        chosen.routing.remark = fmt::format("{} would have to change SLs here, so it takes the routes and lanes of {}",
                                            wanted, chosen.routing.engine);
        chosen.routing.engine = wanted;
      }
    }
    chosen.routing.sls = old_.sls;
    // The same for the old pairs, and right for new ones once the torus is whole.
    if (const auto grid = old_.sls.highest() > 0 ? grid_of(fabric_, options_) : std::nullopt) {
      if (PathSls own = ecube_sls(fabric_, *grid); !changes_sls(own) && own.highest() < options_.sls)
        chosen.routing.sls = std::move(own);
    }
    return chosen;
  }

  CheckedRouting checked(Chosen chosen) const {
    Verdict verdict =
        check(fabric_, chosen.routing, {request_.needs_loads, old_.tables.empty() ? nullptr : &before_.held()});
    const Change change = change_between(fabric_, before_, chosen.routing);
    return {std::move(chosen.routing), std::move(verdict), std::move(chosen.reason), {}, change};
  }

  const Fabric& fabric_;
  const RouteRequest& request_;
  EngineOptions options_;
  CarriedOver before_;
  const Routing& old_;
};

}  // namespace

CheckedRouting reroute(const Fabric& fabric, const RouteRequest& request, const Fabric& earlier, const Routing& routing,
                       Keep keep) {
  CarriedOver before = carry_over(earlier, routing, fabric);
  if (std::count(before.known_switch.begin(), before.known_switch.end(), true) > 0)
    return Rerouter(fabric, request, std::move(before)).run(keep);
  CheckedRouting result = route_and_check(fabric, request);
  result.warnings.emplace_back("the earlier routing shares no switch with this fabric, so nothing of it was kept");
  return result;
}

}  // namespace weft
