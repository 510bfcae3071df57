#pragma once

// What ports and nodes report about themselves: counters, error rates, modules and firmware.

#include <chrono>
#include <set>

#include <weft/fabric.hpp>
#include <weft/files.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

enum class Counter : std::uint8_t {
  link_downed,
  symbol_errors,
  receive_errors,
  error_recoveries,
  integrity_errors,
  buffer_overruns,
  discards,
  inactive_discards,  // those of the discards that found the link down
  stall_discards,     // and those that waited too long at the head of a queue
  retransmissions,    // the most in one second, so this is no count
  data,               // in units of 4 bytes
  wait                // in units of the time to send `tick` + 1 bytes
};
inline constexpr std::size_t counter_count = 12;

// As today's tools name it, such as "PortXmitWait".
std::string_view to_string(Counter counter);

struct Reading {
  enum class State : std::uint8_t { unlisted, no_value, counted, stuck, reset };
  State state = State::unlisted;
  bool has_negative_twin = false;  // which was left out
  std::uint64_t value = 0;

  bool has_value() const { return state >= State::counted; }
};

struct PortCounters {
  Guid guid = 0;  // of the node or the port; 0 if the source gives the LID
  Lid lid = 0;
  Port port = 0;
  std::uint8_t tick = 0;
  double days = 0;  // over which it counted, at most; 0 if unknown
  std::array<Reading, counter_count> readings{};

  Reading& operator[](Counter counter) { return readings.at(static_cast<std::size_t>(counter)); }
  const Reading& operator[](Counter counter) const { return readings.at(static_cast<std::size_t>(counter)); }
};

// What a column or field holds, under the name of any version of the tools.
struct CounterName {
  bool is_known = false;
  std::optional<Counter> counter{};  // nothing for one that says nothing about its own link, such as VL15Dropped
  unsigned bits = 64;                // it stops at its highest value
};
CounterName counter_named(std::string_view name);
// Merges the text into the port's reading. False if it is no number.
bool store_reading(const CounterName& name, std::string_view text, PortCounters& port);
// Of a counter's several readings the largest counts, since an adapter may keep one of two twins at 0.
void merge_reading(Reading& kept, const Reading& other);

struct Module {
  struct Power {
    std::vector<double> lanes{};  // in mW
    double lowest = 0;            // that its maker allows; 0 if unknown
  };

  Guid guid = 0;  // of the node or the port
  Port port = 0;
  std::string part{};
  std::string serial{};
  std::optional<double> celsius{};
  std::optional<double> warning_celsius{};
  std::optional<double> alarm_celsius{};
  Power received{};
  Power sent{};
};
// One `Key: value` of a .cables file, or one field of the section CABLE_INFO.
void store_module_field(std::string_view key, std::string_view text, Module& module);

struct ErrorRates {
  Guid guid = 0;
  Port port = 0;
  double raw = 0;  // before error correction
  double effective = 0;
  double symbol = 0;
};

struct NodeState {
  Guid guid = 0;
  std::optional<double> days_up{};
  std::string board{};  // its PSID, or else its device
  std::string firmware{};
};

// Something that a tool itself found.
struct Report {
  Guid guid = 0;
  Port port = 0;
  std::string check{};  // such as WARNINGS_FW_CHECK
  std::string event{};
  std::string summary{};
};

using DumpTime = std::chrono::sys_seconds;

// A port may have several rows.
struct Telemetry {
  std::vector<PortCounters> totals;      // since the last reset
  std::vector<PortCounters> during_run;  // of ibdiagnet
  std::vector<Module> modules;
  std::vector<ErrorRates> error_rates;
  std::vector<NodeState> nodes;
  std::vector<Report> reports;
  bool leaves_out_zeros = false;
  bool lacks_summary = false;  // with which ibqueryerrors ends
  std::uint64_t failed_queries = 0;
  std::set<std::string> unknown_counters;  // that have counted something
  std::optional<DumpTime> time;

  bool has_counters() const { return !totals.empty() || leaves_out_zeros; }
};

// Adds what a file of any of these kinds holds.
void read_telemetry(LineReader& reader, Telemetry& telemetry);
void read_db_csv_telemetry(LineReader& reader, Telemetry& telemetry);
// ibqueryerrors, perfquery, ibcheckerrors, and ibdiagnet's .pm.
void read_counter_text(LineReader& reader, Telemetry& telemetry);
void read_modules(LineReader& reader, Telemetry& telemetry);
void read_error_rates(LineReader& reader, Telemetry& telemetry);

// With the cabling, so that the file stands alone. Ports go by node GUID.
void write_db_csv(Output& out, const Fabric& fabric, const std::vector<PortCounters>& ports);

}  // namespace weft
