// Orders a job's ranks by annealing. A link costs a little for each flow, which leaves room for later jobs, and much
// for each pair of flows that it cannot carry. That costs more where it slows down a job that ran at full speed.
//
// In a ring a move exchanges two runs of ranks that follow each other, which changes three flows on each rail. Under
// the other patterns it exchanges two ranks. Under any it may put a server of the pool in a rank's place.

#include <cmath>
#include <numeric>
#include <set>

#include "analysis/flow_paths.hpp"
#include "fabric/names.hpp"

namespace weft {
namespace {

class RankAnnealer {
 public:
  RankAnnealer(const Fabric& fabric, const Routing& routing, const PlacedJob& job, std::span<const PlacedJob> others,
               const Servers& pool)
      : fabric_(fabric),
        routing_(routing),
        servers_(job.servers),
        ranks_(job.servers.size()),
        is_ring_(job.pattern == Collective::ring),
        pairs_of_(ranks_) {
    constexpr std::size_t most_shifts = 8;
    servers_.insert(servers_.end(), pool.begin(), pool.end());
    const LinkRates rates(fabric);
    const double fastest = fastest_port(rates, servers_);
    const RankPhases all = rank_phases(job.pattern, ranks_, most_shifts, random_);
    share_ = static_cast<float>(all.share);
    for (std::size_t phase = 0; phase < all.phases.size(); ++phase) {
      for (const auto& [from, to] : all.phases[phase]) {
        for (std::size_t rank : {from, to}) pairs_of_[rank].push_back(pairs_.size());
        pairs_.push_back({phase, from, to});
      }
    }
    for (ChannelId id : fabric.channels.ids()) links_.add({static_cast<float>(fastest / rates.of(id))});
    IdVector<ChannelId, float> foreign(fabric.channels.size());
    add_others(rates, others, fastest, foreign);
    loads_.assign(all.phases.size(), foreign);
    for (const std::vector<EndpointId>& server : servers_) {
      double time = std::set(server.begin(), server.end()).size() < server.size() ? 2 : 1;
      for (EndpointId port : server) time = std::max(time, fastest / rates.of(port));
      defects_.push_back(static_cast<float>(time - 1) * cost_of_a_defect +
                         (defects_.size() < ranks_ ? 0 : cost_of_a_swap));
    }
    order_.resize(servers_.size());
    std::iota(order_.begin(), order_.end(), 0);
    for (std::size_t rank = 0; rank < ranks_; ++rank) cost_ += defects_[rank];
    for (const Pair& pair : pairs_) add(pair.phase, pair.from, pair.to, +1);
  }

  double cost() const { return cost_; }
  std::size_t hops() const { return static_cast<std::size_t>(std::lround(hops_)); }

  // If it is `careful`, it takes only moves that gain.
  Servers run(std::size_t most_hops, bool careful) && {
    constexpr double moves_for_each_rank = 4000;
    constexpr double most_flows_moved = 8e6;
    const double hottest = 0.8 * static_cast<double>(servers_.front().size());
    const double flows_of_a_move =
        static_cast<double>(servers_.front().size() * (is_ring_ ? 6 : 4 * pairs_of_.front().size()));
    const auto moves = static_cast<std::size_t>(
        std::min(moves_for_each_rank * static_cast<double>(servers_.size()), most_flows_moved / flows_of_a_move));
    std::pair best(cost_, order_);
    double least_for_hops = cost_of_a_flow * hops_;
    // With no link too full and no defect left, there is nothing to gain.
    for (std::size_t move = 0; move < moves && best.first > least_for_hops + 0.01; ++move) {
      const double heat = hottest * std::pow(1 - static_cast<double>(move) / static_cast<double>(moves), 2);
      const double allowed = careful ? cost_ - 0.01 : cost_ - heat * std::log(1 - random_.unit());
      const bool takes_from_the_pool = servers_.size() > ranks_ && random_.below(4) == 0;
      is_ring_ && !takes_from_the_pool ? exchange_runs(allowed) : exchange_ranks(takes_from_the_pool, allowed);
      if (cost_ < best.first - 1e-3 && hops() <= most_hops)
        std::tie(best, least_for_hops) = std::pair(std::pair(cost_, order_), cost_of_a_flow * hops_);
    }
    Servers ordered;
    for (std::size_t server : std::span(best.second).first(ranks_)) ordered.push_back(servers_[server]);
    return ordered;
  }

