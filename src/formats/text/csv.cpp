#include "formats/text/csv.hpp"

#include <algorithm>

#include <weft/text.hpp>

namespace weft {
namespace {

// ibdiagnet does not double the quotes in a description, so only one that ends the field closes it.
const char* closing_quote(const char* at, const char* end, char separator) {
  while ((at = std::find(at, end, '"')) != end) {
    const char* after = std::find_if(at + 1, end, [](char letter) { return letter != ' '; });
    if (after == end || *after == separator) return at;
    const bool is_doubled = at[1] == '"' && at + 2 != end;
    at += is_doubled ? 2 : 1;
  }
  return end;
}

}  // namespace

void CsvRow::split(std::string_view line, char separator, std::size_t most) {
  fields_.clear();
  const char* const end = line.data() + line.size();
  for (const char* at = line.data(); fields_.size() < most; ++at) {
    while (at != end && *at == ' ') ++at;
    const char* const quote = at != end && *at == '"' ? closing_quote(at + 1, end, separator) : end;
    const char* const start = quote == end ? at : at + 1;
    if (quote != end) at = quote;
    while (at != end && *at != separator) ++at;
    const char* stop = quote == end ? at : quote;
    while (quote == end && stop != start && stop[-1] == ' ') --stop;
    fields_.emplace_back(start, stop);
    if (at == end) break;
  }
}

std::string CsvRow::text(std::optional<std::size_t> column) const {
  std::string result;
  for (std::string_view rest = (*this)[column]; !rest.empty(); rest.remove_prefix(rest.starts_with("\"\"") ? 2 : 1))
    result += rest.front();
  return result;
}

CsvHeader::CsvHeader(std::string_view line) {
  const std::size_t first = line.find_first_of(",;\t");
  separator_ = first == std::string_view::npos ? ',' : line[first];
  CsvRow row;
  row.split(line, separator_, line.size() + 1);
  for (std::size_t column = 0; column < row.size(); ++column) names_.push_back(letters_of(row[column]));
}

std::optional<std::size_t> CsvHeader::find(std::string_view name) const {
  const auto found = std::ranges::find(names_, letters_of(name));
  return found == names_.end() ? std::nullopt : std::optional<std::size_t>(found - names_.begin());
}

bool is_total(std::string_view field) {
  const std::string word = letters_of(field);
  return word == "total" || word == "totals" || word == "grandtotal" || word == "sum";
}

}  // namespace weft
