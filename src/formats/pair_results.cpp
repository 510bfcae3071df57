// Results of pair tests: a list with or without a heading, or a matrix with names above it and to its left.

#include <fmt/format.h>

#include <set>

#include <weft/jobs.hpp>

#include "fabric/names.hpp"
#include "formats/text/csv.hpp"
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

using Cells = std::vector<std::string>;
using Column = std::optional<std::size_t>;

Cells cells_of(std::string_view line) {
  Cells cells;
  if (const std::size_t at = line.find('\t') != std::string_view::npos  ? line.find('\t')
                             : line.find(';') != std::string_view::npos ? line.find(';')
                                                                        : line.find(',');
      at != std::string_view::npos) {
    CsvRow row;
    row.split(line, line[at], line.size() + 1);
    for (std::size_t column = 0; column < row.size(); ++column) cells.emplace_back(trim(row.text(column)));
  } else {
    for (Scanner words(line); !words.done();) {
      const auto quoted = words.enclosed('"', '"');
      cells.emplace_back(quoted ? *quoted : words.word());
    }
  }
  return cells;
}

Column column_among(const Cells& heading, std::initializer_list<std::string_view> names, bool as_a_part = false) {
  for (std::string_view name : names) {
    for (std::size_t column = 0; column < heading.size(); ++column) {
      const std::string letters = letters_of(heading[column]);
      if (as_a_part ? letters.find(name) != std::string::npos : letters == name) return column;
    }
  }
  return std::nullopt;
}

class ResultReader {
 public:
  ResultReader(const std::string& file, const Fabric& fabric)
      : reader_(LineReader::open(file)), fabric_(fabric), index_(fabric) {}

  std::vector<PairResult> read() {
    while (reader_.next()) {
      const std::string_view line = reader_.line();
      if (line.find_first_not_of(",;\t\" ") == std::string_view::npos || line.starts_with('#') ||
          line.starts_with("sep=") || line.starts_with("```"))
        continue;
      cells_ = cells_of(reader_.cells());
      if (cells_ == heading_ || is_total(cells_.front())) continue;
      if (!has_layout_ && !take_layout()) continue;
      blaming(fmt::format("{}:{}", reader_.name(), reader_.number()),
              [&] { matrix_names_.empty() ? read_listed() : read_matrix_row(); });
    }
    if (results_.empty())
      reader_.fail("found no pair test: expected the columns source, target and gbps, or a matrix of hosts");
    // What was never run, as a whole round or one half of a matrix, is no evidence.
    std::vector<PairResult> kept;
    for (auto& [batch, result] : results_) {
      if (batches_run_.contains(batch)) kept.push_back(std::move(result));
    }
    return kept;
  }

 private:
  bool is_host(const std::string& name) const try {
    return !name.empty() && !index_.servers_named(name).empty();
  } catch (const InputError&) {
    return false;
  }

  // Returns whether this row is a test too. A row that is neither is a title.
  bool take_layout() {
    const Column source = column_among(cells_, {"source", "src", "from", "client", "sender", "host1", "node1", "hosta",
                                                "nodea", "sourcehost", "srchost", "sourcelid"});
    const Column target =
        column_among(cells_, {"target", "destination", "dst", "dest", "to", "server", "receiver", "host2", "node2",
                              "hostb", "nodeb", "targethost", "dsthost", "targetlid"});
    if (source && target) {
      value_ = column_among(
          cells_,
          {"gbps", "bwaverage", "bandwidth", "gbs", "gbit", "mbs", "mbsec", "bw", "throughput", "rate", "result"},
          true);
      if (!value_) reader_.fail("there is no column of bandwidths: name it gbps");
      std::tie(ends_, heading_, has_layout_) = std::tuple(std::array{source, target}, cells_, true);
      lids_ = {column_among(cells_, {"sourcelid"}), column_among(cells_, {"targetlid"})};
      round_ = column_among(cells_, {"round"});
      return false;
    }
    if (cells_.size() < 2 || !is_host(cells_[1])) return false;
    has_layout_ = true;
    if (cells_.size() >= 3 && is_host(cells_[0]) && (parse_real(cells_[2]) || !is_host(cells_[2]))) return true;
    matrix_names_.assign(cells_.begin() + (is_host(cells_[0]) ? 0 : 1), cells_.end());
    heading_ = cells_;
    return false;
  }

