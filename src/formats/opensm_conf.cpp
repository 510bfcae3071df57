#include "formats/opensm_conf.hpp"

#include <cstdlib>

#include <weft/text.hpp>
#include "formats/text/scanner.hpp"

namespace weft {

OpensmConf::OpensmConf(LineReader reader) {
  while (reader.next()) {
    Scanner line(reader.line().substr(0, reader.line().find('#')));
    const std::string key(line.word());
    std::string_view value = trim(line.rest());
    if (value.size() > 1 && (value.front() == '"' || value.front() == '\'') && value.back() == value.front())
      value = value.substr(1, value.size() - 2);
    lines_[key].push_back({reader.number(), std::string(value == "(null)" ? "" : value)});
  }
}

std::string OpensmConf::operator[](const std::string& key) const {
  return lines_.contains(key) ? lines_.at(key).back().value : "";
}

unsigned OpensmConf::number(const std::string& key, unsigned unset) const {
  const std::string value = (*this)[key];
  return value.empty() ? unset : static_cast<unsigned>(std::strtoul(value.c_str(), nullptr, 0));
}

}  // namespace weft
