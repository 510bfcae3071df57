#include "support/read_back.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <set>

#include <weft/report.hpp>
#include <weft/routing.hpp>
#include <weft/verify.hpp>

#include "formats/fabric/fabric_reader.hpp"
#include "formats/tables/table_dump.hpp"
#include "formats/tables/table_files.hpp"

namespace weft::test {
namespace {

using Answer = std::span<const std::uint8_t, 64>;

class Queries {
 public:
  // Tools run on the first switch.
  explicit Queries(const Fabric& fabric) : paths_(fabric.switches.size()) {
    std::vector<SwitchId> found{SwitchId{}};
    for (std::size_t i = 0; i < found.size(); ++i) {
      for (ChannelId out : fabric.leaving(found[i])) {
        const SwitchId to = fabric.heads[out];
        if (to == SwitchId{} || !paths_[to].empty()) continue;
        paths_[to] = paths_[found[i]];
        paths_[to].push_back(fabric.exit_ports[out]);
        found.push_back(to);
      }
    }
  }

  // Of the switch, or of the adapter behind one of its ports.
  void ask(SwitchId at, unsigned attribute, unsigned modifier, std::function<void(Answer)> take, Port behind = 0) {
    lines_ += fmt::format("{} {} {}", attribute, modifier, paths_[at].size() + (behind == 0 ? 0 : 1));
    for (Port port : paths_[at]) lines_ += fmt::format(" {}", port);
    lines_ += behind == 0 ? "\n" : fmt::format(" {}\n", behind);
    takers_.push_back(std::move(take));
  }

  void run(const SimulatedFabric& simulated) const {
    write_text(simulated.sandbox() / "queries", lines_);
    const std::string text = simulated.tool("query_ports <queries");
    const std::vector<std::uint8_t> bytes(text.begin(), text.end());
    for (std::size_t i = 0; i < takers_.size(); ++i) takers_[i](Answer(&bytes.at(64 * i), 64));
  }

