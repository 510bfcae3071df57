#include "formats/ibdiagnet/counters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include <weft/text.hpp>
#include "formats/ibdiagnet/ibdiagnet.hpp"
#include "formats/ibdiagnet/sections.hpp"
#include "formats/text/file_kind.hpp"
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

struct CounterForm {
  std::string_view name;
  unsigned bits;  // it stops at its highest value, and its extended twin has 64
};

constexpr std::array<CounterForm, counter_count> counter_forms{{{"LinkDownedCounter", 8},
                                                                {"SymbolErrorCounter", 16},
                                                                {"PortRcvErrors", 16},
                                                                {"LinkErrorRecoveryCounter", 8},
                                                                {"LocalLinkIntegrityErrors", 4},
                                                                {"ExcessiveBufferOverrunErrors", 4},
                                                                {"PortXmitDiscards", 16},
                                                                {"PortXmitData", 32},
                                                                {"PortXmitWait", 32}}};

std::optional<Reading> reading_of(std::string_view text, unsigned bits) {
  const std::optional<std::uint64_t> value = parse_number(text);
  if (text.empty() || text == "N/A" || text == "NA" || text == "ERR" || text == "-1" || value == UINT64_MAX - 1)
    return Reading{Reading::State::no_value};
  if (!value) return std::nullopt;
  return Reading{*value == UINT64_MAX >> (64 - bits) ? Reading::State::stuck : Reading::State::counted, *value};
}

void read_counter_section(const LineReader& reader, Sections& sections, std::vector<PortCounters>& ports) {
  struct Source {
    std::size_t counter;
    Sections::Column column;
    unsigned bits;
  };
  std::vector<Source> sources;
  for (std::size_t counter = 0; counter < counter_count; ++counter) {
    for (const std::string_view ending : {"", "Ext", "Extended"}) {
      const CounterForm& form = counter_forms.at(counter);
      if (const auto column = sections.find(fmt::format("{}{}", form.name, ending)))
        sources.push_back({counter, column, ending.empty() ? form.bits : 64});
    }
  }
  const auto guid = sections.require("NodeGUID"), number = sections.require("PortNumber");
  while (sections.next_row()) {
    PortCounters port{sections.number(guid), 0, static_cast<Port>(sections.number(number, UINT8_MAX))};
    for (const auto& [counter, column, bits] : sources) {
      const std::optional<Reading> reading = reading_of(sections.row()[column], bits);
      if (!reading) reader.fail(fmt::format("{} is not a number", counter_forms.at(counter).name));
      merge_reading(port.readings.at(counter), *reading);
    }
    ports.push_back(port);
  }
}

Counters read_counter_sections(LineReader& reader) {
  Counters counters;
  std::map<std::pair<Guid, Port>, std::uint8_t> ticks;
  for (Sections sections(reader); sections.next_section();) {
    if (sections.name() == "PM_INFO") read_counter_section(reader, sections, counters.totals);
    if (sections.name() == "PM_DELTA") read_counter_section(reader, sections, counters.during_run);
    if (sections.name() != "PM_PORT_SAMPLES_CONTROL") continue;
    const auto guid = sections.require("NodeGUID"), port = sections.require("PortNumber"), tick = sections.find("Tick");
    while (tick && sections.next_row()) {
      ticks[{sections.number(guid), sections.number(port, UINT8_MAX)}] =
          static_cast<std::uint8_t>(sections.number_or_zero(tick));
    }
  }
  for (std::vector<PortCounters>* ports : {&counters.totals, &counters.during_run}) {
    for (PortCounters& port : *ports) port.tick = ticks[{port.guid, port.port}];
  }
  if (counters.totals.empty()) counters.totals = counters.during_run;
  return counters;
}

class ToolCounterReader {
 public:
  explicit ToolCounterReader(LineReader& reader) : reader_(reader) {}

  Counters read() {
    while (reader_.next()) {
      Scanner line(reader_.line());
      const bool extended = line.take("# Port extended counters:");
      if (extended || line.take("# Port counters:")) {
        const auto lid = line.take("Lid") ? line.integer<Lid>() : std::nullopt;
        if (!lid) reader_.fail("expected 'Lid' and a number: run perfquery by LID");
        open_port({0, *lid}, line);
        extended_ = extended;
      } else if (line.take("GUID")) {
        read_error_line(line);
      } else if (line.take("## Summary:")) {
        counters_.leaves_out_zeros = true;
        counters_.lacks_summary = false;
      } else if (const std::size_t colon = line.rest().find(":.");
                 colon != std::string_view::npos && !counters_.totals.empty()) {
        const std::string_view value = line.rest().substr(colon + 1);
        store(line.rest().substr(0, colon), value.substr(std::min(value.size(), value.find_first_not_of('.'))));
      }
    }
    return std::move(counters_);
  }

 private:
  // The sum over a switch's ports goes to port 255, which no cable has.
  void open_port(PortCounters port, Scanner& line) {
    const auto number = !line.take("port") ? std::nullopt : line.take("ALL") ? UINT8_MAX : line.integer<Port>();
    if (!number) reader_.fail("expected a port's number: is the file truncated?");
    if (counters_.totals.size() == most_section_rows)
      reader_.fail(fmt::format("more than the limit of {} ports", grouped(most_section_rows)));
    port.port = *number;
    counters_.totals.push_back(port);
  }

