#include "formats/goal.hpp"

#include <fmt/format.h>

#include <unordered_map>

#include <weft/text.hpp>
#include "formats/text/scanner.hpp"

namespace weft {
namespace {

class GoalReader {
 public:
  explicit GoalReader(LineReader& reader) : reader_(reader) { advance(); }

  sim::Job read() {
    expect("num_ranks");
    job_.name = reader_.name();
    job_.ranks.resize(number("the number of ranks", 1U << 20U));
    if (job_.ranks.empty()) reader_.fail("a schedule needs a rank");
    while (!token_.empty()) {
      expect("rank");
      read_rank(job_.ranks[number("a rank", job_.ranks.size() - 1)]);
    }
    return std::move(job_);
  }

 private:
  // The token is empty at the end of the file.
  void advance() {
    for (token_.clear(); token_.empty();) {
      if (line_.done() || (!in_comment_ && (line_.take("//") || line_.take("#")))) {
        if (!reader_.next()) return;
        line_ = Scanner(reader_.line());
      } else if (in_comment_ || line_.take("/*")) {
        in_comment_ = !line_.skip_past("*/");
        if (in_comment_) line_ = Scanner("");
      } else {
        token_ = line_.rest().substr(0, std::max<std::size_t>(1, line_.rest().find_first_of(" \t{}:/")));
        line_.take(token_);
      }
    }
  }

  bool take(std::string_view word) {
    if (token_ != word) return false;
    advance();
    return true;
  }

  [[noreturn]] void fail(std::string_view wanted) const {
    reader_.fail(
        fmt::format("expected {}, found {}", wanted, token_.empty() ? "the end of the file" : excerpt(token_)));
  }

  void expect(std::string_view word) {
    if (!take(word)) fail(excerpt(word));
  }

  std::uint64_t number(std::string_view what, std::uint64_t highest) {
    const std::optional<std::uint64_t> value = parse_integer<std::uint64_t>(token_);
    if (!value || *value > highest) fail(fmt::format("{} up to {}", what, grouped(highest)));
    advance();
    return *value;
  }

  std::uint32_t number_or_any(std::string_view what, std::uint64_t highest, bool may_be_any) {
    return may_be_any && take("-1") ? sim::Operation::any : static_cast<std::uint32_t>(number(what, highest));
  }

  sim::Operation read_operation() {
    using Kind = sim::Operation::Kind;
    sim::Operation operation;
    if (take("calc")) {
      operation.amount = number("a time in ns", 1ULL << 40U);
    } else {
      operation.kind = take("send") ? Kind::send : take("recv") ? Kind::receive : Kind::compute;
      if (operation.kind == Kind::compute) fail("send, recv or calc");
      if (token_.size() > 1 && token_.ends_with('b')) token_.pop_back();
      operation.amount = number("a size in bytes", 1ULL << 40U);
      take("b");
      expect(operation.kind == Kind::send ? "to" : "from");
      operation.peer = number_or_any("a rank", job_.ranks.size() - 1, operation.kind == Kind::receive);
      if (take("tag")) operation.tag = number_or_any("a tag", UINT32_MAX, operation.kind == Kind::receive);
    }
    while (token_ == "cpu" || token_ == "nic") {
      const bool is_cpu = token_ == "cpu";
      advance();
      const auto which = static_cast<std::uint8_t>(number("a number", UINT8_MAX));
      if (is_cpu) operation.cpu = which;
    }
    return operation;
  }

  void read_rank(sim::Rank& rank) {
    struct Named {
      std::string later, earlier;
      bool needs_only_start;
      std::size_t line;
    };
    std::unordered_map<std::string, std::uint32_t> labels;
    std::vector<Named> orders;
    expect("{");
    while (!take("}")) {
      if (token_.empty()) fail("'}'");
      if (++size_ > sim::most_operations)
        reader_.fail(
            fmt::format("more than the limit of {} operations and dependencies", grouped(sim::most_operations)));
      if (token_ != "send" && token_ != "recv" && token_ != "calc") {
        const std::string label = token_;
        const std::size_t line = reader_.number();
        advance();
        if (const bool at_start = token_ == "irequires"; take("requires") || take("irequires")) {
          orders.push_back({label, token_, at_start, line});
          advance();
          continue;
        }
        expect(":");
        if (!labels.emplace(label, rank.operations.size()).second)
          reader_.fail_at(line, "the label " + excerpt(label) + " is used twice in its rank");
      }
      rank.operations.push_back(read_operation());
    }
    for (const Named& order : orders) {
      for (const std::string& label : {order.later, order.earlier}) {
        if (!labels.contains(label))
          reader_.fail_at(order.line, "no operation of this rank has the label " + excerpt(label));
      }
      rank.orders.push_back({labels[order.earlier], labels[order.later], order.needs_only_start});
    }
  }

  LineReader& reader_;
  Scanner line_{""};
  std::string token_;
  bool in_comment_ = false;
  std::size_t size_ = 0;
  sim::Job job_;
};

}  // namespace

sim::Job read_goal(LineReader& reader) { return GoalReader(reader).read(); }

}  // namespace weft
