// What ibdiagnet learns of the physical layer: the modules in .cables, and the bit error rates in .net_dump_ext.

#include "formats/ibdiagnet/telemetry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/ibdiagnet/sections.hpp"
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

// With its unit, as in `58C` or `1.204 mW, 0.806 dBm`.
std::optional<std::pair<double, std::string>> quantity_in(std::string_view text) {
  text = trim(text.substr(0, text.find(',')));
  const std::size_t end = std::min(text.size(), text.find_first_not_of("0123456789.-"));
  const std::optional<double> value = parse_real(text.substr(0, end));
  if (!value || *value <= -999) return std::nullopt;
  return std::pair(*value, letters_of(text.substr(end)));
}

void require_room(const LineReader& reader, std::size_t rows) {
  if (rows == most_section_rows)
    reader.fail(fmt::format("more than the limit of {} ports", grouped(most_section_rows)));
}

}  // namespace

void store_module_field(std::string_view key, std::string_view text, Module& module) {
  constexpr std::size_t longest = 64;
  constexpr std::size_t most_lanes = 16;
  const std::string name = letters_of(key);
  if (name == "pn" || name == "sn") {
    if (letters_of(text) != "na")
      (name == "pn" ? module.part : module.serial) = printable(trim(text).substr(0, longest));
    return;
  }
  const auto quantity = quantity_in(text);
  if (!quantity) return;
  const auto& [value, unit] = *quantity;
  if (name == "temperature") module.celsius = value;
  if (name == "warntemperaturehighthresh" && value > 0) module.warning_celsius = value;
  if (name == "alarmtemperaturehighthresh" && value > 0) module.alarm_celsius = value;
  if (!name.starts_with("rx") && !name.starts_with("tx")) return;
  Module::Power& power = name.starts_with("rx") ? module.received : module.sent;
  // A bare threshold is in µW. A bare reading may be in either unit.
  const double milliwatts = unit == "dbm" ? std::pow(10, value / 10) : unit == "mw" ? value : value / 1000;
  if (name.substr(2) == "powerlowthresh") power.lowest = milliwatts;
  if (name.size() > 3 && name.substr(3) == "power" && !unit.empty() && power.lanes.size() < most_lanes)
    power.lanes.push_back(milliwatts);
}

void read_modules(LineReader& reader, Telemetry& telemetry) {
  while (reader.next()) {
    Scanner line(reader.line());
    if (line.take("Port=")) {
      const std::optional<Port> port = line.integer<Port>();
      const auto guid = line.skip_past("GUID=") ? line.integer<Guid>(16) : std::nullopt;
      if (!port || !guid) reader.fail("expected a port's number and a GUID: is the file truncated?");
      require_room(reader, telemetry.modules.size());
      telemetry.modules.push_back({*guid, *port});
    } else if (const std::size_t colon = line.rest().find(':');
               colon != std::string_view::npos && !telemetry.modules.empty()) {
      store_module_field(line.rest().substr(0, colon), line.rest().substr(colon + 1), telemetry.modules.back());
    }
  }
}

void read_error_rates(LineReader& reader, Telemetry& telemetry) {
  std::vector<std::string> headings;
  while (reader.next()) {
    const std::vector<std::string_view> fields = split(reader.line(), ':');
    if (fields.empty() || reader.line().starts_with('#') || fields.size() == 1) continue;
    if (fields.front() == "Ty") {
      headings.resize(fields.size());
      std::ranges::transform(fields, headings.begin(), letters_of);
      continue;
    }
    if (fields.size() < headings.size()) reader.fail("the line stops early: is the file truncated?");
    const auto field = [&](std::string_view name) {
      const auto column = static_cast<std::size_t>(std::ranges::find(headings, name) - headings.begin());
      return column == headings.size() || letters_of(fields[column]) == "na" ? std::string_view() : fields[column];
    };
    const auto rate = [&](std::string_view name) {
      const std::optional<double> value = field(name).empty() ? 0 : parse_real(field(name));
      if (!value) reader.fail(excerpt(field(name)) + " is no bit error rate");
      return *value;
    };
    // The first column of numbers has the label where there are two.
    const auto guid = parse_number(field("guid")), port = parse_number(field("ib").empty() ? field("") : field("ib"));
    if (!guid || !port || *port > highest_port) reader.fail("expected a GUID and a port's number");
    require_room(reader, telemetry.error_rates.size());
    telemetry.error_rates.push_back(
        {*guid, static_cast<Port>(*port), rate("rawber"), rate("effectiveber"), rate("symbolber")});
  }
}

}  // namespace weft
