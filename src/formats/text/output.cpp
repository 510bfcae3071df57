#include <weft/files.hpp>

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iterator>
#include <memory>
#include <sstream>

#include <weft/text.hpp>
#include <weft/threads.hpp>

namespace weft {
namespace {

constexpr std::size_t flush_size = 1U << 18U;

}  // namespace

void fail_to_write(const std::filesystem::path& path, int error_number) {
  throw Refusal(fmt::format("cannot write {}: {}", printable(path.string()), std::strerror(error_number)));
}

std::string plain_words(const std::filesystem::filesystem_error& error) {
  const std::filesystem::path& path = error.path2().empty() ? error.path1() : error.path2();
  return printable(fmt::format("{}: {}", path.empty() ? "the working folder" : path.string(), error.code().message()));
}

void Output::write(std::string_view text) {
  buffer_ += text;
  if (buffer_.size() >= flush_size) flush();
}

void Output::write_formatted(fmt::string_view format, fmt::format_args arguments) {
  fmt::vformat_to(std::back_inserter(buffer_), format, arguments);
  if (buffer_.size() >= flush_size) flush();
}

void Output::flush() {
  stop_if_cancelled();
  if (stream_ == nullptr) return;
  if (std::fwrite(buffer_.data(), 1, buffer_.size(), stream_) != buffer_.size() || std::fflush(stream_) != 0) {
    fail_to_write(name_, errno);
  }
  buffer_.clear();
}

void write_stream(std::FILE* stream, const std::string& name, const Writer& writer) {
  Output output;
  output.stream_ = stream;
  output.name_ = name;
  writer(output);
  output.flush();
}

std::string write_string(const Writer& writer) {
  Output output;
  writer(output);
  return std::move(output.buffer_);
}

void write_file(const std::filesystem::path& path, const Writer& writer) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "wbe"), std::fclose);
  if (!file) fail_to_write(path, errno);
  write_stream(file.get(), path.string(), writer);
  // EINVAL: a pipe or a device, which has nothing to sync.
  if (fsync(fileno(file.get())) != 0 && errno != EINVAL) fail_to_write(path, errno);
}

void replace_file(const std::filesystem::path& path, const Writer& writer) {
  namespace fs = std::filesystem;
  if (fs::exists(path) && !fs::is_regular_file(path)) return write_file(path, writer);
  const fs::path target = fs::weakly_canonical(path);
  const fs::path partial = fmt::format("{}.partial-{}", target.string(), getpid());
  try {
    write_file(partial, writer);
    if (fs::exists(target)) fs::permissions(partial, fs::status(target).permissions());
    fs::rename(partial, target);
  } catch (...) {
    fs::remove(partial);
    throw;
  }
}

std::string read_bytes(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(fmt::format("{}: cannot open: {}", printable(path.string()), std::strerror(errno)));
  if (std::filesystem::is_directory(path)) throw InputError(printable(path.string()) + ": is a folder, not a file");
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

}  // namespace weft
