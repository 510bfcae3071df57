#include "report/json_parts.hpp"

#include <algorithm>

namespace weft {
namespace {

std::string csv_cell(const Json& value) {
  if (!value.is_string()) return value.is_null() ? "" : value.dump();
  std::string text = printable(value.get<std::string>());
  if (text.find_first_not_of(' ') == text.find_first_of("=+-@") && !trim(text).empty()) text.insert(text.begin(), '\'');
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

std::string csv_text(const Json& rows) {
  std::vector<std::string> keys;
  for (const Json& row : rows) {
    for (const auto& item : row.items()) {
      if (item.value().is_primitive() && std::find(keys.begin(), keys.end(), item.key()) == keys.end())
        keys.push_back(item.key());
    }
  }
  std::string text = join(keys, ",") + '\n';
  for (const Json& row : rows) {
    std::vector<std::string> cells;
    cells.reserve(keys.size());
    for (const std::string& key : keys) cells.push_back(csv_cell(row.value(key, Json())));
    text += join(cells, ",") + '\n';
  }
  return text;
}

}  // namespace weft
