// The names and values of port counters.

#include "formats/ibdiagnet/telemetry.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/text/file_kind.hpp"

namespace weft {
namespace {

struct CounterForm {
  std::string_view name;
  unsigned bits;
  std::string_view stems;  // of all its names
};

constexpr std::array<CounterForm, counter_count> counter_forms{{
    {"LinkDownedCounter", 8, " linkdowned linkdown "},
    {"SymbolErrorCounter", 16, " symbolerror "},
    {"PortRcvErrors", 16, " rcverror "},
    {"LinkErrorRecoveryCounter", 8, " linkerrorrecovery linkrecover "},
    {"LocalLinkIntegrityErrors", 4, " locallinkintegrityerror linkintegrityerror "},
    {"ExcessiveBufferOverrunErrors", 4, " excessivebufferoverrunerror excbufoverrunerror excessivebuffererror "},
    {"PortXmitDiscards", 16, " xmitdiscard xmtdiscard "},
    {"PortInactiveDiscards", 16, " inactivediscard "},
    {"PortSwHOQLifetimeLimitDiscards", 16, " swhoqlifetimelimitdiscard "},
    {"max_retransmission_rate", 64, " maxretransmissionrate "},
    {"PortXmitData", 32, " xmitdata xmtdata xmtbyte "},
    {"PortXmitWait", 32, " xmitwait xmtwait "},
}};

// Traffic, what other links or the software have caused, and the details of what is counted above.
constexpr std::array unjudged_parts{
    "pkt",           "packet",         "rcvdata", "rcvbyte",        "remotephy",  "relay",
    "constraint",    "dropped",        "select",  "mtudiscard",     "swlifetime", "localphysical",
    "bufferoverrun", "mapping",        "looping", "retransmission", "fec",        "syncheader",
    "unknownblock",  "errordetection", "vlxmit",  "vlop",           "opr"};

}  // namespace

std::string_view to_string(Counter counter) { return counter_forms.at(static_cast<std::size_t>(counter)).name; }

CounterName counter_named(std::string_view name) {
  std::string stem = letters_of(name);
  const auto cut = [&](std::string_view ending) {
    const bool has_it = stem.ends_with(ending);
    if (has_it) stem.resize(stem.size() - ending.size());
    return has_it;
  };
  const bool is_extended = cut("extended") || cut("ext");
  if (!cut("counter")) cut("s");
  if (stem.starts_with("port")) stem.erase(0, 4);
  const auto* const form = std::ranges::find_if(counter_forms, [&](const CounterForm& each) {
    return each.stems.find(' ' + stem + ' ') != std::string_view::npos;
  });
  if (form != counter_forms.end())
    return {true, static_cast<Counter>(form - counter_forms.begin()), is_extended ? 64 : form->bits};
  return {std::ranges::any_of(unjudged_parts, [&](const char* part) { return stem.find(part) != std::string::npos; })};
}

bool store_reading(const CounterName& name, std::string_view text, PortCounters& port) {
  using State = Reading::State;
  if (!name.counter) return true;
  const std::optional<std::uint64_t> value = parse_number(text);
  Reading reading{State::no_value};
  if (value && *value <= INT64_MAX) {
    reading = {*value == UINT64_MAX >> (64 - name.bits) ? State::stuck : State::counted, false, *value};
  } else if (value || parse_integer<std::int64_t>(text)) {
    // The first two below zero are how ibdiagnet says that there is no value.
    reading.has_negative_twin = value ? *value < UINT64_MAX - 1 : text != "-1" && text != "-2";
  } else if (const std::string word = letters_of(text); !word.empty() && word != "na" && word != "err") {
    return false;
  }
  merge_reading(port[*name.counter], reading);
  return true;
}

void merge_reading(Reading& kept, const Reading& other) {
  const bool has_negative_twin = kept.has_negative_twin || other.has_negative_twin;
  const auto telling = [](const Reading& each) {
    return std::tuple(each.has_value(), each.value, each.state == Reading::State::counted, each.state);
  };
  if (telling(other) > telling(kept)) kept = other;
  kept.has_negative_twin = has_negative_twin;
}

void read_telemetry(LineReader& reader, Telemetry& telemetry) {
  const FileKind kind = sniff(reader);
  if (kind == FileKind::db_csv) return read_db_csv_telemetry(reader, telemetry);
  if (kind == FileKind::counters) return read_counter_text(reader, telemetry);
  if (kind == FileKind::modules) return read_modules(reader, telemetry);
  if (kind == FileKind::error_rates) return read_error_rates(reader, telemetry);
  reader.fail(
      fmt::format("expected a .db_csv, .pm, .cables or .net_dump_ext, or the output of ibqueryerrors or "
                  "perfquery, and this is {}",
                  to_string(kind)));
}

}  // namespace weft
