#include "formats/fabric/host_pairs.hpp"

#include <fmt/format.h>

#include <weft/text.hpp>
#include "fabric/names.hpp"
#include "formats/text/scanner.hpp"
#include "formats/text/settings_file.hpp"

namespace weft {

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
