// The file of faults that a site has accepted: the rows of `--csv` that it kept, or rows of its own.

#include "diagnose/health.hpp"

#include <fmt/format.h>

#include "fabric/names.hpp"
#include "formats/text/csv.hpp"

namespace weft {
namespace {

struct Known {
  std::set<FaultKind> kinds;  // empty for all
  std::string name;
  Guid guid;
  std::string port;  // a number, a label, or * for any
  std::string subject;
  std::string counter;
  std::optional<std::uint64_t> value;
  bool is_spent = false;  // a row with no port stands for one fault
};

std::set<FaultKind> kinds_in(const LineReader& reader, std::string_view text) {
  std::vector<std::string> names(fault_kind_count);
  for (std::size_t i = 0; i < fault_kind_count; ++i) names[i] = to_string(static_cast<FaultKind>(i));
  std::set<FaultKind> kinds;
  for (const std::string_view word : split(text, '+')) {
    const auto found = std::ranges::find(names, letters_of(word), letters_of);
    if (found == names.end()) reader.fail(unknown_choice("kind", word, names));
    kinds.insert(static_cast<FaultKind>(found - names.begin()));
  }
  return kinds;
}

std::vector<Known> read_known(LineReader reader) {
  const auto is_empty = [&] {
    return reader.line().find_first_not_of(",;\t\" ") == std::string_view::npos || reader.line().starts_with('#');
  };
  CsvHeader header("");
  std::size_t first_title = 0;
  while (!header.find("name") && !header.find("guid")) {
    if (!reader.next()) {
      if (first_title == 0) return {};
      reader.fail_at(first_title, "expected a heading with the columns kind, name and port, as --csv writes it");
    }
    if (is_empty()) continue;
    header = CsvHeader(reader.cells());
    if (first_title == 0) first_title = reader.number();
  }
  std::vector<Known> rows;
  for (CsvRow row; reader.next();) {
    row.split(reader.cells(), header.separator(), header.size());
    if (is_empty() || is_total(row[0])) continue;
    const auto field = [&](const char* name) { return std::string(trim(row.text(header.find(name)))); };
    const std::optional<Guid> guid = field("guid").empty() ? 0 : parse_number(field("guid"));
    if (!guid) reader.fail(excerpt(field("guid")) + " is no GUID");
    rows.push_back({kinds_in(reader, field(field("kinds").empty() ? "kind" : "kinds")), in_lower_case(field("name")),
                    *guid, std::string(without_fraction(field(field("port").empty() ? "label" : "port"))),
                    field("subject"), field("counter"), parse_number(field("value"))});
    if (rows.back().kinds.empty() && rows.back().name.empty() && *guid == 0)
      reader.fail("this row names no kind and no node");
  }
  return rows;
}

bool names(const Known& known, const Spot& spot) {
  const std::string own = in_lower_case(own_name(Node{.name = spot.name}));
  const bool is_node = known.guid != 0 ? known.guid == spot.guid
                                       : known.name == in_lower_case(printable(trim(spot.name))) || known.name == own;
  return is_node &&
         (known.port == "*" ||
          (known.port.empty() ? spot.port == 0 : known.port == std::to_string(spot.port) || known.port == spot.label));
}

bool accepts(const Known& known, const Fault& fault) {
  constexpr std::uint64_t much_more = 10;
  const bool has_grown =
      known.value && fault.counter == known.counter && fault.value.value_or(0) / much_more > *known.value;
  const bool is_slight = fault.harm <= least_harm(FaultKind::minor);
  return !known.is_spent && !has_grown && (known.kinds.empty() || is_slight || known.kinds.contains(fault.kind)) &&
         (!fault.near.empty() || known.subject.empty() || known.subject == fault.subject) &&
         (names(known, fault.near) || (!fault.far.empty() && names(known, fault.far)));
}

}  // namespace

void accept_known_faults(const std::string& file, Diagnosis& diagnosis) {
  std::vector<Known> rows = read_known(LineReader::open(file));
  for (Fault& fault : std::exchange(diagnosis.faults, {})) {
    const auto known = std::ranges::find_if(rows, [&](const Known& each) { return accepts(each, fault); });
    if (known != rows.end()) known->is_spent = known->port.empty();
    (known == rows.end() ? diagnosis.faults : diagnosis.accepted).push_back(std::move(fault));
  }
}

}  // namespace weft
