// Graphs as rows of plain fields: lists of edges, and adjacency matrices.

#include "formats/fabric/fabric_reader.hpp"

#include <fmt/format.h>

#include <cstring>
#include <set>

#include "formats/fabric/graph_builder.hpp"
#include "formats/text/csv.hpp"

namespace weft {
namespace {

using Fields = std::vector<std::string>;

struct FieldRow {
  std::size_t line;
  Fields fields;
};
using FieldRows = std::vector<FieldRow>;

// Quotes and the brackets of a tuple hold a field together. A comment, or the data that NetworkX writes, ends the row.
Fields fields_between(std::string_view text, std::string_view separators) {
  Fields fields(1);
  bool is_quoted = false;
  int depth = 0;
  for (const char letter : text) {
    const bool is_free = !is_quoted && depth <= 0;
    const bool follows_a_field = fields.back().empty() ? fields.size() > 1 : fields.back().back() == ' ';
    if (is_free && follows_a_field && (letter == '#' || letter == '{')) break;
    is_quoted ^= letter == '"';
    depth += is_quoted ? 0 : letter == '(' ? 1 : letter == ')' ? -1 : 0;
    if (is_free && separators.find(letter) != std::string_view::npos) {
      if (separators != " " || !fields.back().empty()) fields.emplace_back();
    } else if (letter != '"') {
      fields.back() += letter;
    }
  }
  for (std::string& field : fields) field = std::string(without_fraction(trim(field)));
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return fields;
}

bool is_number(const std::string& field) {
  return field.find_first_not_of("0123456789.,eE+-") == std::string::npos && field.find_first_of("0123456789") < 2;
}

bool states_hosts(const Fields& fields) {
  return fields.size() == 2 && (in_lower_case(fields[1]).starts_with("p=") || fields[1].starts_with("hosts="));
}

// `0,0 0,1` names two points of a grid, and `leaf 1,spine 1` two switches.
Fields fields_of(std::string text) {
  for (const char* arrow : {"<->", "->", " -- "}) {
    if (const std::size_t at = text.find(arrow); at != std::string::npos) text.replace(at, std::strlen(arrow), "\t");
  }
  // A spreadsheet's empty row.
  if (text.find_first_not_of(",; \t") == std::string::npos) return {};
  for (const char* separator : {"\t", ";"}) {
    if (Fields fields = fields_between(text, separator); fields.size() > 1) return fields;
  }
  Fields words = fields_between(text, " ");
  Fields cells = fields_between(text, ",");
  if (cells.size() < 2 || states_hosts(words)) return words;
  const bool are_alike = words.size() > 1 && !words[0].ends_with(',') &&
                         std::ranges::count(words[0], ',') == std::ranges::count(words[1], ',');
  return are_alike && std::all_of(words.begin() + 2, words.end(), is_number) ? words : cells;
}

void refuse_other_formats(const LineReader& reader, const NumberedLines& lines) {
  for (const auto& [number, text] : lines) {
    const char* format =
        text.starts_with("|V|=") ? "a topology of Netbench"
        : text.starts_with("P") && text.find(" -> ") != std::string::npos && fields_between(text, " ").size() > 4
            ? "a topology file (.topo) of ibdm"
        : text.ends_with('{') && text.find("graph") != std::string::npos ? "a graph in Graphviz's DOT"
        : text.starts_with("*Vertices") || text.starts_with("*vertices") ? "a network of Pajek"
                                                                         : nullptr;
    if (format != nullptr)
      reader.fail_at(number,
                     fmt::format("this is {}, which Weft does not read; give its links as an edge list", format));
  }
}

// Keeps the two columns that a heading names, and drops it with the titles above it.
void apply_heading(FieldRows& rows) {
  constexpr std::size_t most_titles = 16;
  for (auto row = rows.begin(); row != rows.end() && row - rows.begin() < std::ptrdiff_t{most_titles}; ++row) {
    const auto column = [&](std::string_view name) {
      return static_cast<std::size_t>(std::ranges::find(row->fields, name, letters_of) - row->fields.begin());
    };
    for (const auto& [from, to] : {std::pair("source", "target"),
                                   {"source", "destination"},
                                   {"from", "to"},
                                   {"src", "dst"},
                                   {"node1", "node2"}}) {
      const std::size_t one = column(from), other = column(to);
      if (std::max(one, other) >= row->fields.size()) continue;
      rows.erase(rows.begin(), row + 1);
      std::erase_if(rows, [](const FieldRow& each) { return is_total(each.fields.front()); });
      for (auto& [line, fields] : rows) {
        if (states_hosts(fields)) continue;
        fields.resize(std::max({fields.size(), one + 1, other + 1}));
        fields = {fields[one], fields[other]};
      }
      return;
    }
  }
}

// A square of numbers with none on its diagonal, perhaps with names above it and to its left. An entry counts cables.
bool read_matrix(const LineReader& reader, FieldRows rows, GraphBuilder& builder) {
  Fields names;
  const std::size_t width = rows.back().fields.size();
  const bool has_corner = rows.front().fields.size() == width && rows.size() == width &&
                          (rows.front().fields.front().empty() || !is_number(rows.front().fields.front()));
  if (has_corner || (rows.size() == width + 1 && rows.front().fields.size() == width)) {
    names.assign(rows.front().fields.begin() + (has_corner ? 1 : 0), rows.front().fields.end());
    rows.erase(rows.begin());
  }
  if (rows.size() < 3) return false;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Fields& fields = rows[i].fields;
    if (has_corner) fields.erase(fields.begin());
    if (fields.size() != rows.size() || !std::ranges::all_of(fields, is_number) || parse_real(fields[i]) != 0.0)
      return false;
    if (names.size() == i) names.push_back(std::to_string(i));
  }
  for (const std::string& name : names) builder.number_of(name);
  if (builder.graph.switches.size() != names.size()) reader.fail_at(1, "two columns of this matrix have one name");
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < rows.size(); ++j) {
      const double cables = parse_real(rows[i].fields[j]).value_or(-1);
      if (cables < 0 || cables > highest_port || cables != static_cast<unsigned>(cables))
        reader.fail_at(rows[i].line, "an adjacency matrix counts cables, and has " + excerpt(rows[i].fields[j]));
      for (unsigned cable = 0; cable < cables; ++cable) builder.link(names[i], names[j]);
    }
  }
  return true;
}

