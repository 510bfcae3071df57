#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace weft {

// Buffered text on its way to a stream or a string.
class Output {
 public:
  template <class... Arguments>
  void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    write_formatted(format, fmt::make_format_args(arguments...));
  }
  void write(std::string_view text);

 private:
  friend void write_stream(std::FILE* stream, const std::string& name, const std::function<void(Output&)>& writer);
  friend std::string write_string(const std::function<void(Output&)>& writer);

  void write_formatted(fmt::string_view format, fmt::format_args arguments);
  void flush();

  std::string buffer_;
  std::FILE* stream_ = nullptr;
  std::string name_;
};

using Writer = std::function<void(Output&)>;

// These throw Refusal if a write fails.
void write_stream(std::FILE* stream, const std::string& name, const Writer& writer);
std::string write_string(const Writer& writer);
// The file is on disk when this returns.
void write_file(const std::filesystem::path& path, const Writer& writer);
// As `write_file`, but the file appears whole or not at all, and an earlier one stays until then.
void replace_file(const std::filesystem::path& path, const Writer& writer);

[[noreturn]] void fail_to_write(const std::filesystem::path& path, int error_number);

// "routing/fabric.net: Permission denied".
std::string plain_words(const std::filesystem::filesystem_error& error);

// The whole file. Throws InputError if it cannot be read.
std::string read_bytes(const std::filesystem::path& path);

}  // namespace weft
