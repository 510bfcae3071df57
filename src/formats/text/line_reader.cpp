#include "formats/text/line_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>
#include <utility>

#include <weft/text.hpp>
#include "formats/text/archive.hpp"

namespace weft {
namespace {

constexpr std::size_t longest_ending = 3;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

// Colours, "erase to the end of the line" as grep adds it, and the modes that a shell sets around a paste.
std::size_t terminal_code_length(std::string_view text) {
  if (text.starts_with("\x1b(B")) return 3;
  const std::size_t last = text.starts_with("\x1b[") ? text.find_first_not_of("0123456789;:?", 2) : text.size();
  return last < text.size() && std::string_view("mKhl").find(text[last]) != std::string_view::npos ? last + 1 : 0;
}

void clean_pasted(std::string_view text, std::vector<char>& cleaned) {
  constexpr std::string_view non_breaking_space = "\xc2\xa0";
  cleaned.clear();
  while (!text.empty()) {
    const std::size_t code = terminal_code_length(text);
    const bool space = text.starts_with(non_breaking_space);
    if (code == 0) cleaned.push_back(space ? ' ' : text.front());
    text.remove_prefix(code != 0 ? code : space ? non_breaking_space.size() : 1);
  }
}

}  // namespace

LineReader::LineReader(std::string name, std::unique_ptr<std::istream> stream)
    : name_(std::move(name)), stream_(std::move(stream)), buffer_(2 * longest_line) {}

LineReader LineReader::open(const std::filesystem::path& path) {
  if (path == "-") return {"standard input", std::make_unique<std::istream>(std::cin.rdbuf())};
  const std::string name = printable(path.string());
  if (std::unique_ptr<std::istream> member = open_member(path)) return {name, std::move(member)};
  auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*file) throw InputError(fmt::format("{}: cannot open: {}", name, std::strerror(errno)));
  if (std::filesystem::is_directory(path)) throw InputError(fmt::format("{}: is a folder, not a file", name));
  return {name, std::move(file)};
}

LineReader LineReader::from_text(std::string name, const std::string& text) {
  return {std::move(name), std::make_unique<std::istringstream>(text)};
}

bool LineReader::fill() {
  const std::size_t kept = unread_.size();
  if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
  stream_->read(buffer_.data() + kept, static_cast<std::streamsize>(buffer_.size() - kept));
  if (stream_->bad()) fail_at(number_ + 1, fmt::format("cannot read: {}", std::strerror(errno)));
  unread_ = {buffer_.data(), kept + static_cast<std::size_t>(stream_->gcount())};
  constexpr std::array unusual{'\r', '\0', '\x1b', '\xc2'};
  is_plain_ = std::all_of(unusual.begin(), unusual.end(),
                          [&](char byte) { return unread_.find(byte) == std::string_view::npos; });
  return unread_.size() > kept;
}

std::size_t LineReader::next_length() {
  const auto find_end = [&] {
    if (is_plain_) return std::min(unread_.find('\n'), unread_.size());
    const auto is_end = [](char byte) { return byte == '\n' || byte == '\r'; };
    return static_cast<std::size_t>(std::find_if(unread_.begin(), unread_.end(), is_end) - unread_.begin());
  };
  std::size_t length = find_end();
  while (length + longest_ending > unread_.size() && length <= longest_line && fill()) length = find_end();
  return length;
}

bool LineReader::next() {
  if (std::exchange(put_back_, false)) return true;
  const std::size_t length = next_length();
  if (unread_.empty()) return false;
  ++number_;
  line_ = unread_.substr(0, length);
  unread_.remove_prefix(length);
  terminated_ = !unread_.empty();
  // A terminal's log of a CRLF text doubles the CR.
  const bool has_cr = unread_.starts_with('\r');
  unread_.remove_prefix(has_cr && unread_.starts_with("\r\r\n") ? 3
                        : has_cr && unread_.starts_with("\r\n") ? 2
                        : terminated_                           ? 1
                                                                : 0);
  if (!is_plain_ && line_.find('\0') != std::string_view::npos) {
    fail("holds NUL bytes, so this is a binary or UTF-16 file; Weft reads plain UTF-8 text");
  }
  if (length > longest_line) fail("the line is longer than the limit of 64 KiB");
  if (!is_plain_) {
    clean_pasted(line_, cleaned_);
    line_ = {cleaned_.data(), cleaned_.size()};
  }
  if (line_.starts_with(byte_order_mark.front()) && line_.starts_with(byte_order_mark))
    line_.remove_prefix(byte_order_mark.size());
  cells_ = line_;
  line_ = trim(line_);
  return true;
}

bool LineReader::next_starts_with(std::string_view start) {
  if (put_back_) return false;
  if (unread_.size() < longest_line) fill();
  std::string_view rest = unread_.substr(unread_.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  if (rest.starts_with(start)) unread_ = rest;
  return rest.starts_with(start);
}

std::string_view LineReader::next_bytes() {
  if (unread_.empty()) fill();
  return std::exchange(unread_, {});
}

void LineReader::fail_at(std::size_t line, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", name_, std::max<std::size_t>(line, 1), cause));
}

void LineReader::skip() {
  constexpr std::array notes{"ibwarn: ",        "-I- ",          "-W- ",
                             "*** WARNING ***", "DR path ",      "src/query_smp.c",
                             "src/ibnetdisc.c", "Topology file", "Running version",
                             "File version",    "Timestamp",     "Versions",
                             "Command line"};
  const bool is_rule = line_.size() > 3 && line_.find_first_not_of("-=*") == std::string_view::npos;
  if (is_rule || std::ranges::any_of(notes, [&](const char* start) { return line_.starts_with(start); })) return;
  constexpr std::size_t listed = 8;
  if (++skipped_count_ <= listed) first_skipped_.push_back(std::to_string(number_));
  if (skipped_count_ == listed + 1) first_skipped_.emplace_back("...");
}

void LineReader::warn_of_skipped(std::vector<std::string>& warnings) const {
  if (skipped_count_ == 0) return;
  warnings.push_back(fmt::format("{}: skipped {} that the format does not have: {}", name_,
                                 counted(skipped_count_, "line"), join(first_skipped_)));
}

}  // namespace weft
