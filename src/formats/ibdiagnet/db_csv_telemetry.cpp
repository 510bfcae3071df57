// The sections of a .db_csv that are not its cabling.

#include "formats/ibdiagnet/telemetry.hpp"

#include <fmt/format.h>

#include <map>

#include "formats/ibdiagnet/sections.hpp"

namespace weft {
namespace {

// Each column that is of use, with what `meaning` makes of its name.
template <class Meaning>
auto columns_with(Sections& sections, Meaning meaning) {
  std::vector<std::pair<Sections::Column, typename std::invoke_result_t<Meaning, std::string_view>::value_type>> found;
  for (std::size_t column = 0; column < sections.header().size(); ++column) {
    if (const auto own = meaning(sections.header().name(column))) found.emplace_back(sections.use(column), *own);
  }
  return found;
}

void read_counter_section(const LineReader& reader, Sections& sections, std::vector<PortCounters>& ports) {
  const auto columns = columns_with(sections, [](std::string_view heading) {
    const CounterName name = counter_named(heading);
    return name.counter ? std::optional(name) : std::nullopt;
  });
  const auto guid = sections.require("NodeGUID"), number = sections.require("PortNumber");
  while (sections.next_row()) {
    if (columns.empty()) reader.fail(fmt::format("the section {} has no counter that Weft knows", sections.name()));
    PortCounters port{sections.number(guid), 0, static_cast<Port>(sections.number(number, UINT8_MAX))};
    for (const auto& [column, name] : columns) {
      if (!store_reading(name, sections.row()[column], port))
        reader.fail(fmt::format("{} is not a number", to_string(name.counter.value_or(Counter{}))));
    }
    ports.push_back(port);
  }
}

void read_node_states(Sections& sections, std::vector<NodeState>& nodes) {
  const auto guid = sections.require("NodeGUID"), uptime = sections.find("HWInfo_UpTime");
  const auto device = sections.find("HWInfo_DeviceID"), board = sections.find("FWInfo_PSID");
  const std::array version{sections.find("FWInfo_Extended_Major"), sections.find("FWInfo_Extended_Minor"),
                           sections.find("FWInfo_Extended_SubMinor")};
  while (sections.next_row()) {
    NodeState& node = nodes.emplace_back(NodeState{sections.number(guid)});
    constexpr double day = 86'400;
    if (const std::uint64_t seconds = sections.number_or_zero(uptime); seconds > 0 && seconds < UINT32_MAX)
      node.days_up = static_cast<double>(seconds) / day;
    const std::string psid = letters_of(sections.row()[board]);
    node.board =
        printable(sections.row()[psid.empty() || psid == "na" || psid == "unknown" ? device : board].substr(0, 32));
    if (sections.number_or_zero(version[0]) != 0)
      node.firmware = fmt::format("{}.{}.{}", sections.number_or_zero(version[0]), sections.number_or_zero(version[1]),
                                  sections.number_or_zero(version[2]));
  }
}

void read_module_section(Sections& sections, std::vector<Module>& modules) {
  const auto columns =
      columns_with(sections, [](std::string_view heading) { return std::optional<std::string>(heading); });
  const auto guid = sections.require("NodeGuid"), port = sections.require("PortNum");
  while (sections.next_row()) {
    Module& module =
        modules.emplace_back(Module{sections.number(guid), static_cast<Port>(sections.number(port, UINT8_MAX))});
    for (const auto& [column, key] : columns) store_module_field(key, sections.row()[column], module);
  }
}

void read_reports(const LineReader& reader, Sections& sections, std::vector<Report>& reports) {
  const auto guid = sections.find("NodeGUID"), port = sections.find("PortNumber");
  const auto event = sections.find("EventName"), summary = sections.find("Summary");
  constexpr std::size_t longest = 240;
  while (sections.next_row() && reports.size() < most_section_rows) {
    // The summary is last, and may hold quotes and commas of its own.
    std::string_view text = sections.row()[summary];
    if (!text.empty() && summary == sections.header().size() - 1)
      text = reader.line().substr(static_cast<std::size_t>(text.data() - reader.line().data()));
    text = text.substr(0, text.find_last_not_of("\",") + 1);
    Report report{sections.number_or_zero(guid), static_cast<Port>(sections.number_or_zero(port)),
                  printable(sections.name().substr(0, longest)), printable(sections.row()[event].substr(0, longest))};
    // One about a management key may quote it.
    if (letters_of(report.check + report.event + std::string(text)).find("key") == std::string::npos)
      report.summary = printable(text.substr(0, longest));
    reports.push_back(std::move(report));
  }
}

}  // namespace

void read_db_csv_telemetry(LineReader& reader, Telemetry& telemetry) {
  std::map<std::pair<Guid, Port>, std::uint8_t> ticks;
  for (Sections sections(reader); sections.next_section();) {
    const std::string name = sections.name();
    if (name == "PM_INFO") read_counter_section(reader, sections, telemetry.totals);
    if (name == "PM_DELTA") read_counter_section(reader, sections, telemetry.during_run);
    if (name == "NODES_INFO") read_node_states(sections, telemetry.nodes);
    if (name == "CABLE_INFO") read_module_section(sections, telemetry.modules);
    if (name.starts_with("WARNINGS_") || name.starts_with("ERRORS_")) read_reports(reader, sections, telemetry.reports);
    if (name != "PM_PORT_SAMPLES_CONTROL") continue;
    const auto guid = sections.require("NodeGUID"), port = sections.require("PortNumber"), tick = sections.find("Tick");
    while (tick && sections.next_row()) {
      ticks[{sections.number(guid), sections.number(port, UINT8_MAX)}] =
          static_cast<std::uint8_t>(sections.number_or_zero(tick));
    }
  }
  for (std::vector<PortCounters>* ports : {&telemetry.totals, &telemetry.during_run}) {
    for (PortCounters& port : *ports) {
      if (const auto tick = ticks.find({port.guid, port.port}); tick != ticks.end()) port.tick = tick->second;
    }
  }
  if (telemetry.totals.empty()) telemetry.totals = telemetry.during_run;
}

}  // namespace weft