 private:
  static constexpr float cost_of_a_flow = 0.05F;
  static constexpr float cost_of_a_swap = 0.4F;
  static constexpr float cost_of_a_defect = 50;
  static constexpr float cost_of_a_loss = 1000;

  struct Pair {
    std::size_t phase;
    std::size_t from;
    std::size_t to;
  };
  struct Link {
    float slowness;
    float harm = 1;
  };

  void add_others(const LinkRates& rates, std::span<const PlacedJob> others, double fastest,
                  IdVector<ChannelId, float>& foreign) {
    std::vector<IdVector<ChannelId, double>> demands;
    for (const PlacedJob& other : others) {
      demands.push_back(mean_demand(fabric_, routing_, rates, other));
      for (ChannelId id : foreign.ids()) foreign[id] += static_cast<float>(demands.back()[id] / fastest);
    }
    for (std::size_t i = 0; i < others.size(); ++i) {
      float time = 1;
      for (ChannelId id : foreign.ids())
        time = demands[i][id] > 0 ? std::max(time, foreign[id] * links_[id].slowness) : time;
      const float size = std::min(4.0F, static_cast<float>(others[i].servers.size()) / static_cast<float>(ranks_));
      for (ChannelId id : foreign.ids())
        links_[id].harm += demands[i][id] > 0 && foreign[id] * links_[id].slowness > time - 1 ? size / time : 0;
    }
  }

  // For the flows from one server to another.
  void add(std::size_t phase, std::size_t from, std::size_t to, float sign) {
    crossed_.clear();
    for (std::size_t rail = 0; rail < servers_[from].size(); ++rail) {
      if (!append_crossed(fabric_, routing_, servers_[from][rail], servers_[to][rail], crossed_))
        cost_ += sign * cost_of_a_loss;
    }
    const auto excess = [](float load) { return load > 1 ? load * (load - 1) / 2 : 0; };
    for (const auto [id, share] : crossed_) {
      float& load = loads_[phase][id];
      const float before = std::exchange(load, load + sign * share * share_);
      cost_ += sign * share * share_ * cost_of_a_flow +
               links_[id].harm * (excess(load * links_[id].slowness) - excess(before * links_[id].slowness));
      hops_ += sign * share * share_;
    }
  }

  // Flows between leaves are the ones that matter.
  std::size_t some_cut() {
    std::size_t cut = random_.below(ranks_);
    const auto leaf = [&](std::size_t rank) { return fabric_.endpoints[servers_[order_[rank % ranks_]].front()].at; };
    for (unsigned tries = random_.below(4) * 4; tries > 0 && leaf(cut) == leaf(cut + 1); --tries)
      cut = (cut + 1) % ranks_;
    return cut;
  }

  void exchange_runs(double allowed) {
    constexpr std::uint32_t nearby = 8;
    std::array cuts{some_cut(), std::size_t{0}, std::size_t{0}};
    for (std::size_t i = 1; i < cuts.size(); ++i)
      cuts.at(i) = random_.below(2) == 0
                       ? some_cut()
                       : (cuts.at(i - 1) + ranks_ * nearby + random_.below(2 * nearby + 1) - nearby) % ranks_;
    std::ranges::sort(cuts);
    if (cuts[0] == cuts[1] || cuts[1] == cuts[2]) return;
    const auto join = [&](std::size_t skipped, float sign) {
      for (std::size_t i = 0; i < 3; ++i)
        add(0, order_[cuts.at(i)], order_[(cuts.at((i + skipped) % 3) + 1) % ranks_], sign);
    };
    join(0, -1);
    join(1, +1);
    const auto after = [&](std::size_t i) { return order_.begin() + static_cast<std::ptrdiff_t>(cuts.at(i) + 1); };
    if (cost_ <= allowed) return void(std::rotate(after(0), after(1), after(2)));
    join(1, -1);
    join(0, +1);
  }

