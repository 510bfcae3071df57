#include <fmt/format.h>

#include "change/change.hpp"
#include "engines/repair/repair.hpp"
#include "topology/recognise/lattice.hpp"

namespace weft {
namespace {

class Rerouter {
 public:
  Rerouter(const Fabric& fabric, const RouteRequest& request, const Fabric& earlier, const Routing& routing,
           CarriedOver before)
      : fabric_(fabric),
        held_{earlier, routing},
        request_(with_readings(request)),
        options_(options_for(fabric, request_)),
        before_(std::move(before)),
        old_(before_.routing) {}

  CheckedRouting run(Keep keep) {
    if (request_.engine == "auto" && !old_.backbone.empty() && fits_the_budget() && !lanes_by_turn(fabric_, old_.lanes))
      return safe_on_any_sl();
    if (keep != Keep::entries || !may_repair()) return checked(afresh());
    std::optional<Chosen> fresh = before_.gained_cables ? std::optional(afresh()) : std::nullopt;
    std::optional<Repair> repaired =
        fresh ? repair_beside(fabric_, before_, options_, fresh->routing) : repair(fabric_, before_, options_);
    const auto checked_fresh = [&] { return checked(fresh ? std::move(*fresh) : afresh()); };
    // Hosts that come or go need no rule, and it may have lost its origin.
    if (repaired && changes_sls(repaired->routing.sls) && before_.lost_cables == 0 && !before_.gained_cables)
      repaired = {extended(held_.fabric, held_.routing, fabric_)};
    if (!repaired || changes_sls(repaired->routing.sls)) return checked_fresh();
    if (options_.demand.is_known() && !adapt(fabric_, options_, repaired->routing) && request_.engine == "auto")
      return checked_fresh();
    // Hosts come back often, so a large fabric is routed afresh for them only if they raise the peak.
    const auto has_risen = [&] {
      constexpr float raised = 1.04F;
      return traffic_of(fabric_, repaired->routing.tables).peak_strain() >
             raised * traffic_of(held_.fabric, held_.routing.tables).peak_strain();
    };
    if (!fresh && options_.variant == 0 &&
        (repaired->strained || (before_.new_hosts > 0 &&
                                (Budget(fabric_, options_.effort).passes(steps::restarting, 0, 1) > 0 || has_risen()))))
      fresh = afresh();
    if (fresh && is_worth_it(fresh->routing, repaired->routing)) return checked_fresh();
    CheckedRouting result =
        checked({std::move(repaired->routing),
                 request_.engine == "auto" ? "the earlier routing, kept where it still works" : ""});
    const bool good = result.verdict.fit_to_install() && (result.verdict.mixed_sl_safe() || request_.engine != "auto");
    return good ? result : checked_fresh();
  }

 private:
  // The old routing's safety rests on what applications do, but leaving it must not cost a working pair its route.
  CheckedRouting safe_on_any_sl() const {
    const auto is_fit = [&](const CheckedRouting& result) {
      return result.verdict.fit_to_install() && result.verdict.mixed_sl_safe() &&
             is_reached_without_loss(result.routing, SIZE_MAX);
    };
    const auto nearest = traits_of(old_.engine).nearest_safe;
    if (std::optional<Routing> near = nearest == nullptr ? std::nullopt : nearest(fabric_, options_)) {
      near->sls = old_.sls;
      CheckedRouting result =
          checked({std::move(*near), fmt::format("routes near {}'s, which are safe on any SL", old_.engine)});
      if (is_fit(result)) return result;
    }
    CheckedRouting fresh = checked(afresh());
    const std::optional<Repair> repaired = is_fit(fresh) ? std::nullopt : repair(fabric_, before_, options_);
    if (!repaired) return fresh;
    CheckedRouting kept = checked({repaired->routing, ""});
    kept.warnings.push_back(fmt::format(
        "staying with {}, since no hitless way was found to a routing that is safe on any SL. Name the engine weave to "
        "go there all the same",
        old_.engine));
    return kept.verdict.fit_to_install() ? kept : fresh;
  }

  // A fresh routing may change most entries, and then has to lower the peak. After a loss it has to lower it a lot,
  // since what is lost usually comes back.
  bool is_worth_it(const Routing& fresh, const Routing& repaired) const {
    constexpr double few_entries = 0.03;
    constexpr float after_a_gain = 1.045F;
    constexpr float after_a_loss = 1.5F;
    const bool gained = before_.gained_cables || before_.new_hosts > 0;
    const float ratio = gained && change_between(fabric_, before_, fresh).share_changed() <= few_entries
                            ? 1 / after_a_gain
                        : gained ? after_a_gain
                                 : after_a_loss;
    if (ratio * peak_of(fresh) > peak_of(repaired) && !(before_.gained_cables && speeds_up_jobs(fresh, repaired)))
      return false;
    // A longer way spends so much time on a spanning tree that it costs more than the balance is worth.
    constexpr std::size_t most_stages = 24;
    if (gained) return is_reached_without_loss(fresh, most_stages);
    const DirectWay way = direct_way(fabric_, before_.held(), fresh, {});
    return way.arrives && way.stages.size() <= gentle_stages &&
           check_update(fabric_, before_.held(), way.stages).hitless();
  }

