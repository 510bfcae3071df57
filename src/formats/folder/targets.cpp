#include <weft/files.hpp>

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include <weft/text.hpp>

namespace weft {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void refuse_target(const fs::path& target, std::string_view cause) {
  throw InputError(printable(fmt::format("cannot write {}: {}", target.string(), cause)));
}

fs::file_status status_of(const fs::path& target, const fs::path& part) {
  if (target.empty()) throw InputError("the name of the output is empty");
  std::error_code error;
  const fs::file_status status = fs::status(part, error);
  if (status.type() == fs::file_type::none) refuse_target(target, error.message());
  if (!fs::exists(status) && fs::is_symlink(part, error)) refuse_target(target, part.string() + " is a broken link");
  return status;
}

// Root may write anywhere, but whoever took the permission away still meant it.
void require_permission(const fs::path& target, const fs::path& part) {
  constexpr fs::perms writing = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  const std::string which = part == target ? "it" : part.string();
  if ((fs::status(part).permissions() & writing) == fs::perms::none) refuse_target(target, which + " is read-only");
  if (access(part.c_str(), W_OK) != 0)
    refuse_target(target, fmt::format("{}: {}", part.string(), std::strerror(errno)));
}

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

}  // namespace

void require_writable_folder(const fs::path& folder) {
  fs::path nearest = folder;
  while (!fs::exists(status_of(folder, nearest)) && nearest != folder_of(nearest)) nearest = folder_of(nearest);
  if (!fs::is_directory(nearest)) refuse_target(folder, nearest.string() + " is not a folder");
  require_permission(folder, nearest);
}

void require_writable_file(const fs::path& file) {
  const fs::file_status status = status_of(file, file);
  if (fs::is_directory(status) || !file.has_filename()) refuse_target(file, "it is a folder");
  if (fs::exists(status)) require_permission(file, file);
  if (fs::exists(status) && !fs::is_regular_file(status)) return;
  const fs::path folder = folder_of(fs::exists(status) ? fs::canonical(file) : file);
  if (!fs::is_directory(status_of(file, folder))) refuse_target(file, "there is no folder " + folder.string());
  require_permission(file, folder);
}

bool is_same_place(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  const auto resolved = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path, ignored) / "", ignored) / "";
  };
  return fs::equivalent(one, other, ignored) || resolved(one) == resolved(other);
}

bool is_own_output(const fs::path& file) {
  std::error_code ignored;
  return fs::equivalent(file, "/dev/stdout", ignored) || fs::equivalent(file, "/dev/stderr", ignored);
}

}  // namespace weft
