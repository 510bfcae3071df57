// Short lists that a site writes: hop weights, names of nodes, and pairs of hosts.

#include <fmt/core.h>
#include <fmt/format.h>
#include <algorithm>
#include <weft/formats.hpp>
#include <weft/text.hpp>

#include "fabric/names.hpp"
#include "formats/fabric/site_files.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/scanner.hpp"

namespace weft {

std::vector<HopWeight> read_hop_weights(LineReader& reader) {
  std::vector<HopWeight> weights;
  while (reader.next()) {
    Scanner line(reader.line());
    if (line.done() || line.take("#")) continue;
    const auto number = [&](std::uint64_t highest) {
      const auto value = line.integer<std::uint64_t>(line.rest().starts_with("0x") ? 16 : 10);
      if (!value || *value == 0 || *value > highest)
        reader.fail("expected a switch's GUID, a port from 1 to 254 and a weight from 1 to 255");
      line.take(",");
      return *value;
    };
    weights.push_back(
        {number(UINT64_MAX), static_cast<Port>(number(highest_port)), static_cast<std::uint8_t>(number(255))});
  }
  return weights;
}

void set_hop_weights(Fabric& fabric, const std::vector<HopWeight>& weights) {
  fabric.hop_weights.assign(fabric.channels.size(), 1);
  for (const auto& [guid, port, weight] : weights) {
    const SwitchId at = find_switch(fabric, guid);
    const ChannelId channel = at == no_id<SwitchId> ? no_id<ChannelId> : fabric.channel_at(at, port);
    if (channel != no_id<ChannelId>) fabric.hop_weights[channel] = weight;
  }
  if (std::all_of(fabric.hop_weights.begin(), fabric.hop_weights.end(), [](std::uint8_t each) { return each == 1; }))
    fabric.hop_weights = {};
}

std::unordered_map<Guid, std::string> read_name_map(LineReader& reader) {
  constexpr std::size_t most_names = 1'000'000;
  std::unordered_map<Guid, std::string> names;
  while (reader.next()) {
    Scanner line(reader.line());
    if (line.done() || line.take("#")) continue;
    const std::optional<Guid> guid = parse_number(line.word());
    const std::string_view name = line.rest().starts_with('"') ? line.enclosed('"', '"').value_or("")
                                                               : trim(line.rest().substr(0, line.rest().find('#')));
    if (!guid || name.empty()) reader.fail("expected a GUID and a name in quotes");
    if (names.size() == most_names) reader.fail(fmt::format("more than the limit of {} names", grouped(most_names)));
    names[*guid] = printable(name);
  }
  return names;
}

void apply_node_name_map(Fabric& fabric, const std::string& file) {
  LineReader reader = LineReader::open(file);
  const std::unordered_map<Guid, std::string> names = read_name_map(reader);
  for (const Endpoint& end : fabric.endpoints) {
    Node& node = fabric.nodes[end.node];
    // Only its description tells an aggregation node from a host.
    if (end.kind == EndpointKind::aggregation_node) continue;
    for (Guid guid : {end.address.port_guid, node.guid}) {
      if (names.contains(guid)) node.name = names.at(guid);
    }
  }
}

std::vector<Flow> read_flows(LineReader& reader, const Fabric& fabric, std::vector<std::string>* warnings) {
  constexpr std::size_t most_flows = 4'000'000;
  constexpr double heaviest = 1e18;
  const HostIndex index(fabric);
  std::vector<Flow> flows;
  std::size_t left_out = 0;
  std::string first_left_out;
  while (reader.next()) {
    Scanner line(reader.line());
    if (line.done() || line.take("#")) continue;
    if (flows.size() == most_flows) reader.fail(fmt::format("more than {} flows", grouped(most_flows)));
    const auto next_field = [&] {
      const auto quoted = line.enclosed('"', '"');
      const std::string_view field = quoted ? *quoted : line.rest().substr(0, line.rest().find_first_of(" \t,"));
      if (field.empty()) reader.fail("expected a source and a destination");
      if (!quoted) line.take(field);
      line.take(",");
      return field;
    };
    const auto ends = [&] { return line.done() || line.rest().starts_with('#'); };
    const std::string place = fmt::format("{}:{}", reader.name(), reader.number());
    const std::array names{next_field(), next_field()};
    const std::string_view weight = ends() ? "1" : next_field();
    if (!ends() || weight.find_first_of("0123456789.-") != 0)
      reader.fail("expected only a source and a destination, and perhaps a weight; put a name with blanks in quotes");
    const double value = blaming(place, [&] { return real_number("weight", weight, 0, heaviest); });
    try {
      flows.push_back(blaming(place, [&] {
        return Flow{index.host_named(names[0]), index.host_named(names[1]), value};
      }));
    } catch (const InputError& error) {
      if (warnings == nullptr) throw;
      if (left_out++ == 0) first_left_out = error.what();
    }
  }
  if (left_out > 0)
    warnings->push_back(fmt::format("left out {}; the first is {}", counted(left_out, "flow"), first_left_out));
  return flows;
}

std::vector<std::pair<EndpointId, EndpointId>> read_host_pairs(LineReader& reader, const Fabric& fabric) {
  std::vector<std::pair<EndpointId, EndpointId>> pairs;
  for (const Flow& flow : read_flows(reader, fabric)) {
    if (flow.weight != 1) throw InputError(reader.name() + ": the simulator takes flows without weights");
    pairs.emplace_back(flow.source, flow.destination);
  }
  if (pairs.empty()) reader.fail("the file lists no pair of hosts");
  return pairs;
}

}  // namespace weft
