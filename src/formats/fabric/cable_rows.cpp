#include "formats/fabric/cable_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/fabric/cable_columns.hpp"
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

// As drivers name them: mlx5_0, HCA-1, ibp12s0.
bool is_adapter_name(std::string_view text) {
  const std::string word = in_lower_case(text);
  constexpr std::array starts{"mlx", "hca", "ibp", "ibs", "qib", "mthca"};
  return word.find_first_of("/ ") == std::string::npos &&
         std::ranges::any_of(starts, [&](const char* start) { return word.starts_with(start); });
}

// 4xHDR, HDR, HDR100, 200G, or UFM's 200000.
std::optional<LinkSpeed> planned_speed(std::string_view text) {
  const std::string word = letters_of(without_fraction(text));
  if (word.empty()) return LinkSpeed{};
  for (const std::uint8_t width : std::array<std::uint8_t, 5>{4, 2, 1, 8, 12}) {
    for (auto each = Signalling::sdr; each <= Signalling::xdr; each = Signalling(static_cast<unsigned>(each) + 1)) {
      const LinkSpeed speed{width, each};
      const std::string whole = letters_of(to_string(speed));
      const std::string generation = whole.substr(whole.find('x') + 1);
      // The older generations are known by their rate on the wire.
      constexpr std::array nominal{0.0, 2.5, 5.0, 10.0, 10.0, 14.0, 25.0, 50.0, 100.0, 200.0};
      const std::string rate = fmt::format("{}", width * nominal.at(static_cast<std::size_t>(each)));
      for (const std::string& name :
           {whole, generation, generation + rate, rate, rate + "g", rate + "gbs", rate + "gbps", rate + "000"}) {
        if (word == name) return speed;
      }
    }
  }
  return std::nullopt;
}

class CableRowReader {
 public:
  CableRowReader(LineReader& reader, CableColumns columns) : reader_(reader), columns_(std::move(columns)) {}

  std::vector<CableRow> read() {
    constexpr std::size_t most_cables = 1'000'000;
    std::vector<CableRow> rows;
    const std::string heading(reader_.line());
    while (reader_.next()) {
      if (reader_.line().starts_with("# ") || reader_.line() == heading) continue;
      row_.split(reader_.cells(), columns_.header.separator(), columns_.header.size());
      if (is_no_cable()) continue;
      if (rows.size() == most_cables)
        reader_.fail(fmt::format("more than the limit of {} cables", grouped(most_cables)));
      const std::optional<LinkSpeed> speed = planned_speed(row_[columns_.speed]);
      if (!speed) reader_.fail("the speed must be like 4xHDR, HDR or 200G, not " + excerpt(row_[columns_.speed]));
      rows.push_back({{read_end(columns_.ends[0]), read_end(columns_.ends[1])}, *speed, reader_.number()});
    }
    return rows;
  }

 private:
  // An empty row, one with only a note beside the table, or a row of totals.
  bool is_no_cable() const {
    const auto& [near, far] = columns_.ends;
    std::size_t first = 0;
    while (first < row_.size() && row_[first].empty()) ++first;
    return row_[far.name].empty() &&
           (is_total(row_[first]) || (row_[near.name].empty() && row_[near.port].empty() && row_[far.port].empty()));
  }

  // 0 for an empty field.
  std::uint64_t number(CableColumns::Column column, std::uint64_t highest) const {
    const std::optional<std::uint64_t> value = row_[column].empty() ? 0 : parse_number(trim(row_[column]));
    if (!value || *value > highest) {
      reader_.fail(fmt::format("in the column {}, {} is not a number within the limit",
                               excerpt(columns_.header.name(column.value_or(0))), excerpt(row_[column])));
    }
    return *value;
  }

  // Without the apostrophe that keeps a spreadsheet from running it.
  std::string text(CableColumns::Column column) const {
    const std::string field = row_.text(column);
    const bool is_guarded = field.starts_with('\'') && trim(field.substr(1)).find_first_of("=+-@") == 0;
    return field.substr(is_guarded ? 1 : 0);
  }