  bool is_reached_without_loss(const Routing& goal, std::size_t most_stages) const try {
    const Update update = plan_update(fabric_, before_.held(), goal);
    return update.verdict.hitless() && update.stages.size() <= most_stages;
  } catch (const Refusal&) {
    return false;
  }

  // A returning spine may leave the peak as it is, on the leaves' cables, and still double what jobs get.
  bool speeds_up_jobs(const Routing& fresh, const Routing& repaired) const {
    constexpr double worth_the_changes = 1.25;
    if (!request_.traffic.for_collectives || options_.demand.is_known()) return false;
    const Servers servers = roles_of(fabric_, request_.traffic.servers).compute;
    const auto speed_of = [&](const Routing& routing) {
      const std::optional<JobSpeeds> jobs = job_speeds(fabric_, routing.tables, servers);
      return jobs ? jobs->speed.at(static_cast<std::size_t>(Collective::shift)) : 0;
    };
    return speed_of(fresh) > worth_the_changes * speed_of(repaired);
  }

  float peak_of(const Routing& routing) const {
    return traffic_of(fabric_, routing.tables, options_.demand).peak_strain();
  }

  bool fits_the_budget() const {
    return !old_.tables.empty() && old_.lanes.vl_span() <= options_.vls && old_.sls.highest() < options_.sls;
  }

  bool may_repair() const {
    const bool suits = old_.backbone.empty()
                           ? (request_.engine == "auto" || request_.engine == "weave") && !old_.tables.empty() &&
                                 old_.sls.highest() < options_.sls &&
                                 (fits_the_budget() || !lanes_by_turn(fabric_, old_.lanes))
                           : (request_.engine == "auto" || request_.engine == old_.engine) && fits_the_budget();
    return suits && before_.new_hosts <= 1 + fabric_.host_count / 10;
  }

  bool changes_sls(const PathSls& sls) const { return pairs_with_another_sl(fabric_, before_, sls, false) > 0; }

  Chosen afresh() const {
    Chosen chosen = route_afresh(fabric_, request_);
    if (!changes_sls(chosen.routing.sls) || old_.sls.highest() >= options_.sls) return chosen;
    if (!lanes_by_turn(fabric_, chosen.routing.lanes)) {
      if (request_.engine != old_.engine) return chosen;
      RouteRequest blind = request_;
      blind.engine = "auto";
      chosen = {route_afresh(fabric_, blind).routing, ""};
      chosen.routing.remark = fmt::format("{} would have to change SLs here, so it takes the routes and lanes of {}",
                                          old_.engine, chosen.routing.engine);
      chosen.routing.engine = old_.engine;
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
    Verdict verdict = check(fabric_, chosen.routing, {old_.tables.empty() ? nullptr : &before_.held()});
    const Change change = change_between(fabric_, before_, chosen.routing);
    return {std::move(chosen.routing), std::move(verdict), std::move(chosen.reason), {}, change};
  }

  const Fabric& fabric_;
  Held held_;
  RouteRequest request_;
  EngineOptions options_;
  CarriedOver before_;
  const Routing& old_;
};

CheckedRouting reroute_usable(const Fabric& fabric, const RouteRequest& request, const Fabric& earlier,
                              const Routing& routing, Keep keep) {
  CarriedOver before = carry_over(earlier, routing, fabric);
  if (before.shared_switches() == 0) {
    CheckedRouting result = route_and_check(fabric, request);
    result.warnings.emplace_back("the earlier routing shares no switch with this fabric, so nothing of it was kept");
    return result;
  }
  std::vector<std::string> warnings;
  RouteRequest read = with_files_read(fabric, request, warnings);
  if (!read.options.shape && traits_of(routing.engine).nearest_safe != nullptr &&
      fabric.switches.size() < earlier.switches.size())
    read.options.shape = grid_as_before(earlier, fabric);
  Rerouter rerouter(fabric, read, earlier, routing, std::move(before));
  CheckedRouting result = rerouter.run(keep);
  result.warnings.insert(result.warnings.begin(), warnings.begin(), warnings.end());
  return result;
}

}  // namespace

CheckedRouting reroute(const Fabric& fabric, const RouteRequest& request, const Fabric& earlier, const Routing& routing,
                       Keep keep) {
  if (request.drain.empty() && routing.provenance.drained.empty())
    return reroute_usable(fabric, request, earlier, routing, keep);
  const Fabric was_usable = without_cables(earlier, routing.provenance.drained);
  const CarriedOver before = carry_over(earlier, routing, fabric);
  CheckedRouting result = around_drain(fabric, request, routing.tables.empty() ? nullptr : &before.held(),
                                       [&](const Fabric& usable, const RouteRequest& plain) {
                                         return reroute_usable(usable, plain, was_usable,
                                                               carry_over(earlier, routing, was_usable).routing, keep);
                                       });
  if (result.change) result.change = change_between(fabric, before, result.routing);
  return result;
}

}  // namespace weft
