#include "support/fabrics.hpp"

#include <cmath>
#include <cstdlib>

#include <weft/basics.hpp>
#include <weft/topology.hpp>

#include <weft/formats.hpp>
#include "engines/algorithms/algorithms.hpp"
#include "formats/fabric/fabric_reader.hpp"

namespace weft::test {

Fabric fabric_of(const std::string& spec) { return build_fabric(generate(spec)); }

Fabric shuffled(const std::string& spec, std::uint64_t seed, double dead_share, std::size_t dead_switches) {
  Cabling cabling = generate(spec);
  fail_switches(cabling, dead_switches, seed);
  fail_cables(cabling,
              static_cast<std::size_t>(std::lround(dead_share * static_cast<double>(count_switch_cables(cabling)))),
              seed);
  shuffle_labels(cabling, seed);
  return build_fabric(std::move(cabling));
}

Fabric racked(const std::string& spec, std::uint64_t seed, double dead_share) {
  Cabling cabling = generate(spec);
  fail_cables(cabling, static_cast<std::size_t>(dead_share * static_cast<double>(count_switch_cables(cabling))), seed);
  const IdVector<NodeId, Node> named = cabling.nodes;
  shuffle_labels(cabling, seed);
  for (NodeId id : named.ids()) cabling.nodes[id].name = named[id].name;
  return build_fabric(std::move(cabling));
}

Fabric parse_fabric(const std::string& text) {
  LineReader reader = LineReader::from_text("test.net", text);
  return build_fabric(read_net(reader));
}

std::string net_text(const Fabric& fabric) {
  return write_string([&](Output& out) { write_net(out, fabric); });
}

Fabric odd_fabric(std::uint64_t seed) {
  Random random(seed);
  Cabling cabling;
  const std::uint32_t switches = 1 + random.below(12);
  for (std::uint32_t i = 0; i < switches; ++i)
    cabling.nodes.add({NodeKind::switch_node, random.next(), fmt::format("s{}", i), 80});
  std::vector<Port> used(switches);
  const auto plug = [&](std::uint32_t at) { return Plug{NodeId{at}, used[at] = static_cast<Port>(used[at] + 1)}; };
  const auto speed = [&] { return LinkSpeed{4, random.below(5) == 0 ? Signalling::qdr : Signalling::edr}; };
  for (std::uint32_t i = 1; i < switches; ++i) {
    if (random.below(12) != 0)
      cabling.cables.push_back({{plug(i), plug(i - 1 - random.below(std::min(i, 2U)))}, speed()});
  }
  for (std::uint32_t extra = random.below(2 * switches); extra > 0; --extra) {
    cabling.cables.push_back({{plug(random.below(switches)), plug(random.below(switches))}, speed()});
  }
  const auto lmc = static_cast<std::uint8_t>(random.below(3) == 0 ? random.below(3) : 0);
  for (std::uint32_t adapters = random.below(2 * switches + 2); adapters > 0; --adapters) {
    const Guid guid = random.next();
    const auto ports = static_cast<Port>(random.below(5) == 0 ? 2 : 1);
    const std::string name =
        random.below(8) == 0 ? "Mellanox Technologies Aggregation Node" : fmt::format("h{}", adapters);
    const NodeId node = cabling.nodes.add({NodeKind::adapter, guid, name, ports});
    for (Port port = 1; port <= ports; ++port) {
      cabling.cables.push_back({{plug(random.below(switches)), Plug{node, port, {guid + port, 0, lmc}}}, speed()});
    }
  }
  for (std::uint32_t i = 0; i < switches; ++i) cabling.nodes[NodeId{i}].port_count = static_cast<Port>(used[i] + 1);
  return build_fabric(std::move(cabling));
}

std::optional<std::string> real_fabric(const std::string& name) {
  const char* folder = std::getenv("WEFT_REAL_FABRICS");
  if (folder == nullptr) return std::nullopt;
  return std::filesystem::absolute(folder) / name;
}

CheckedRouting routed(const Fabric& fabric, const std::string& engine, unsigned vls, unsigned sls) {
  return route_and_check(fabric, {engine, {vls, sls}});
}

Loads loads_under(const Fabric& fabric, const std::string& engine, unsigned vls, unsigned sls) {
  return loads_of(fabric, routed(fabric, engine, vls, sls).routing);
}

Routing shortest_routing(const Fabric& fabric) { return route_minhop(fabric, {}); }

Fabric unplugged(const Fabric& fabric, ChannelId channel) {
  Cabling cabling = cabling_of(fabric);
  const Channel& lost = fabric.channels[std::min(channel, fabric.channels[channel].reverse)];
  std::erase_if(cabling.cables, [&](const Cable& cable) {
    return cable.ends[0].node == fabric.switches[lost.from].node && cable.ends[0].port == lost.from_port;
  });
  return build_fabric(std::move(cabling));
}

unsigned case_count(const char* variable, unsigned sample) {
  const char* value = std::getenv(variable);
  return value == nullptr ? sample : static_cast<unsigned>(std::stoul(value));
}

}  // namespace weft::test