  // `GUID 0x2c90000100002 port 5: [SymbolErrorCounter == 12] [PortXmitData == 250 (1.000KB)]`.
  void read_error_line(Scanner line) {
    const auto guid = line.integer<Guid>(16);
    if (!guid) reader_.fail("expected a GUID: is the file truncated?");
    open_port({*guid}, line);
    line.take(":");
    counters_.leaves_out_zeros = counters_.lacks_summary = true;
    extended_ = false;
    while (const std::optional<std::string_view> item = line.enclosed('[', ']')) {
      Scanner words(*item);
      const std::string_view name = words.word();
      if (words.take("==")) store(name, words.word());
    }
    if (line.take("[")) reader_.fail("the line stops early: is the file truncated?");
  }

  void store(std::string_view name, std::string_view text) {
    const auto* form = std::ranges::find(counter_forms, name, &CounterForm::name);
    if (form == counter_forms.end()) return;
    const std::optional<Reading> reading = reading_of(text, extended_ ? 64 : form->bits);
    if (!reading) reader_.fail(fmt::format("{} is not a number", name));
    merge_reading(counters_.totals.back().readings.at(static_cast<std::size_t>(form - counter_forms.begin())),
                  *reading);
  }

  LineReader& reader_;
  Counters counters_;
  bool extended_ = false;
};

void write_port_rows(Output& out, const Fabric& fabric, const std::vector<Cable>& cables) {
  out.write("START_PORTS\nNodeGuid,PortGuid,PortNum,LID,LMC,LinkWidthActv,LinkSpeedActv,PortState\n");
  const auto write = [&](const Plug& plug, LinkSpeed speed) {
    const Node& node = fabric.nodes[plug.node];
    const Address& address = node.is_switch() ? node.port0 : plug.address;
    const auto [width, rate] = db_csv_masks(speed);
    out.print("{},{},{},{},{},{},{},4\n", guid_text(node.guid), guid_text(address.port_guid), plug.port, address.lid,
              address.lmc, width, rate);
  };
  for (const Switch& each : fabric.switches) write({each.node}, {});
  for (const Cable& cable : cables) {
    for (const Plug& plug : cable.ends) write(plug, cable.speed);
  }
  out.write("END_PORTS\n\nSTART_PORT_HIERARCHY_INFO\nNodeGUID,PortNum,Label\n");
  for (const Node& node : fabric.nodes) {
    for (std::size_t port = 0; port < node.port_labels.size(); ++port) {
      if (!node.port_labels[port].empty())
        out.print("{},{},\"{}\"\n", guid_text(node.guid), port, node.port_labels[port]);
    }
  }
  out.write("END_PORT_HIERARCHY_INFO\n\n");
}

}  // namespace

std::string_view to_string(Counter counter) { return counter_forms.at(static_cast<std::size_t>(counter)).name; }

void merge_reading(Reading& kept, const Reading& later) {
  const bool only_stuck = later.state == Reading::State::stuck && kept.value > later.value;
  if (later.has_value() ? !only_stuck : kept.state == Reading::State::unlisted) kept = later;
}

void append_counters(Counters& all, const Counters& later) {
  all.totals.insert(all.totals.end(), later.totals.begin(), later.totals.end());
  all.during_run.insert(all.during_run.end(), later.during_run.begin(), later.during_run.end());
  all.leaves_out_zeros |= later.leaves_out_zeros;
  all.lacks_summary |= later.lacks_summary;
}

Counters read_counters(LineReader& reader) {
  const FileKind kind = sniff(reader);
  if (kind == FileKind::db_csv) return read_counter_sections(reader);
  if (kind != FileKind::counters)
    reader.fail(
        fmt::format("expected a .db_csv or the output of ibqueryerrors or perfquery, and this is {}", to_string(kind)));
  return ToolCounterReader(reader).read();
}

void write_db_csv(Output& out, const Fabric& fabric, const std::vector<PortCounters>& ports) {
  out.write("# Written by Weft's simulator, in the format of ibdiagnet\n\n");
  out.write("START_NODES\nNodeDesc,NumPorts,NodeType,SystemImageGUID,NodeGUID\n");
  for (const Node& node : fabric.nodes) {
    std::string name;
    for (char letter : node.name) name.append(letter == '"' ? 2 : 1, letter);
    out.print("\"{}\",{},{},{},{}\n", name, node.port_count,
              node.is_switch()                ? 2
              : node.kind == NodeKind::router ? 3
                                              : 1,
              guid_text(node.system_guid), guid_text(node.guid));
  }
  out.write("END_NODES\n\n");
  const std::vector<Cable> cables = cabling_of(fabric).cables;
  write_port_rows(out, fabric, cables);
  out.write("START_LINKS\nNodeGuid1,PortNum1,NodeGuid2,PortNum2\n");
  for (const Cable& cable : cables) {
    const auto& [one, other] = cable.ends;
    out.print("{},{},{},{}\n", guid_text(fabric.nodes[one.node].guid), one.port,
              guid_text(fabric.nodes[other.node].guid), other.port);
  }
  out.write("END_LINKS\n\nSTART_PM_INFO\nNodeGUID,PortNumber,PortXmitDataExtended,PortXmitWaitExt\n");
  for (const PortCounters& port : ports)
    out.print("{},{},{},{}\n", guid_text(port.guid), port.port, port[Counter::data].value, port[Counter::wait].value);
  out.write("END_PM_INFO\n");
}

}  // namespace weft
