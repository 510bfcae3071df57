#pragma once

// Port counters: from a .db_csv, ibqueryerrors or perfquery, and to a .db_csv.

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
  data,  // in units of 4 bytes
  wait   // in units of the time to send `tick` + 1 bytes
};
inline constexpr std::size_t counter_count = 9;

// As the tools name it, such as "PortXmitWait".
std::string_view to_string(Counter counter);

struct Reading {
  enum class State : std::uint8_t { unlisted, no_value, counted, stuck, reset };
  State state = State::unlisted;
  std::uint64_t value = 0;

  bool has_value() const { return state >= State::counted; }
};

struct PortCounters {
  Guid guid = 0;  // of the node or the port; 0 if the source gives the LID
  Lid lid = 0;
  Port port = 0;
  std::uint8_t tick = 0;
  std::array<Reading, counter_count> readings{};

  Reading& operator[](Counter counter) { return readings.at(static_cast<std::size_t>(counter)); }
  const Reading& operator[](Counter counter) const { return readings.at(static_cast<std::size_t>(counter)); }
};

// A port may have several rows. A later reading takes the place of an earlier one, unless it tells less.
struct Counters {
  std::vector<PortCounters> totals;      // since the last reset
  std::vector<PortCounters> during_run;  // of ibdiagnet
  bool leaves_out_zeros = false;
  bool lacks_summary = false;  // with which ibqueryerrors ends
};

void merge_reading(Reading& kept, const Reading& later);

void append_counters(Counters& all, const Counters& later);
Counters read_counters(LineReader& reader);
// With the cabling, so that the file stands alone. Ports go by node GUID.
void write_db_csv(Output& out, const Fabric& fabric, const std::vector<PortCounters>& ports);

}  // namespace weft
