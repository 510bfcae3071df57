// Counters as the tools print them for people.

#include "formats/ibdiagnet/telemetry.hpp"

#include <fmt/core.h>

#include "formats/ibdiagnet/sections.hpp"
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

class CounterTextReader {
 public:
  CounterTextReader(LineReader& reader, Telemetry& telemetry) : reader_(reader), telemetry_(telemetry) {}

  void read() {
    while (reader_.next()) {
      Scanner line(reader_.line());
      if (line.take("##")) {
        read_summary(line);
      } else if (line.take("#warn: counter")) {
        read_warning(line);
      } else if (line.take("# Port")) {
        read_query_header(line);
      } else if (line.take("Errors for") || line.take("Data Counters for")) {
        listed_guid_ = line.rest().starts_with("0x") ? line.integer<Guid>(16).value_or(0) : 0;
      } else if (line.take("GUID")) {
        read_error_line(line.integer<Guid>(16).value_or(0), line);
      } else if (line.take("Port=")) {
        read_block_header(line);
      } else if (Scanner old = line; listed_guid_ != 0 && old.integer<Port>() && old.take(":") && old.take("[")) {
        read_error_line(listed_guid_, line);
      } else {
        read_field(line.rest());
      }
    }
    // With no port answering, a Summary with no errors says nothing.
    const bool has_read_none = ports_checked_ && failures_ >= *ports_checked_ && !has_rows_;
    telemetry_.leaves_out_zeros |= (lists_errors_ || ports_checked_) && !has_read_none;
    telemetry_.lacks_summary |= lists_errors_ && !ports_checked_;
    telemetry_.failed_queries += failures_;
  }

 private:
  void read_summary(Scanner line) {
    if (line.take("Summary:")) ports_checked_ = UINT64_MAX;
    const std::optional<std::uint64_t> count = line.integer<std::uint64_t>();
    if (count && line.take("ports checked")) ports_checked_ = count;
    if (count && line.take("PMA query failures")) failures_ += *count;
  }

  // The sum over a switch's ports goes to port 255, which no cable has.
  void open_port(PortCounters port, Scanner& line) {
    line.take("port");
    const auto number = line.take("ALL") ? UINT8_MAX : line.integer<Port>();
    if (!number) reader_.fail("expected a port's number: is the file truncated?");
    if (telemetry_.totals.size() == most_section_rows)
      reader_.fail(fmt::format("more than the limit of {} ports", grouped(most_section_rows)));
    port.port = *number;
    telemetry_.totals.push_back(port);
    has_rows_ = true;
    is_extended_ = false;
  }

  void open_port_by_lid(Scanner& line) {
    const std::optional<std::uint64_t> lid = parse_number(line.word());
    if (!lid || *lid > highest_lid) reader_.fail("expected 'Lid' and a number: run perfquery by LID");
    open_port({0, static_cast<Lid>(*lid)}, line);
  }

  // `# Port extended counters: Lid 23 port 1`, and the like for each of perfquery's options.
  void read_query_header(Scanner line) {
    const bool is_extended = line.take("extended");
    line.skip_past(":");
    line.take("Lid");
    open_port_by_lid(line);
    is_extended_ = is_extended;
  }

  // `Port=1 Lid=0x000c GUID=0x0002c90000b00020 Device=4129 Port Name=…`.
  void read_block_header(Scanner line) {
    Scanner rest = line;
    const auto guid = rest.skip_past("GUID=") ? rest.integer<Guid>(16) : std::nullopt;
    if (!guid) reader_.fail("expected a GUID: is the file truncated?");
    open_port({*guid}, line);
  }

  // `#warn: counter SymbolErrors = 65535 (threshold 10) lid 1 port 2`.
  void read_warning(Scanner line) {
    const std::string_view name = line.word();
    line.take("=");
    const std::string_view value = line.word();
    line.skip_past(" lid ");
    open_port_by_lid(line);
    lists_errors_ = true;
    store(name, value);
  }

  // `port 5: [SymbolErrorCounter == 12] [PortXmitData == 250 (1.000KB)]`.
  void read_error_line(Guid guid, Scanner line) {
    if (guid == 0) reader_.fail("expected a GUID: is the file truncated?");
    open_port({guid}, line);
    line.take(":");
    lists_errors_ = true;
    while (const std::optional<std::string_view> item = line.enclosed('[', ']')) {
      Scanner words(*item);
      const std::string_view name = words.word();
      if (!words.take("==")) reader_.fail("expected a counter's name, == and its value in " + excerpt(*item));
      store(name, words.word());
    }
    if (line.take("[")) reader_.fail("the line stops early: is the file truncated?");
  }

  // `SymbolErrorCounter:.....12` or `symbol_error_counter=0x0000000c`.
  void read_field(std::string_view line) {
    const std::size_t end = line.find_first_of(":= ");
    if (!has_rows_ || end == std::string_view::npos || (line[end] != '=' && !line.substr(end).starts_with(":.")))
      return;
    store(line.substr(0, end), line.substr(std::min(line.size(), line.find_first_not_of(".:=", end))));
  }

  void store(std::string_view text, std::string_view value) {
    CounterName name = counter_named(text);
    if (is_extended_) name.bits = 64;
    if (!store_reading(name, value, telemetry_.totals.back())) reader_.fail(excerpt(text) + " is not a number");
    constexpr std::size_t most_unknown = 20;
    if (!name.is_known && parse_number(value).value_or(0) != 0 && telemetry_.unknown_counters.size() < most_unknown)
      telemetry_.unknown_counters.insert(excerpt(text));
  }

  LineReader& reader_;
  Telemetry& telemetry_;
  Guid listed_guid_ = 0;
  bool has_rows_ = false;
  bool is_extended_ = false;
  bool lists_errors_ = false;  // and so leaves out the ports without any
  std::optional<std::uint64_t> ports_checked_;
  std::uint64_t failures_ = 0;
};

}  // namespace

void read_counter_text(LineReader& reader, Telemetry& telemetry) { CounterTextReader(reader, telemetry).read(); }

}  // namespace weft