  std::string cell(Column column) const { return column && *column < cells_.size() ? cells_[*column] : ""; }

  static std::optional<double> bandwidth_in(std::string text) {
    const std::string word = letters_of(text);
    if (text.find_first_not_of("-?.") == std::string::npos || word == "na" || word == "nan" || word == "none" ||
        word == "null")
      return std::nullopt;
    if (word.starts_with("fail") || word.starts_with("err") || word.starts_with("time")) return 0;
    // With a decimal comma, or with commas between thousands and a point.
    text.find('.') == std::string::npos ? void(std::ranges::replace(text, ',', '.')) : void(std::erase(text, ','));
    const std::optional<double> value = parse_real(text);
    if (!value || !(*value >= 0) || *value > 1e30)
      throw InputError(excerpt(text) + " is no bandwidth: give a number, or failed");
    return value;
  }

  // LIDs may have changed since the plan, and names may repeat. So a LID counts only if its host has the name.
  std::vector<EndpointId> ports_of(const std::string& name, const std::string& lid) const {
    if (is_host(lid)) {
      const EndpointId host = index_.host_named(lid);
      if (name == lid || in_lower_case(trim(fabric_.nodes[fabric_.endpoints[host].node].name)) == in_lower_case(name))
        return {host};
    }
    const Servers servers = index_.servers_named(name);
    if (servers.size() != 1) throw InputError(excerpt(name) + " stands for several servers");
    return servers.front();
  }

  void add(const std::vector<EndpointId>& sources, const std::vector<EndpointId>& targets, const std::string& value,
           const std::string& batch) {
    PairResult result{{}, bandwidth_in(value)};
    for (std::size_t rail = 0; rail < std::min(sources.size(), targets.size()); ++rail)
      result.pairs.emplace_back(sources[rail], targets[rail]);
    if (result.bandwidth) batches_run_.insert(batch);
    results_.emplace_back(batch, std::move(result));
  }

  void read_listed() {
    const std::vector<EndpointId> sources = ports_of(cell(ends_[0]), cell(lids_[0]));
    const std::vector<EndpointId> targets = ports_of(cell(ends_[1]), cell(lids_[1]));
    if (sources != targets) add(sources, targets, cell(value_), cell(round_));
  }

  void read_matrix_row() {
    if (cells_.size() > matrix_names_.size() + 1)
      throw InputError("this row has more cells than the heading has hosts");
    const std::vector<EndpointId> sources = ports_of(cells_.front(), "");
    for (std::size_t column = 0; column < matrix_names_.size(); ++column) {
      if (columns_.size() == column) columns_.push_back(ports_of(matrix_names_[column], ""));
      const bool is_above = std::ranges::count(std::span(columns_).first(column), sources) > 0;
      if (columns_[column] != sources) add(sources, columns_[column], cell(column + 1), is_above ? "above" : "below");
    }
  }

  LineReader reader_;
  const Fabric& fabric_;
  HostIndex index_;
  Cells cells_;
  Cells heading_;
  bool has_layout_ = false;
  std::array<Column, 2> ends_{0, 1};
  std::array<Column, 2> lids_{};
  Column value_ = 2;
  Column round_;
  Cells matrix_names_;
  Servers columns_;
  std::vector<std::pair<std::string, PairResult>> results_;
  std::set<std::string> batches_run_;
};

}  // namespace

std::vector<PairResult> read_pair_results(const std::string& file, const Fabric& fabric) {
  return ResultReader(file, fabric).read();
}

}  // namespace weft
