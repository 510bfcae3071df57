#pragma once

// The hardware to simulate.

#include <string>
#include <string_view>
#include <vector>

#include <weft/fabric.hpp>
#include <weft/topology.hpp>

namespace weft::sim {

// The hardware to simulate, and the tuning of the policies. A cycle is the time of one flit on the fastest link.

struct Duration {
  double value = 0;
  bool in_nanoseconds = false;  // else in cycles
};

// Nanoseconds that depend on a message's size. They are linear between the points, and level beyond the ends.
struct BySize {
  std::vector<std::pair<double, double>> points;  // bytes and ns, by rising size

  double at(double bytes) const;
};

// The defaults are the model `ib`. docs/simulator.md gives their sources, and `parameters()` says what each means.
struct Model {
  unsigned flit_bytes = 64;
  unsigned mtu = 4096;
  unsigned header_bytes = 26;
  unsigned packet_flits = 0;

  bool link_speeds = true;
  LinkSpeed default_speed{4, Signalling::edr};
  Duration link_latency{15, true};
  Duration global_latency{150, true};
  Duration injection_latency{15, true};
  Duration ejection_latency{15, true};

  Duration switch_latency{130, true};
  Duration credit_delay{130, true};
  Duration allocation_delay{};
  double speedup = 2;
  bool virtual_output_queues = true;
  unsigned buffer_flits = 2048;
  bool buffer_per_lane = false;
  unsigned output_queue = 2;
  std::vector<unsigned> vl_weights{};

  bool self_traffic = false;
  bool spread_injection = false;
  bool coin_for_ties = false;

  // Thresholds are shares of one port's buffer, so that one set of defaults suits any packet size.
  bool via_switch = false;
  double ugal_threshold = 1.25;
  unsigned ugal_samples = 5;

  double amlr_congested = 0.06;
  double amlr_clear = 0.02;
  double amlr_busy = 0.7;
  unsigned amlr_samples = 4;
  Duration amlr_notice_period{128};
  double amlr_mark = 0.17;
  double amlr_slowdown = 1.25;
  double amlr_slowest = 0.92;
  double amlr_recovery = 10;

  double fecn_threshold = 1.5;
  double fecn_marking = 1;
  unsigned fecn_increase = 102;
  unsigned fecn_limit = 127;
  double fecn_slowest = 0.85;
  double fecn_recovery = 55;
  // If above 0, these take the place of the two before.
  double fecn_step = 0;
  double fecn_timer = 0;

  struct Link {
    SwitchId at;
    Port port;
    Duration latency;
    LinkSpeed speed;
  };
  std::vector<Link> links{};

  bool oldest_first = false;
  bool per_flow = false;
  bool two_choices = false;
  Duration repair_delay{100'000, true};
  Duration stage_time{50'000, true};

  // The hosts of a closed workload. The two curves are what `weft calibrate` fits to the cluster that
  // docs/workloads.md names.
  BySize overhead{{{1, 119},
                   {4, 122},
                   {32, 117},
                   {64, 129},
                   {128, 128},
                   {256, 141},
                   {512, 148},
                   {1024, 179},
                   {2048, 275},
                   {4096, 397}}};
  BySize host_latency{{{2, 564},
                       {32, 620},
                       {128, 687},
                       {256, 881},
                       {1024, 994},
                       {2048, 1330},
                       {8192, 2639},
                       {16384, 3604},
                       {32768, 4592},
                       {131072, 5805}}};
  Duration message_gap{5, true};
  double eager_bytes = 65535;
  unsigned queue_pairs = 4;
  double adapter_gbps = 0;
  double scale_up_gbps = 3600;
  Duration scale_up_latency{500, true};
  Duration resend_timeout{1e9, true};

  unsigned flits() const {
    return packet_flits != 0 ? packet_flits : (mtu + header_bytes + flit_bytes - 1) / flit_bytes;
  }
  unsigned payload_bytes() const {
    return packet_flits == 0 ? mtu : std::max(packet_flits * flit_bytes, header_bytes) - header_bytes;
  }
  // Of a message's packets. The last is only as long as it needs to be, unless `packet_flits` fixes their size.
  std::uint64_t flits_for(std::uint64_t bytes) const;
};

inline constexpr std::uint64_t most_cycles = 500'000'000;

// `ib` or `booksim`. BookSim's reference networks differ in latency and buffers by shape.
Model preset_model(std::string_view name, ShapeKind shape);

// By the names that `weft sim --help` lists. Throws InputError for a bad value, or for an unknown key, and then
// suggests the nearest.
void set_parameter(Model& model, const Fabric& fabric, std::string_view key, std::string_view text);

}  // namespace weft::sim
