#include "report/html/picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/html/chart.hpp"
#include "report/html/html.hpp"
#include "report/html/layout.hpp"
#include "report/json/json_parts.hpp"
#include "report/text/phrases.hpp"

namespace weft {
namespace {

double rounded(double value) { return std::round(value * 10) / 10; }

Json picture_json(const Fabric& fabric, const Shape& shape, const Overlay& overlay) {
  const Layout layout = lay_out_picture(fabric, shape);
  Json data{{"width", Layout::width},  {"height", layout.height},    {"spacing", layout.spacing},
            {"grid", shape.is_grid()}, {"measure", overlay.measure}, {"hosts", Json::array()},
            {"cables", Json::array()}, {"steps", Json::array()}};
  for (SwitchId at : fabric.switches.ids()) {
    const Layout::Place& place = layout.places[at];
    data["switches"].push_back({fabric.node(at).name, fmt::format("0x{:016x}", fabric.node(at).guid), rounded(place.x),
                                rounded(place.y), place.cluster});
  }
  for (EndpointId host : fabric.hosts()) {
    const Endpoint& end = fabric.endpoints[host];
    const Node& node = fabric.nodes[end.node];
    data["hosts"].push_back({node.name, fmt::format("0x{:016x} 0x{:016x}", end.address.port_guid, node.guid),
                             raw(end.at), end.switch_port});
  }
  const auto value = [&](ChannelId id) { return overlay.values.empty() ? 0 : rounded(overlay.values[id]); };
  for (ChannelId id : fabric.channels.ids()) {
    const Channel& channel = fabric.channels[id];
    if (id < channel.reverse)
      data["cables"].push_back(
          {raw(channel.from), raw(channel.to), channel.from_port, channel.to_port, value(id), value(channel.reverse)});
  }
  for (const auto& [channel, text] : overlay.steps)
    data["steps"].push_back({raw(fabric.channels[channel].from), raw(fabric.channels[channel].to), text});
  return data;
}

// Inside a script element, only a `<` could end the data.
std::string as_script_data(const Json& data) {
  std::string text;
  for (char letter : data.dump(-1, ' ', false, Json::error_handler_t::replace))
    letter == '<' ? text += "\\u003c" : text += letter;
  return text;
}

std::string histogram_html(const Overlay& overlay) {
  constexpr std::size_t bars = 30;
  const double highest = *std::max_element(overlay.values.begin(), overlay.values.end());
  Chart chart{"", overlay.measure, "channels", {{"", {}}}, true};
  for (std::size_t bar = 0; bar < bars; ++bar)
    chart.series[0].marks.push_back({highest * (static_cast<double>(bar) + 0.5) / bars, 0});
  for (double value : overlay.values)
    ++chart.series[0]
          .marks[highest > 0 ? std::min(bars - 1, static_cast<std::size_t>(std::max(value, 0.0) / highest * bars)) : 0]
          .y;
  return html_element("h2", "Histogram") + charts_svg({chart}, 1);
}

std::string busiest_html(const Fabric& fabric, const Overlay& overlay) {
  std::vector<ChannelId> channels = fabric.channels.ids().to_vector();
  std::stable_sort(channels.begin(), channels.end(),
                   [&](ChannelId a, ChannelId b) { return overlay.values[a] > overlay.values[b]; });
  Table table{{{"link", overlay.measure}}};
  for (ChannelId id : std::span(channels).first(std::min<std::size_t>(channels.size(), 15)))
    table.rows.push_back({describe(fabric, id), fmt::format("{}", rounded(overlay.values[id]))});
  return html_element("h2", "Busiest links") + html_table(table);
}

}  // namespace

std::string picture_html(const Fabric& fabric, const Shape& shape, const Overlay& overlay) {
  if (fabric.channels.size() > 400'000)
    return html_element("p", "The fabric has over 200,000 cables between switches, too many to draw.", "note");
  const std::string stepper =
      overlay.steps.empty()
          ? ""
          : html_element("h3", overlay.steps_heading) +
                R"(<p><button id="back">Previous</button> <button id="forward">Next</button> <span id="step"></span></p>)";
  const std::string html = fmt::format(
      R"(<h2>The fabric</h2>{}<p><input id="find" type="search" placeholder="Find a switch or host by name or GUID" aria-label="Find">
<span id="legend" class="note"></span></p><div id="found"></div><svg id="picture" role="img" aria-label="The fabric"></svg><div id="details"></div>
<script id="data" type="application/json">{}</script>)",
      stepper, as_script_data(picture_json(fabric, shape, overlay)));
  return overlay.values.empty() ? html : html + histogram_html(overlay) + busiest_html(fabric, overlay);
}

}  // namespace weft
