#pragma once

// OpenSM's configuration file: a key and its value on each line. Of several lines with one key, the last counts.

#include <map>

#include "formats/text/line_reader.hpp"

namespace weft {

class OpensmConf {
 public:
  struct Line {
    std::size_t number;
    std::string value;
  };

  explicit OpensmConf(LineReader reader);

  // Empty if it is not set.
  std::string operator[](const std::string& key) const;
  const std::map<std::string, std::vector<Line>>& lines() const { return lines_; }
  // As C reads it: 0x12, 022 and 18 are the same.
  unsigned number(const std::string& key, unsigned unset) const;

 private:
  std::map<std::string, std::vector<Line>> lines_;
};

}  // namespace weft
