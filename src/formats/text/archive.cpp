#include "formats/text/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include <weft/text.hpp>

namespace weft {
namespace {

// Loaded on first use, so that neither OpenSM nor a program built on Weft has to link it.
void* archive_function(const char* name) {
#ifdef WEFT_STATIC
  throw InputError("the static build cannot read an archive: unpack it");
#endif
  static void* const library = dlopen("libarchive.so.13", RTLD_NOW);
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  if (function == nullptr) throw InputError("reading an archive needs libarchive: install it, or unpack the archive");
  return function;
}
#define WEFT_ARCHIVE(name) reinterpret_cast<decltype(&archive_##name)>(archive_function("archive_" #name))

class ArchiveReader {
 public:
  explicit ArchiveReader(std::string path)
      : path_(std::move(path)), handle_(WEFT_ARCHIVE(read_new)(), WEFT_ARCHIVE(read_free)) {
    WEFT_ARCHIVE(read_support_filter_all)(handle_.get());
    WEFT_ARCHIVE(read_support_format_tar)(handle_.get());
    WEFT_ARCHIVE(read_support_format_zip)(handle_.get());
    WEFT_ARCHIVE(read_support_format_raw)(handle_.get());
    if (WEFT_ARCHIVE(read_open_filename)(handle_.get(), path_.c_str(), 1U << 16U) != ARCHIVE_OK) fail();
  }

  // Moves to the next file, and returns its path.
  std::optional<std::string> next() {
    for (archive_entry* entry = nullptr;;) {
      // To pass over a compressed member is to unpack it, so that has to count too.
      while (members_ > 0 && WEFT_ARCHIVE(filter_count)(handle_.get()) > 1 && !read().empty()) continue;
      const int status = WEFT_ARCHIVE(read_next_header)(handle_.get(), &entry);
      if (status == ARCHIVE_EOF) return std::nullopt;
      if (status < ARCHIVE_WARN || status == ARCHIVE_RETRY) fail();
      if (++members_ > most_archive_members)
        throw InputError(
            fmt::format("{}: more than the limit of {} members", printable(path_), grouped(most_archive_members)));
      const char* name = WEFT_ARCHIVE(entry_pathname)(entry);
      if (name != nullptr && WEFT_ARCHIVE(entry_filetype)(entry) == AE_IFREG) return path_ + '/' + name;
    }
  }

  // The next part of the file; empty at its end.
  std::span<char> read() {
    const la_ssize_t count = WEFT_ARCHIVE(read_data)(handle_.get(), buffer_.data(), buffer_.size());
    if (count < 0) fail();
    unpacked_ += static_cast<std::uint64_t>(count);
    const auto packed = static_cast<std::uint64_t>(WEFT_ARCHIVE(filter_bytes)(handle_.get(), -1));
    if (unpacked_ > freely_unpacked_bytes + most_unpacking_ratio * packed) {
      throw InputError(
          fmt::format("{}: it unpacks to more than the limit of {} times its size; if it is a real dump, "
                      "unpack it and give the folder",
                      printable(path_), most_unpacking_ratio));
    }
    return {buffer_.data(), static_cast<std::size_t>(count)};
  }

 private:
  [[noreturn]] void fail() const {
    const char* cause = WEFT_ARCHIVE(error_string)(handle_.get());
    throw InputError(
        printable(fmt::format("{}: the archive is damaged or cut short: {}", path_, cause == nullptr ? "" : cause)));
  }

  std::string path_;
  std::unique_ptr<archive, int (*)(archive*)> handle_;
  std::vector<char> buffer_ = std::vector<char>(1U << 16U);
  std::size_t members_ = 0;
  std::uint64_t unpacked_ = 0;
};

#undef WEFT_ARCHIVE

class MemberStream : private std::streambuf, public std::istream {
 public:
  explicit MemberStream(std::shared_ptr<ArchiveReader> archive) : std::istream(this), archive_(std::move(archive)) {
    // Otherwise the stream would swallow the error that says what is wrong.
    exceptions(badbit);
  }

 private:
  int underflow() override {
    const std::span<char> part = archive_->read();
    setg(part.data(), part.data(), part.data() + part.size());
    return gptr() == egptr() ? EOF : static_cast<unsigned char>(*gptr());
  }

  std::shared_ptr<ArchiveReader> archive_;
};

}  // namespace

bool is_archive(const std::string& path) {
  constexpr std::array endings{".tar", ".tgz", ".tbz2", ".txz", ".gz", ".bz2", ".xz", ".zst", ".zip"};
  std::error_code ignored;
  return std::ranges::any_of(endings, [&](const char* ending) { return path.ends_with(ending); }) &&
         std::filesystem::is_regular_file(path, ignored);
}

void each_member(const std::string& archive,
                 const std::function<void(const std::string&, std::unique_ptr<std::istream>)>& visit) {
  const auto reader = std::make_shared<ArchiveReader>(archive);
  while (const std::optional<std::string> path = reader->next()) visit(*path, std::make_unique<MemberStream>(reader));
}

std::unique_ptr<std::istream> open_member(const std::string& path) {
  for (std::size_t slash = path.find('/', 1); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    if (!is_archive(path.substr(0, slash))) continue;
    const auto reader = std::make_shared<ArchiveReader>(path.substr(0, slash));
    while (const std::optional<std::string> member = reader->next()) {
      if (member == path) return std::make_unique<MemberStream>(reader);
    }
  }
  return nullptr;
}

}  // namespace weft
