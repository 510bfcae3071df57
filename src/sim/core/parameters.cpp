#include "sim/core/parameters.hpp"

#include <fmt/format.h>

#include <array>

#include <weft/text.hpp>
#include "fabric/names.hpp"
#include "sim/congestion/throttle.hpp"
#include "sim/policies/policies.hpp"

namespace weft::sim {
namespace {

struct Given {
  const Parameter& parameter;
  const Fabric& fabric;
  std::string_view text;
};

void read_value(bool& value, const Given& given) { value = yes_or_no(given.parameter.name, given.text); }

void read_value(unsigned& value, const Given& given) {
  const Parameter& own = given.parameter;
  value = static_cast<unsigned>(
      whole_number(own.name, given.text, static_cast<unsigned>(own.lowest), static_cast<unsigned>(own.highest)));
}

void read_value(double& value, const Given& given) {
  value = real_number(given.parameter.name, given.text, given.parameter.lowest, given.parameter.highest);
}

void read_value(Duration& value, Given given) {
  value.in_nanoseconds = given.text.ends_with("ns");
  if (value.in_nanoseconds) given.text = trim(given.text.substr(0, given.text.size() - 2));
  read_value(value.value, given);
}

void read_value(LinkSpeed& value, const Given& given) {
  value = parse_link_speed(given.text).value_or(LinkSpeed{});
  if (!value.known())
    throw InputError(fmt::format("{} needs a speed like 4xHDR, not {}", given.parameter.name, excerpt(given.text)));
}

void read_value(std::vector<unsigned>& values, const Given& given) {
  values.clear();
  for (std::string_view item : split(given.text, ','))
    read_value(values.emplace_back(), {given.parameter, given.fabric, item});
  if (values.size() > data_vl_count) throw InputError(fmt::format("{} lists more than 15 VLs", given.parameter.name));
}

void read_value(BySize& curve, const Given& given) {
  const Parameter& own = given.parameter;
  curve = {};
  for (std::string_view item : split(given.text, ',')) {
    const std::size_t colon = item.find(':');
    const double bytes =
        colon == std::string_view::npos ? 0 : real_number("a size", trim(item.substr(0, colon)), 0, 1e15);
    item.remove_prefix(colon + 1);
    if (!curve.points.empty() && bytes <= curve.points.back().first)
      throw InputError(fmt::format("the sizes of {} must rise, as in 0:100ns,4096:300ns", own.name));
    if (!item.ends_with("ns") && trim(item) != "0")
      throw InputError(fmt::format("{} needs times that end in ns, not {}", own.name, excerpt(item)));
    curve.points.emplace_back(bytes,
                              real_number(own.name, trim(item.substr(0, item.rfind("ns"))), own.lowest, own.highest));
  }
  if (curve.points.empty()) throw InputError(fmt::format("{} needs a time such as 100ns", own.name));
}

// Read from the end, since a switch's name may hold blanks.
void read_value(std::vector<Model::Link>& links, Given given) {
  const auto last_word = [&] { return given.text.substr(given.text.find_last_of(" \t") + 1); };
  const auto drop_word = [&] { given.text = trim(given.text.substr(0, given.text.size() - last_word().size())); };
  Model::Link link{};
  link.speed = parse_link_speed(last_word()).value_or(LinkSpeed{});
  if (link.speed.known()) drop_word();
  read_value(link.latency, {given.parameter, given.fabric, last_word()});
  drop_word();
  const SwitchPort place = switch_port_named(given.fabric, given.text);
  if (place.port == 0) throw InputError("link needs SWITCH:PORT LATENCY, and perhaps a speed");
  link.at = place.at;
  link.port = place.port;
  links.push_back(link);
}

std::string value_text(bool value) { return value ? "yes" : "no"; }
std::string value_text(unsigned value) { return std::to_string(value); }
std::string value_text(double value) { return fmt::format("{}", value); }
std::string value_text(Duration value) { return fmt::format("{}{}", value.value, value.in_nanoseconds ? "ns" : ""); }
std::string value_text(LinkSpeed value) { return to_string(value); }
std::string value_text(const std::vector<unsigned>& values) { return fmt::format("{}", fmt::join(values, ",")); }

}  // namespace

std::string value_text(const BySize& curve) {
  std::vector<std::string> points;
  points.reserve(curve.points.size());
  for (const auto& [bytes, time] : curve.points) points.push_back(fmt::format("{}:{}ns", bytes, time));
  return join(points, ",");
}

std::span<const Parameter> parameters() {
  static constexpr auto of_hardware = std::to_array<Parameter>({
      {"flit_bytes", &Model::flit_bytes, 1, 4096, "the size of a flit, and of one credit"},
      {"mtu", &Model::mtu, 1, 65536, "payload bytes in a packet"},
      {"header_bytes", &Model::header_bytes, 0, 4096, "headers and checksums of a packet"},
      {"packet_flits", &Model::packet_flits, 0, 4096, "the packet size; 0 derives it from the three above"},
      {"link_speeds", &Model::link_speeds, 0, 1,
       "take link rates from the fabric, and report ns and Gb/s; else all links are alike"},
      {"default_speed", &Model::default_speed, 0, 0, "for links whose speed is unknown"},
      {"link_latency", &Model::link_latency, 0, longest_time, "of a cable between switches"},
      {"global_latency", &Model::global_latency, 0, longest_time,
       "of a cable between groups of a dragonfly or Dragonfly+"},
      {"injection_latency", &Model::injection_latency, 0, longest_time, "from a host to its switch"},
      {"ejection_latency", &Model::ejection_latency, 0, longest_time, "from a switch to a host"},
      {"link", &Model::links, 0, longest_time, "SWITCH:PORT LATENCY [SPEED], for one cable; may be repeated"},
      {"switch_latency", &Model::switch_latency, 0, longest_time, "through an idle switch"},
      {"credit_delay", &Model::credit_delay, 0, longest_time, "what a credit takes on top of the cable's latency"},
      {"allocation_delay", &Model::allocation_delay, 0, longest_time, "how long a VL idles between two packets"},
      {"speedup", &Model::speedup, 1, 64, "the crossbar's rate over the fastest link's"},
      {"virtual_output_queues", &Model::virtual_output_queues, 0, 1, "else each VL of an input is one FIFO"},
      {"buffer_flits", &Model::buffer_flits, 1, 1 << 20,
       "the input buffer of a port, split evenly over the VLs in use"},
      {"buffer_per_lane", &Model::buffer_per_lane, 0, 1, "give each VL all of buffer_flits"},
      {"output_queue", &Model::output_queue, 0, 65536,
       "packets that may wait behind the crossbar, holding their credits"},
      {"vl_weights", &Model::vl_weights, 1, 1 << 16,
       "flits that each VL may send in its turn; one packet unless listed"},
      {"oldest_first", &Model::oldest_first, 0, 1,
       "outputs serve packets by their age, which InfiniBand's do not carry; else in order of arrival"},
      {"per_flow", &Model::per_flow, 0, 1,
       "in an adaptive group a hash of its two hosts picks a packet's port, not the backlogs"},
      {"two_choices", &Model::two_choices, 0, 1,
       "a packet weighs two random ports of its adaptive group, by their credits alone"},
      {"repair_delay", &Model::repair_delay, 0, 1e12, "from the death of a cable to the first stage of its repair"},
      {"stage_time", &Model::stage_time, 0, 1e12, "from one stage to the next"},
      {"self_traffic", &Model::self_traffic, 0, 1, "hosts also send to themselves"},
      {"spread_injection", &Model::spread_injection, 0, 1, "under a policy, hosts send on a random VL with room"},
  });
  static constexpr auto of_hosts = std::to_array<Parameter>({
      {"overhead", &Model::overhead, 0, 1e15,
       "the CPU time of a send, and of a receive: a time in ns, or BYTES:TIME,... by the message's size"},
      {"host_latency", &Model::host_latency, 0, 1e15,
       "what else the two hosts add to a message's latency, in that form"},
      {"message_gap", &Model::message_gap, 0, 1e9,
       "the time that an adapter needs for each message, on top of its bytes"},
      {"eager_bytes", &Model::eager_bytes, 0, 1e15, "a larger send of a schedule ends only when it has been received"},
      {"queue_pairs", &Model::queue_pairs, 1, 1024,
       "the messages that an adapter sends at once, a packet of each in turn"},
      {"adapter_gbps", &Model::adapter_gbps, 0, 1e6,
       "the most that an adapter moves, with headers; 0 is its link's rate"},
      {"scale_up_gbps", &Model::scale_up_gbps, 0, 1e6,
       "each rank's link to the others of its server, each way; with 0 they use the fabric"},
      {"scale_up_latency", &Model::scale_up_latency, 0, 1e9, "of a message over that link"},
      {"resend_timeout", &Model::resend_timeout, 1, 1e12, "from the loss of a packet until it is sent again"},
  });
  // Stored results are identified by their parameters in this order.
  static const std::vector<Parameter> all = [] {
    std::vector<Parameter> joined(of_hardware.begin(), of_hardware.end());
    for (const auto own : {minimal_parameters(), detour_parameters(), amlr_parameters(), fecn_parameters(),
                           std::span<const Parameter>(of_hosts)})
      joined.insert(joined.end(), own.begin(), own.end());
    return joined;
  }();
  return all;
}

void set_parameter(Model& model, const Fabric& fabric, std::string_view key, std::string_view text) {
  const Parameter& parameter = find_named(parameters(), "parameter", key);
  std::visit([&](auto member) { read_value(model.*member, {parameter, fabric, text}); }, parameter.member);
}

std::vector<std::pair<std::string, std::string>> parameter_values(const Model& model, const Fabric& fabric) {
  std::vector<std::pair<std::string, std::string>> values;
  for (const Parameter& parameter : parameters()) {
    const auto add = [&](auto member) {
      if constexpr (requires { value_text(model.*member); })
        values.emplace_back(parameter.name, value_text(model.*member));
    };
    std::visit(add, parameter.member);
  }
  for (const Model::Link& link : model.links) {
    values.emplace_back("link",
                        fmt::format("0x{:016x}:{} {}{}", fabric.node(link.at).guid, link.port, value_text(link.latency),
                                    link.speed.known() ? " " + to_string(link.speed) : ""));
  }
  return values;
}

}  // namespace weft::sim
