#pragma once

// What a site states about its fabric. `#` starts a comment.

#include <weft/demand.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// One line of OpenSM's hop_weights_file: leaving this switch by this port counts as that many hops.
struct HopWeight {
  Guid guid;
  Port port;
  std::uint8_t weight;
};

std::vector<HopWeight> read_hop_weights(LineReader& reader);

// Lines for absent switches and cables are ignored, since they fail.
void set_hop_weights(Fabric& fabric, const std::vector<HopWeight>& weights);

// A source, a destination and perhaps a weight on each line, apart by blanks or commas. Each end is a LID, a GUID, a
// server with one port or a quoted description. With `warnings`, a line that names no host is left out.
std::vector<Flow> read_flows(LineReader& reader, const Fabric& fabric, std::vector<std::string>* warnings = nullptr);

// The same, with no weights and at least one line.
std::vector<std::pair<EndpointId, EndpointId>> read_host_pairs(LineReader& reader, const Fabric& fabric);

// The node name map of the InfiniBand tools: a GUID and a name on each line.
std::unordered_map<Guid, std::string> read_name_map(LineReader& reader);

// Names or Slurm host lists, apart by blanks, commas or lines.
std::vector<std::string> read_server_order(LineReader& reader);

// A line for each job, as `squeue -h -t R -o '%N %k'` prints it: a host list, and perhaps the name of a collective.
// Servers that are not on the fabric are left out with a warning. Only ports that match `pattern` take part.
std::vector<Job> read_jobs(LineReader& reader, const Fabric& fabric, const std::string& pattern,
                           std::vector<std::string>& warnings);

// A GUID at the start of each line.
std::vector<Guid> read_guids(LineReader& reader);

struct StatedPlaces {
  bool are_groups = false;
  std::size_t width = 0;  // numbers for each switch
  IdVector<SwitchId, std::vector<std::uint32_t>> places;
};

// Lines for switches that the fabric lacks are ignored, since switches fail. Throws InputError if one has no line.
StatedPlaces read_shape_file(LineReader& reader, const Fabric& fabric);

}  // namespace weft