// The host-switch graphs of the Graph Golf contest start with the numbers of hosts, switches and ports. The hosts have
// the lowest numbers.
bool read_host_switch_graph(const FieldRows& rows, GraphBuilder& builder) {
  const auto number = [](const std::string& field) { return parse_integer<std::size_t>(field).value_or(SIZE_MAX); };
  const Fields& counts = rows.front().fields;
  if (counts.size() != 3 || number(counts[0]) >= rows.size() || number(counts[1]) > rows.size()) return false;
  const std::size_t hosts = number(counts[0]);
  std::map<std::size_t, std::size_t> switch_of;
  std::vector<std::pair<std::size_t, std::size_t>> links;
  for (const auto& [line, fields] : std::span(rows).subspan(1)) {
    if (fields.size() != 2) return false;
    const auto [low, high] = std::minmax({number(fields[0]), number(fields[1])});
    if (high < hosts || high >= hosts + number(counts[1])) return false;
    if (low >= hosts) links.emplace_back(low, high);
    if (low < hosts && !switch_of.emplace(low, high).second) return false;
  }
  if (switch_of.size() != hosts) return false;
  for (std::size_t at = hosts; at < hosts + number(counts[1]); ++at) builder.set_hosts(std::to_string(at), "0");
  for (const auto& [host, at] : switch_of) ++builder.graph.switches[at - hosts].second;
  for (const auto& [one, other] : links) builder.add_cable(std::to_string(one), std::to_string(other));
  return true;
}

// Many collections put the numbers of nodes and of edges first.
bool starts_with_counts(const LineReader& reader, const FieldRows& rows) {
  const Fields& first = rows.front().fields;
  std::set<std::string_view> names;
  for (const auto& [line, fields] : std::span(rows).subspan(1)) names.insert(fields.begin(), fields.begin() + 2);
  if (first.back() != std::to_string(rows.size() - 1) || first.front() != std::to_string(names.size())) return false;
  if (first.size() == 3) return first[0] == first[1];
  if (names.contains(first[0]) && names.contains(first[1]))
    reader.fail_at(rows.front().line,
                   "this may be a link, or the numbers of switches and links: remove it, or move it further down");
  return true;
}

void read_edges(const LineReader& reader, FieldRows rows, GraphBuilder& builder) {
  std::set<std::size_t> widths;
  for (const auto& [line, fields] : rows) {
    if (fields.size() > 3 && std::ranges::all_of(fields, is_number))
      reader.fail_at(line, "this looks like an adjacency list, which Weft does not read; give a line to each link");
    if (fields.size() < 2 || fields.size() > 3 || fields[0].empty() || fields[1].empty() ||
        (fields.size() == 3 && !is_number(fields[2])))
      reader.fail_at(line, "expected two switch names, as an edge list has; put a name with blanks in quotes");
  }
  if (starts_with_counts(reader, rows)) rows.erase(rows.begin());
  for (const FieldRow& row : rows) {
    const Fields& fields = row.fields;
    if (states_hosts(fields)) {
      blaming(fmt::format("{}:{}", reader.name(), row.line),
              [&] { builder.set_hosts(fields[0], fields[1].substr(fields[1].find('=') + 1)); });
      continue;
    }
    if (is_number(fields[0]) && widths.insert(fields.size()).second && widths.size() > 1)
      reader.fail_at(row.line,
                     "some lines have a third number and some have none. If it is a weight, give every link one; an "
                     "adjacency list needs a line for each link");
    builder.link(fields[0], fields[1]);
  }
}

}  // namespace

std::optional<Cabling> read_edge_list(const LineReader& reader, const NumberedLines& lines, std::uint32_t hosts) {
  refuse_other_formats(reader, lines);
  FieldRows rows;
  for (const auto& [number, text] : lines) {
    // Comments of graph collections, and what spreadsheets add.
    if (text.starts_with('%') || text.starts_with("sep=")) continue;
    if (Fields fields = fields_of(text); !fields.empty()) rows.push_back({number, std::move(fields)});
  }
  // One line of two words is more likely an error message than a fabric.
  if (rows.size() < 2) return std::nullopt;
  GraphBuilder builder(hosts);
  if (read_matrix(reader, rows, builder) || read_host_switch_graph(rows, builder)) return builder.finish(reader);
  apply_heading(rows);
  if (rows.empty()) return std::nullopt;
  const Fields& first = rows.front().fields;
  if (first.size() < 2 || !std::all_of(first.begin() + 2, first.end(), is_number)) return std::nullopt;
  read_edges(reader, std::move(rows), builder);
  return builder.finish(reader);
}

}  // namespace weft
