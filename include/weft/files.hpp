#pragma once

// Writing files whole or not at all, and asking beforehand whether that will work.

#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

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

// These throw InputError unless the output can be written.

// Missing folders above it will be made.
void require_writable_folder(const std::filesystem::path& folder);
void require_writable_file(const std::filesystem::path& file);

// Neither needs to exist yet.
bool is_same_place(const std::filesystem::path& one, const std::filesystem::path& other);

// Whether this process's standard output or error goes to that file. The shell makes it before the command starts.
bool is_own_output(const std::filesystem::path& file);

// Throws InputError, naming `option`, if the file cannot be written, or would replace one of the inputs, a dump, or a
// file of a routing or sweep. The output folder, which may be empty, need not exist yet.
void require_harmless_output(const std::string& option, const std::filesystem::path& file,
                             const std::vector<std::string>& inputs, const std::string& output_folder);

}  // namespace weft