  void exchange_ranks(bool with_the_pool, double allowed) {
    const std::size_t one = random_.below(ranks_);
    const std::size_t other = with_the_pool ? ranks_ + random_.below(servers_.size() - ranks_) : random_.below(ranks_);
    std::vector<std::size_t> moved = pairs_of_[one];
    for (std::size_t pair : with_the_pool ? std::span<const std::size_t>() : pairs_of_[other]) {
      if (pairs_[pair].from != one && pairs_[pair].to != one) moved.push_back(pair);
    }
    const auto exchange = [&] {
      for (const float sign : {-1.0F, +1.0F}) {
        if (sign > 0) std::swap(order_[one], order_[other]);
        if (with_the_pool) cost_ += sign * defects_[order_[one]];
        for (std::size_t pair : moved)
          add(pairs_[pair].phase, order_[pairs_[pair].from], order_[pairs_[pair].to], sign);
      }
    };
    exchange();
    if (cost_ > allowed) exchange();
  }

  const Fabric& fabric_;
  const Routing& routing_;
  Random random_{1};
  Servers servers_;  // the job's, and then the pool
  std::size_t ranks_;
  bool is_ring_;
  float share_ = 1;
  std::vector<Pair> pairs_;
  std::vector<std::vector<std::size_t>> pairs_of_;  // each rank
  IdVector<ChannelId, Link> links_;
  std::vector<float> defects_;  // of each server

  std::vector<std::size_t> order_;
  std::vector<IdVector<ChannelId, float>> loads_;  // in each phase, as shares of the fastest port's rate
  double cost_ = 0;
  double hops_ = 0;
  std::vector<Crossed> crossed_;
};

PlacedJob by_name(const Fabric& fabric, PlacedJob job) {
  std::vector<EndpointId> firsts;
  for (const std::vector<EndpointId>& server : job.servers) firsts.push_back(server.front());
  sort_by_rail(fabric, firsts);
  IdVector<EndpointId, std::size_t> place(fabric.host_count);
  for (std::size_t i = 0; i < firsts.size(); ++i) place[firsts[i]] = i;
  std::ranges::sort(job.servers, {}, [&](const std::vector<EndpointId>& server) { return place[server.front()]; });
  return job;
}

// Each leaf comes where its first server was.
PlacedJob by_leaf(const Fabric& fabric, PlacedJob job) {
  IdVector<SwitchId, std::size_t> place(fabric.switches.size(), SIZE_MAX);
  const auto place_of = [&](const std::vector<EndpointId>& server) -> std::size_t& {
    return place[fabric.endpoints[server.front()].at];
  };
  for (std::size_t i = 0; i < job.servers.size(); ++i) place_of(job.servers[i]) = std::min(place_of(job.servers[i]), i);
  std::ranges::stable_sort(job.servers, {}, place_of);
  return job;
}

}  // namespace

PlacedJob best_order(const Fabric& fabric, const Routing& routing, PlacedJob job, std::span<const PlacedJob> others,
                     const Servers& pool) {
  if (job.servers.size() < 2) return job;
  const PlacedJob named = by_name(fabric, job);
  const auto annealer = [&](const PlacedJob& start) { return RankAnnealer(fabric, routing, start, others, pool); };
  const std::array starts{named, by_leaf(fabric, named), job};
  PlacedJob best = *std::ranges::min_element(
      starts, {}, [&](const PlacedJob& start) { return std::round(100 * annealer(start).cost()); });
  RankAnnealer search = annealer(best);
  const std::size_t most_hops = others.empty() ? std::max(search.hops(), annealer(starts[1]).hops()) : SIZE_MAX;
  job.servers = std::move(search).run(most_hops, others.empty() && pool.empty());
  // An order that knows nothing of the other jobs must gain for certain.
  const auto speed_of = [&](const PlacedJob& each) { return job_load(fabric, routing, each, others).speed; };
  return speed_of(job) > speed_of(best) * (others.empty() ? 1.001 : 0.999) ? job : best;
}

}  // namespace weft
