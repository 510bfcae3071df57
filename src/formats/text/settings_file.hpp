#pragma once

#include <string>
#include <vector>

#include <weft/text.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// Model files and study files. `#` starts a comment at the start of a line or after a blank, outside quotes. In a title
// or a note it needs a blank after it too, so that "Run #2" stays whole.
std::vector<Assignment> read_assignments(LineReader& reader);

// Puts the place in front of any InputError.
template <class Work>
auto blaming(const std::string& place, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(place + ": " + error.what());
  }
}

}  // namespace weft
