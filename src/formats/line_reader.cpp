#include "formats/line_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>
#include <utility>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace weft {

LineReader::LineReader(std::string name, std::unique_ptr<std::istream> stream)
    : name_(std::move(name)), stream_(std::move(stream)), buffer_(longest_line + 1) {}

LineReader LineReader::open(const std::filesystem::path& path) {
  if (path == "-") return {"standard input", std::make_unique<std::istream>(std::cin.rdbuf())};
  const std::string name = printable(path.string());
  auto file = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*file) throw InputError(fmt::format("{}: cannot open: {}", name, std::strerror(errno)));
  if (std::filesystem::is_directory(path)) throw InputError(fmt::format("{}: is a folder, not a file", name));
  return {name, std::move(file)};
}

LineReader LineReader::from_text(std::string name, const std::string& text) {
  return {std::move(name), std::make_unique<std::istringstream>(text)};
}

bool LineReader::next() {
  if (std::exchange(put_back_, false)) return true;
  stream_->getline(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
  const auto extracted = static_cast<std::size_t>(stream_->gcount());
  if (stream_->bad()) fail_at(number_ + 1, fmt::format("cannot read: {}", std::strerror(errno)));
  if (extracted == 0) return false;
  ++number_;
  terminated_ = stream_->good();
  line_ = {buffer_.data(), extracted - (terminated_ ? 1 : 0)};
  if (line_.find('\0') != std::string_view::npos) {
    fail("holds NUL bytes, so this is a binary or UTF-16 file; Weft reads plain UTF-8 text");
  }
  // Read as one line, such a file could pass for a smaller fabric.
  if (number_ == 1 && trim(line_).find('\r') != std::string_view::npos &&
      (!terminated_ || stream_->rdbuf()->sgetc() == EOF)) {
    fail("lines end in a carriage return alone; Weft reads LF and CRLF");
  }
  if (stream_->fail()) fail("the line is longer than the limit of 64 KiB");
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (line_.starts_with(byte_order_mark)) line_.remove_prefix(byte_order_mark.size());
  line_ = trim(line_);
  return true;
}

void LineReader::fail_at(std::size_t line, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", name_, std::max<std::size_t>(line, 1), cause));
}

void LineReader::skip() {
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
