#pragma once

// What the formats that list a table per switch have in common.

#include <weft/routing.hpp>

#include <weft/files.hpp>
#include "formats/text/line_reader.hpp"

namespace weft {

// At most the 64 bytes that a node description holds. OpenSM cuts longer lines in two and would read the rest as a
// line.
std::string short_name(const Node& node);

// The targets in order of LID.
std::vector<TargetId> targets_in_lid_order(const Fabric& fabric);

// Throws InputError, blaming the reader's line, if there is no such switch.
SwitchId switch_with_guid(const LineReader& reader, const Fabric& fabric, Guid guid);

// One line for each LID, the same at every switch but for a port of three digits.
class EntryLines {
 public:
  // `line_for` returns the text before and after the port.
  EntryLines(const Fabric& fabric, const std::function<std::pair<std::string, std::string>(TargetId)>& line_for);
  // Leaves out the LIDs that have no route.
  void write(Output& out, const ForwardingTables& tables, SwitchId at);

 private:
  struct Line {
    TargetId target;
    std::size_t port_column;
    std::string text;
  };
  std::vector<Line> lines_;
};

}  // namespace weft
