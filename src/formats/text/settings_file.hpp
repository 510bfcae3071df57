#pragma once

#include <string>
#include <vector>

#include <weft/error.hpp>

#include "formats/text/line_reader.hpp"

namespace weft {

// One `key = value`, and where it was given, for messages.
struct Assignment {
  std::string key;
  std::string value;
  std::string place;
};

// Model files and study files. `#` starts a comment at the start of a line or after a blank, outside quotes. In a title
// or a note it needs a blank after it too, so that "Run #2" stays whole.
std::vector<Assignment> read_assignments(LineReader& reader);
Assignment parse_assignment(std::string_view text, const std::string& place);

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
