#pragma once

// The rows of a list of cables, before they are put together; see docs/formats.md.

#include <weft/fabric.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

struct ListedEnd {
  Node node;  // as far as the row tells
  bool states_kind = false;
  Port port = 0;  // 0 if the row has only a label, or names a whole adapter
  std::string label{};
  Address address{};
};

struct CableRow {
  std::array<ListedEnd, 2> ends;
  LinkSpeed speed{};
  std::size_t line = 0;
};

std::vector<CableRow> read_cable_rows(LineReader& reader);

// Gives each end that names a node of the fabric that node, and its port's number. What no plan lists is taken from the
// fabric: a director's inner cables, and SHARP's units. So are the hosts' cables, or the switches', if it has none.
void fit_plan(const LineReader& reader, const Fabric& fabric, std::vector<CableRow>& rows,
              std::vector<std::string>& warnings);

// "2/17" and "sw2p17" both have 2 and 17.
std::vector<unsigned> numbers_in(std::string_view text);

}  // namespace weft
