#include "formats/goal.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <map>

#include <weft/text.hpp>

namespace weft {
namespace {

class GoalReader {
 public:
  explicit GoalReader(LineReader& reader) : reader_(reader) { advance(); }

  sim::Job read() {
    expect("num_ranks");
    job_.name = reader_.name();
    job_.ranks = static_cast<std::uint32_t>(number("the number of ranks", 1U << 20U));
    if (job_.ranks == 0) reader_.fail("a schedule needs a rank");
    job_.programs.resize(job_.ranks);
    while (!token_.empty()) {
      expect("rank");
      const std::size_t line = reader_.number();
      const std::uint64_t rank = number("a rank", job_.ranks - 1);
      if (!job_.programs[rank].operations.empty()) reader_.fail_at(line, fmt::format("rank {} is given twice", rank));
      job_.programs[rank] = read_rank();
    }
    return std::move(job_);
  }

 private:
  // The token is empty at the end of the file, and is gone once the next is read.
  void advance() {
    const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
    const auto ends_token = [&](char c) { return is_blank(c) || c == '{' || c == '}' || c == ':' || c == '/'; };
    for (token_ = {}; token_.empty();) {
      while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
      if (rest_.empty() || (!in_comment_ && (rest_.front() == '#' || starts_with('/', '/')))) {
        if (!reader_.next()) return;
        rest_ = reader_.line();
      } else if (in_comment_ || starts_with('/', '*')) {
        const std::size_t end = rest_.find("*/", in_comment_ ? 0 : 2);
        in_comment_ = end == std::string_view::npos;
        rest_.remove_prefix(in_comment_ ? rest_.size() : end + 2);
      } else {
        const auto length = static_cast<std::size_t>(std::ranges::find_if(rest_, ends_token) - rest_.begin());
        token_ = rest_.substr(0, std::max<std::size_t>(1, length));
        rest_.remove_prefix(token_.size());
      }
    }
  }

  bool starts_with(char first, char second) const {
    return rest_.size() > 1 && rest_[0] == first && rest_[1] == second;
  }

  // Inline, the words are constants, and comparing them takes no call.
  [[gnu::always_inline]] bool is(std::string_view word) const {
    return token_.size() == word.size() && std::memcmp(token_.data(), word.data(), word.size()) == 0;
  }
  [[gnu::always_inline]] bool take(std::string_view word) {
    if (!is(word)) return false;
    advance();
    return true;
  }

  [[noreturn]] void fail(std::string_view wanted) const {
    reader_.fail(
        fmt::format("expected {}, found {}", wanted, token_.empty() ? "the end of the file" : excerpt(token_)));
  }

  [[gnu::always_inline]] void expect(std::string_view word) {
    if (!take(word)) fail(excerpt(word));
  }

  std::uint64_t number(std::string_view what, std::uint64_t highest) {
    const std::optional<std::uint64_t> value = parse_integer<std::uint64_t>(token_);
    if (!value || *value > highest) fail(fmt::format("{} up to {}", what, grouped(highest)));
    advance();
    return *value;
  }

  sim::Operation read_operation() {
    using Kind = sim::Operation::Kind;
    sim::Operation operation;
    if (take("calc")) {
      operation.amount = number("a time in ns", 1ULL << 40U);
    } else {
      operation.kind = take("send") ? Kind::send : take("recv") ? Kind::receive : Kind::compute;
      if (operation.kind == Kind::compute) fail("send, recv or calc");
      if (token_.size() > 1 && token_.ends_with('b')) token_.remove_suffix(1);
      operation.amount = number("a size in bytes", 1ULL << 40U);
      take("b");
      operation.kind == Kind::send ? expect("to") : expect("from");
      const auto is_any = [&] { return operation.kind == Kind::receive && take("-1"); };
      operation.peer =
          is_any() ? sim::Operation::any_rank : static_cast<std::uint32_t>(number("a rank", job_.ranks - 1));
      if (take("tag")) operation.tag = is_any() ? sim::Operation::any_tag : number("a tag", INT64_MAX);
    }
    std::uint64_t cpu = 0;
    while (is("cpu") || is("nic")) {
      if (take("cpu")) cpu = number("a cpu", UINT32_MAX);
      if (take("nic")) operation.nic = static_cast<std::uint8_t>(number("a nic", UINT8_MAX));
    }
    operation.cpu = cpus_.try_emplace(cpu, cpus_.size()).first->second;
    return operation;
  }

  // Labels are numbered as they first appear, since a dependency may come before its operations.
  std::uint32_t take_label() {
    if (2 * labels_.size() >= slots_.size()) {
      slots_.assign(std::max<std::size_t>(64, 2 * slots_.size()), none);
      for (std::uint32_t i = 0; i < labels_.size(); ++i) slot_of(labels_[i].name) = i;
    }
    std::uint32_t& slot = slot_of(token_);
    if (slot == none) {
      slot = static_cast<std::uint32_t>(labels_.size());
      labels_.push_back({std::string(token_), reader_.number()});
    }
    advance();
    return slot;
  }

  std::uint32_t& slot_of(std::string_view name) {
    for (std::size_t i = std::hash<std::string_view>()(name);; ++i) {
      std::uint32_t& slot = slots_[i & (slots_.size() - 1)];
      if (slot == none || labels_[slot].name == name) return slot;
    }
  }

  sim::Program read_rank() {
    std::vector<sim::Operation> operations;
    std::vector<sim::Order> orders;
    slots_.assign(std::bit_ceil(2 * labels_.size() + 1), none);
    labels_.clear();
    cpus_.clear();
    expect("{");
    while (!take("}")) {
      if (token_.empty()) fail("'}'");
      if (++size_ > sim::most_operations)
        reader_.fail(
            fmt::format("more than the limit of {} operations and dependencies", grouped(sim::most_operations)));
      if (!is("send") && !is("recv") && !is("calc")) {
        const std::size_t line = reader_.number();
        const std::uint32_t label = take_label();
        if (const bool at_start = is("irequires"); take("requires") || take("irequires")) {
          orders.push_back({take_label(), label, at_start});
          continue;
        }
        expect(":");
        if (std::exchange(labels_[label].operation, static_cast<std::uint32_t>(operations.size())) != none)
          reader_.fail_at(line, "the label " + excerpt(labels_[label].name) + " is used twice in its rank");
      }
      operations.push_back(read_operation());
    }
    if (const auto unknown = std::ranges::find(labels_, none, &Label::operation); unknown != labels_.end())
      reader_.fail_at(unknown->line, "no operation of this rank has the label " + excerpt(unknown->name));
    for (sim::Order& order : orders)
      std::tie(order.earlier, order.later) =
          std::pair(labels_[order.earlier].operation, labels_[order.later].operation);
    return {std::move(operations), orders};
  }

  static constexpr std::uint32_t none = UINT32_MAX;
  struct Label {
    std::string name;
    std::size_t line;
    std::uint32_t operation = none;
  };

  LineReader& reader_;
  std::string_view rest_;  // of the line
  std::string_view token_;
  bool in_comment_ = false;
  std::size_t size_ = 0;
  sim::Job job_;
  // Of the rank that is being read. A standard map of the labels would take most of a short run's time.
  std::vector<Label> labels_;
  std::vector<std::uint32_t> slots_;
  std::map<std::uint64_t, std::uint32_t> cpus_;
};

}  // namespace

sim::Job read_goal(LineReader& reader) { return GoalReader(reader).read(); }

}  // namespace weft
