#pragma once

// The traffic that a routing is balanced for, or judged under. It never decides which pairs are connected: all are.

#include <optional>
#include <string>
#include <vector>

#include <weft/fabric.hpp>

namespace weft {

struct Flow {
  EndpointId source{};
  EndpointId destination{};
  double weight = 1;
};

// Each server's ports, rail by rail. All have as many, and they are in the order in which a scheduler hands them out.
using Servers = std::vector<std::vector<EndpointId>>;

// What a site states about its servers. Whatever is left empty is read from the adapters' descriptions.
struct ServerRules {
  std::string pattern{};             // a regular expression that the descriptions of compute ports contain
  std::vector<std::string> order{};  // the compute servers by name, first to last
  // As in OpenSM's cn_guid_file, io_guid_file and guid_routing_order_file: the GUIDs of ports or of their nodes.
  std::vector<Guid> compute_guids{};
  std::vector<Guid> storage_guids{};
  std::vector<Guid> order_guids{};
};

struct Roles {
  Servers compute;
  bool named = true;  // else the names tell nothing, and each port is a server, in the order of the cabling
  std::vector<EndpointId> storage;
  std::vector<EndpointId> management;
  std::vector<EndpointId> other;  // such as the ports of a server that lacks a rail
};

// Throws InputError if the pattern is not a regular expression, or the rules select no host.
Roles roles_of(const Fabric& fabric, const ServerRules& rules = {});

// A collective runs on all rails at once, in phases. In a ring each server sends to the next, in a shift to the one at
// each distance in turn, and in a butterfly to the one whose place differs in each bit in turn. In an all-to-all it
// sends to all others at once, and in NCCL's double tree to its parents and children in two binary trees.
enum class Collective : std::uint8_t { ring, shift, butterfly, all_to_all, double_tree };
std::vector<std::string> collective_names();
// In any case. It also knows the names of the simulator's collectives, and `rail-rings`.
std::optional<Collective> collective_named(std::string_view word);

struct Job {
  Servers servers;  // in the order of their ranks
  // Without one it is served for both a ring and an all-to-all.
  std::optional<Collective> collective = Collective::ring;
  std::string name{};
};

// Only the ratios of the weights matter to an engine.
struct Demand {
  double all_pairs = 1;       // the weight of every ordered pair of hosts
  std::vector<Flow> flows{};  // on top of that, and all at the same time
  // If nothing is known to run, routes are arranged for any collective on any run of these.
  Servers servers{};
  std::vector<Job> jobs{};  // running beside the flows

  bool is_known() const { return !flows.empty() || !jobs.empty(); }
};

// Throws InputError unless each flow joins two hosts, each weight is from 0 to 1e30, and servers have hosts on
// equally many rails.
void require_valid(const Fabric& fabric, const Demand& demand);

}  // namespace weft