 private:
  IdVector<SwitchId, std::vector<Port>> paths_;
  std::string lines_;
  std::vector<std::function<void(Answer)>> takers_;
};

SlToVl sl2vl_in(Answer answer) {
  return SlToVl::from([&](unsigned sl) { return answer[sl / 2] >> (sl % 2 == 0 ? 4U : 0U) & 15U; });
}

void read_lanes(const SimulatedFabric& simulated, Fabric& fabric, LaneMaps& lanes) {
  Queries queries(fabric);
  for (SwitchId at : fabric.switches.ids()) {
    const std::vector<Port> ports = connected_ports(fabric, at);
    for (Port out : std::span(ports).subspan(1)) {
      queries.ask(at, port_info_attribute, out, [&, at, out](Answer answer) {
        constexpr std::size_t operational_vls = 43;
        fabric.socket_vls[fabric.switches[at].first_socket + out] = vls_of_code(answer[operational_vls] >> 4U);
      });
      for (Port in : ports) {
        queries.ask(at, sl2vl_attribute, unsigned{in} << 8U | out,
                    [&, at, in, out](Answer answer) { lanes.set_turn(fabric, at, in, out, sl2vl_in(answer)); });
      }
    }
  }
  for (EndpointId host : fabric.hosts()) {
    queries.ask(
        fabric.endpoints[host].at, sl2vl_attribute, 0,
        [&, host](Answer answer) { lanes.set_source(fabric, host, sl2vl_in(answer)); },
        fabric.endpoints[host].switch_port);
  }
  queries.run(simulated);
}

std::size_t rows_differing(const Fabric& fabric, const LaneMaps& one, const LaneMaps& other) {
  std::size_t rows = 0;
  for (SwitchId at : fabric.switches.ids()) {
    const std::vector<Port> ports = connected_ports(fabric, at);
    for (Port out : std::span(ports).subspan(1)) {
      for (Port in : ports) rows += one.at_turn(at, in, out) != other.at_turn(at, in, out) ? 1 : 0;
    }
  }
  for (EndpointId host : fabric.hosts()) rows += one.at_source(host) != other.at_source(host) ? 1 : 0;
  return rows;
}

// Each VL must have the same weight in the low table, and none any in the high one.
std::size_t unfair_ports(const SimulatedFabric& simulated, const Fabric& fabric, unsigned vls) {
  std::size_t count = 0;
  Queries queries(fabric);
  for (const Channel& channel : fabric.channels) {
    for (unsigned block : {1U, 3U}) {
      queries.ask(channel.from, arbitration_attribute, block << 16U | channel.from_port, [&, block](Answer answer) {
        std::map<unsigned, unsigned> weights;
        for (std::size_t entry = 0; entry < 8; ++entry) weights[answer[2 * entry]] += answer[2 * entry + 1];
        for (unsigned vl = 0; vl < vls; ++vl) count += weights[vl] != (block == 1 ? 64U : 0U) ? 1 : 0;
      });
    }
  }
  queries.run(simulated);
  return count;
}

std::set<Guid> reached_by_multicast(const Fabric& fabric, const MulticastGroup& group, SwitchId start) {
  std::set<Guid> reached;
  std::set<SwitchId> seen{start};
  for (std::vector<SwitchId> pending{start}; !pending.empty();) {
    const SwitchId here = pending.back();
    pending.pop_back();
    for (const auto& [at, port] : group.ports) {
      const Socket socket = at == here ? fabric.socket(at, port) : Socket{};
      if (socket.endpoint != no_id<EndpointId>) reached.insert(fabric.endpoints[socket.endpoint].address.port_guid);
      if (socket.channel != no_id<ChannelId> && seen.insert(fabric.heads[socket.channel]).second)
        pending.push_back(fabric.heads[socket.channel]);
    }
  }
  return reached;
}

void expect_trees_on_backbone(const SavedRouting& held, const Backbone& backbone, const std::vector<Guid>& members) {
  const Fabric& fabric = held.fabric;
  const std::vector<MulticastGroup> groups = held.routing.multicast.value_or(std::vector<MulticastGroup>(1));
  for (const auto& [at, port] : groups.front().ports) {
    const ChannelId channel = fabric.channel_at(at, port);
    if (channel == no_id<ChannelId>) continue;
    EXPECT_TRUE(backbone[at] == channel || backbone[fabric.heads[channel]] == fabric.channels[channel].reverse)
        << "multicast leaves the backbone at " << describe(fabric, at);
  }
  const auto by_guid = endpoints_by_guid(fabric);
  for (Guid sender : members) {
    const std::set<Guid> reached =
        reached_by_multicast(fabric, groups.front(), fabric.endpoints[by_guid.at(sender)].at);
    EXPECT_TRUE(std::all_of(members.begin(), members.end(), [&](Guid each) { return reached.contains(each); }))
        << "multicast from " << describe(fabric, by_guid.at(sender)) << " misses a member";
  }
}

}  // namespace

SavedRouting read_back(const SimulatedFabric& simulated) {
  SavedRouting held{simulated.discover(), {}};
  held.routing.tables = simulated.read_tables(held.fabric);
  read_lanes(simulated, held.fabric, held.routing.lanes);
  LineReader dump = LineReader::from_text("dump_fts -M", simulated.tool("dump_fts -M 0xc000 0xc01f"));
  if (auto groups = read_mcfdbs(dump, held.fabric); !groups.empty()) held.routing.multicast = std::move(groups);
  return held;
}

void expect_switches_hold_the_proof(const SimulatedFabric& simulated, const SubnetManager& manager,
                                    const std::vector<Guid>& members) {
  const SavedRouting proven = load_routing_folder(manager.folder() / "saved");
  SavedRouting held = read_back(simulated);
  const Fabric& fabric = held.fabric;
  ASSERT_EQ(fabric.link_count(), proven.fabric.link_count());
  EXPECT_TRUE(held.routing.tables == proven.routing.tables);
  if (!proven.routing.needs_only_tables()) {
    EXPECT_EQ(rows_differing(fabric, held.routing.lanes, proven.routing.lanes), 0U);
    EXPECT_EQ(unfair_ports(simulated, fabric, proven.routing.lanes.vl_span()), 0U);
  }
  held.routing.sls = proven.routing.sls;
  EXPECT_TRUE(check(fabric, held.routing).fit_to_install()) << to_text(document_of(assess_saved(held)));
  expect_trees_on_backbone(held, proven.routing.backbone, members);
}

std::string last_line_with(const SubnetManager& manager, const std::string& text) {
  const std::string log = manager.log();
  const std::size_t start = log.rfind(text);
  return start == std::string::npos ? "" : log.substr(start, log.find('\n', start) - start);
}

}  // namespace weft::test