  ListedEnd read_end(const CableColumns::End& columns) const {
    ListedEnd end{.node = {NodeKind::adapter, number(columns.guid, UINT64_MAX), text(columns.name),
                           static_cast<Port>(number(columns.ports, highest_port))},
                  .label = text(columns.label),
                  .address = {number(columns.port_guid, UINT64_MAX), static_cast<Lid>(number(columns.lid, highest_lid)),
                              static_cast<std::uint8_t>(number(columns.lmc, highest_lmc))}};
    if ((end.node.name.empty() && end.node.guid == 0) || row_[columns.port].empty())
      reader_.fail("expected a name and a port for each end of the cable");
    read_port(std::string(trim(text(columns.port))), end);
    const std::string_view name = trim(end.node.name);
    end.states_kind |= name.find(' ') != std::string_view::npos && is_adapter_name(name.substr(name.rfind(' ') + 1));
    if (!row_[columns.type].empty()) read_kind(row_[columns.type], end);
    for (const std::size_t column : columns.places) {
      const std::string place = printable(text(column));
      const bool is_height = is_height_heading(columns_.header.name(column)) ||
                             (place.starts_with('U') && parse_integer<unsigned>(std::string_view(place).substr(1)));
      std::string& own = is_height ? end.node.height : end.node.rack;
      if (own.find(place) == std::string::npos) own += (own.empty() ? "" : " ") + std::string(without_fraction(place));
    }
    return end;
  }

  void read_kind(std::string_view type, ListedEnd& end) const {
    const std::vector<std::string> words{"switch",  "leaf", "spine", "core", "router",
                                         "adapter", "hca",  "ca",    "host", "server"};
    const auto found = std::ranges::find(words, letters_of(type)) - words.begin();
    if (found == std::ssize(words)) reader_.fail(unknown_choice("type", type, words));
    end.node.kind = found < 4 ? NodeKind::switch_node : found == 4 ? NodeKind::router : NodeKind::adapter;
    end.states_kind = true;
  }

  void set_port(std::uint64_t port, ListedEnd& end) const {
    if (port == 0 || port > highest_port)
      reader_.fail(fmt::format("ports count from 1 to the limit of {}, and this is {}", highest_port, port));
    end.port = static_cast<Port>(port);
  }

  void read_port(const std::string& field, ListedEnd& end) const {
    const std::string lower = in_lower_case(field);
    const std::string device = in_lower_case(trim(end.node.name)) + ' ';
    Scanner rest(std::string_view(lower).substr(lower.starts_with(device) ? device.size() : 0));
    if (Scanner word = rest; (word.take("ib") && word.take("port")) || word.take("port")) rest = word;
    Scanner bare = rest;
    if (!bare.take("#")) bare.take("p");
    if (const std::optional<std::uint64_t> port = parse_number(bare.rest())) return set_port(*port, end);
    // `Blade 16_Port 2/20` is port 20 of the chip L16/U2.
    if (const std::vector<unsigned> numbers = numbers_in(field); lower.starts_with("blade") && numbers.size() == 3) {
      end.node.name = fmt::format("{}/L{:02}/U{}", trim(end.node.name), numbers[0], numbers[1]);
      std::tie(end.node.kind, end.states_kind) = std::pair(NodeKind::switch_node, true);
      return set_port(numbers[2], end);
    }
    if (lower.starts_with(device) || is_adapter_name(field)) {
      end.node.name = lower.starts_with(device) ? field : fmt::format("{} {}", trim(end.node.name), field);
      end.states_kind = true;
      return;
    }
    if (numbers_in(field).empty() || lower.starts_with("blade") || parse_real(rest.rest()))
      reader_.fail(fmt::format("{} is no port; expected one like 8, Port 8, 1/4/2, Blade 16_Port 2/20 or mlx5_0",
                               excerpt(field)));
    end.label = field.substr(field.size() - rest.rest().size());
  }

  LineReader& reader_;
  CableColumns columns_;
  CsvRow row_;
};

}  // namespace

std::vector<unsigned> numbers_in(std::string_view text) {
  std::vector<unsigned> numbers;
  constexpr std::string_view digits = "0123456789";
  for (std::size_t at = text.find_first_of(digits); at < text.size();
       at = text.find_first_of(digits, text.find_first_not_of(digits, at)))
    numbers.push_back(Scanner(text.substr(at)).integer<unsigned>().value_or(UINT32_MAX));
  return numbers;
}

std::vector<CableRow> read_cable_rows(LineReader& reader) {
  std::optional<CableColumns> columns = cable_columns(reader.next() ? reader.cells() : "");
  if (!columns) reader.fail("expected a heading with a node and a port for each end of a cable");
  return CableRowReader(reader, std::move(*columns)).read();
}

}  // namespace weft
