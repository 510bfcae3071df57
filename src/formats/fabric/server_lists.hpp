#pragma once

// Files that name servers: their order, the jobs on them, and OpenSM's lists of GUIDs. `#` starts a comment.

#include <weft/demand.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// Names or Slurm host lists, apart by blanks, commas or lines.
std::vector<std::string> read_server_order(LineReader& reader);

// A line for each job, as `squeue -h -t R -o '%N %k'` prints it: a host list, and perhaps the name of a collective.
// Servers that are not on the fabric are left out with a warning. Only ports that match `pattern` take part.
std::vector<Job> read_jobs(LineReader& reader, const Fabric& fabric, const std::string& pattern,
                           std::vector<std::string>& warnings);

// A GUID at the start of each line.
std::vector<Guid> read_guids(LineReader& reader);

}  // namespace weft
