#pragma once

// The parts of `weft health`.

#include "diagnose/port_readings.hpp"

namespace weft {

// Why each link went down. Both ends of a cable have the same entry.
struct LinkDowns {
  struct Cause {
    std::uint64_t restarts = 0;  // of a server or switch at one of its ends
    std::uint64_t flaps = 0;     // the rest, if they are too many for chance
    SenderId counted_at = no_id<SenderId>;
  };

  IdVector<SenderId, Cause> causes;
  // The same end of the other cables of each port's server, or else of its switch.
  IdVector<SenderId, std::uint32_t> family;
  std::vector<std::vector<SenderId>> families;
  std::size_t restarted_servers = 0;
};
// `is_recent` if the counts are since an earlier dump.
LinkDowns explain_link_downs(const Fabric& fabric, const PortMap& ports, const PortReadings& readings, bool is_recent);

// What one dump has counted.
struct Counts {
  PortReadings readings;
  PortReadings during_run;
  bool is_recent;
  LinkDowns downs;
};

// Also the slight ones, which are listed only beside others.
Faults counter_faults(const Fabric& fabric, const PortMap& ports, const Counts& counts);
// Error rates, modules, firmware and ibdiagnet's own findings. It counts those of the last that it leaves out.
Faults hardware_faults(const Fabric& fabric, const PortMap& ports, const Telemetry& telemetry,
                       Votes<std::string>& passed_over);

struct CongestionRoot {
  SenderId port;
  bool is_refused;  // it waits itself, for a host that takes too little
  std::vector<SenderId> victims{};
  std::uint64_t waits = 0;  // their PortXmitWait together
  double lost_time = 0;     // the same in one unit for all speeds
};

struct Congestion {
  std::vector<CongestionRoot> roots;  // the worst first
  std::size_t untraced_ports = 0;     // that wait, where there are no tables to follow
};
// `routing` may be null.
Congestion trace_congestion(const Fabric& fabric, const Routing* routing, const PortMap& ports,
                            const PortReadings& readings);

// All but the telemetry may be missing.
struct Evidence {
  const Telemetry& now;
  const Telemetry* earlier = nullptr;
  const Routing* routing = nullptr;
  const Fabric* plan = nullptr;
  std::vector<EndpointId> job{};
};

// What to fix, worst first.
Diagnosis examine_health(Fabric fabric, const Evidence& evidence);

// Follows faults from one dump to the next. It keeps one entry for each, and nothing else of a dump.
class History {
 public:
  // Sets the trends of the diagnosis and lists what is fixed. The dumps must come in the order of their times.
  void follow(DumpTime time, Diagnosis& diagnosis);

 private:
  struct Track {
    Fault fault;  // the worst of the last dump that had any
    DumpTime first_seen;
    DumpTime last_seen;
    DumpTime last_rated{};
    decltype(Fault::rates) rates{};
  };
  using Key = std::tuple<FaultKind, Guid, Port, std::string>;

  static std::vector<Key> keys_of(const Fault& fault);

  std::vector<Track> tracks_;
  std::vector<Diagnosis::Moment> moments_;
};

// Moves the faults that the file lists to `accepted`.
void accept_known_faults(const std::string& file, Diagnosis& diagnosis);

}  // namespace weft
