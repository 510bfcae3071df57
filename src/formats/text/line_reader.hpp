#pragma once

#include <cstddef>
#include <filesystem>
#include <istream>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <weft/text.hpp>

namespace weft {

inline constexpr std::size_t longest_line = 64 * 1024;

// Hands out the trimmed lines of a text, in constant memory. Lines end in LF, CRLF or CR. What a terminal adds to a
// pasted text is taken out: colour codes go, and non-breaking spaces become plain ones. Every error is an InputError
// that names file and line.
class LineReader {
 public:
  LineReader(std::string name, std::unique_ptr<std::istream> stream);
  // "-" is standard input. A path may lead into an archive.
  static LineReader open(const std::filesystem::path& path);
  static LineReader from_text(std::string name, const std::string& text);

  // False at the end of the text.
  bool next();
  // Makes `next` stay on this line once, so that whoever has looked at it can hand it on.
  void put_back() { put_back_ = true; }
  std::string_view line() const { return line_; }
  // The line untrimmed, since a tab at its start ends an empty cell.
  std::string_view cells() const { return cells_; }
  // Some of the text after this line, as far as it has been fetched.
  std::string_view ahead() const { return unread_; }
  // Whether the next line starts so, after any blanks. It may be of any length, and is then left to `next_bytes`.
  bool next_starts_with(std::string_view start);
  // The rest of the text as it is, piece by piece. Empty at its end.
  std::string_view next_bytes();
  std::size_t number() const { return number_; }
  // False if the text stops in this line, as a file cut short does.
  bool line_is_terminated() const { return terminated_; }
  const std::string& name() const { return name_; }

  [[noreturn]] void fail(std::string_view cause) const { fail_at(number_, cause); }
  [[noreturn]] void fail_at(std::size_t line, std::string_view cause) const;

  // Notes the current line as not understood; `warn_of_skipped` then reports all of them at once. The
  // tools' own notes and progress lines are not counted.
  void skip();
  void warn_of_skipped(std::vector<std::string>& warnings) const;

 private:
  // Reads on, keeping what is unread. False at the end of the text.
  bool fill();
  // The length of the next line, once the buffer holds it and all of its ending.
  std::size_t next_length();

  std::string name_;
  std::unique_ptr<std::istream> stream_;
  std::vector<char> buffer_;
  std::string_view unread_;
  bool is_plain_ = true;  // the buffer has no CR, NUL or pasted code, so its lines need no search for them
  std::vector<char> cleaned_;
  std::string_view line_;
  std::string_view cells_;
  std::size_t number_ = 0;
  bool terminated_ = true;
  bool put_back_ = false;
  std::size_t skipped_count_ = 0;
  std::vector<std::string> first_skipped_;
};

// Model files and study files. `#` starts a comment at the start of a line or after a blank, outside quotes. In a title
// or a note it needs a blank after it too, so that "Run #2" stays whole.
std::vector<Assignment> read_assignments(LineReader& reader);

// Puts the place in front of any InputError.
template <class Work>
auto blaming(const std::string& place, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(place + ": " + error.what());
  }
}

}  // namespace weft
