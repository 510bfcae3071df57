#include <fmt/format.h>
#include <gmock/gmock.h>

#include <weft/analysis.hpp>
#include <weft/report.hpp>

#include "diagnose/health.hpp"
#include "formats/ibdiagnet/ibdiagnet.hpp"
#include "rig/process.hpp"
#include "support/fabrics.hpp"

namespace weft::test {
namespace {

struct Planted {
  FaultKind kind;
  SwitchId at{};
  Port port = 0;
  std::vector<std::pair<EndpointId, EndpointId>> flows{};
};

// Among flows that share no link with each other, as a job's would.
Planted plant(const Fabric& fabric, const ForwardingTables& tables, FaultKind kind, Random& random) {
  std::vector<EndpointId> hosts = fabric.hosts().to_vector();
  random.shuffle(hosts);
  const auto route = [&](EndpointId from, EndpointId to) {
    std::vector<ChannelId> channels;
    append_route(fabric, tables, from, to, channels);
    return channels;
  };
  const EndpointId first = *std::ranges::find_if(hosts, [&](EndpointId to) { return route(hosts[0], to).size() > 1; });
  const ChannelId chosen = route(hosts[0], first).front();
  Planted planted{kind, fabric.channels[chosen].from, fabric.exit_ports[chosen]};
  if (kind == FaultKind::incast)
    std::tie(planted.at, planted.port) = std::pair(fabric.endpoints[first].at, fabric.endpoints[first].switch_port);
  IdVector<EndpointId, bool> sends(hosts.size());
  IdVector<EndpointId, bool> receives(hosts.size());
  IdVector<ChannelId, bool> is_used(fabric.channels.size());
  const auto add_where = [&](std::size_t most,
                             const std::function<bool(EndpointId, const std::vector<ChannelId>&)>& fits) {
    for (EndpointId from : hosts) {
      for (EndpointId to : hosts) {
        if (planted.flows.size() == most || from == to || sends[from] || !fits(to, route(from, to))) continue;
        planted.flows.emplace_back(from, to);
        sends[from] = receives[to] = true;
        for (ChannelId id : route(from, to)) is_used[id] = true;
      }
    }
  };
  const auto is_clear = [&](ChannelId id) { return !is_used[id]; };
  add_where(kind == FaultKind::slow ? 1 : 3 + random.below(3), [&](EndpointId to,
                                                                   const std::vector<ChannelId>& channels) {
    return kind == FaultKind::incast ? to == first : !receives[to] && !channels.empty() && channels.front() == chosen;
  });
  add_where(SIZE_MAX, [&](EndpointId to, const std::vector<ChannelId>& channels) {
    return !receives[to] && std::ranges::all_of(channels, is_clear);
  });
  return planted;
}

bool health_names_the_cause(std::uint64_t seed) {
  Random random(seed);
  const std::array specs{"fattree:k=8", "tree:hosts=72,k=12", "rails:servers=24,rails=4,k=16", "dragonfly:a=4,h=2,p=4"};
  const Fabric intact = racked(specs.at(seed % specs.size()), seed);
  const Routing routing = routed(intact).routing;
  const Planted planted = plant(
      intact, routing.tables, std::array{FaultKind::slow, FaultKind::incast, FaultKind::hot_link}.at(seed % 3), random);
  const Sandbox sandbox;
  std::string flows;
  for (const auto& [from, to] : planted.flows)
    flows += fmt::format("{} {}\n", intact.endpoints[from].address.lid, intact.endpoints[to].address.lid);
  write_text(sandbox / "flows", flows);
  sim::Model model;
  if (planted.kind == FaultKind::slow)
    model.links.push_back({planted.at, planted.port, model.link_latency, {1, Signalling::edr}});
  const auto experiment =
      prepare_experiment(intact, {.tables = routing, .tune = [&](sim::Model& own, const Fabric&) { own = model; }});
  const Simulation run = run_workload(*experiment, {.traffic = "file:" + (sandbox / "flows").string(),
                                                    .loads = {0.6 + 0.1 * random.below(4)},
                                                    .warmup = 0,
                                                    .cycles = 60'000,
                                                    .seed = seed,
                                                    .counts_ports = true});
  const std::string file = write_string([&](Output& out) { write_counters(out, *experiment, run.points.front()); });
  LineReader cabling = LineReader::from_text("db_csv", file);
  LineReader counters = LineReader::from_text("db_csv", file);
  Telemetry telemetry;
  read_telemetry(counters, telemetry);
  const Faults faults = examine_health(build_fabric(read_db_csv(cabling)), {telemetry, nullptr, &routing}).faults;
  const auto is_planted = [&](const Spot& spot) {
    return spot.guid == intact.node(planted.at).guid && spot.port == planted.port;
  };
  const bool is_named = !faults.empty() && faults[0].kind == planted.kind && faults[0].value > 0U &&
                        (is_planted(faults[0].near) || is_planted(faults[0].far));
  if (!is_named)
    fmt::print("seed {}: planted at {} port {}{}", seed, describe(intact, planted.at), planted.port,
               faults_csv(faults));
  return is_named;
}

TEST(Congestion, HealthNamesThePlantedCauseFirst) {
  std::vector<std::uint64_t> missed;
  const unsigned runs = case_count("WEFT_SEEDS", 24);
  for (std::uint64_t seed = 1; seed <= runs; ++seed) {
    if (!health_names_the_cause(seed)) missed.push_back(seed);
  }
  fmt::print("named first in {} of {}\n", runs - missed.size(), runs);
  EXPECT_THAT(missed, testing::SizeIs(testing::Le(runs / 20)));
}

TEST(Congestion, NoneIsFoundInLightTraffic) {
  EXPECT_THAT(Sandbox().run("weft sim fattree:k=4 --load 0.3 --counters c.db_csv >log; weft health c.db_csv").out,
              testing::StartsWith("NOTHING FOUND\n"));
}

}  // namespace
}  // namespace weft::test
