#include "formats/folder/staged_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <memory>

#include <weft/files.hpp>
#include <weft/text.hpp>

namespace weft {
namespace fs = std::filesystem;
namespace {

constexpr const char* pending_name = ".weft-new";

// With the host's name, because a shared file system shows stages of processes that only their own host can see.
std::string stage_prefix(const fs::path& destination) {
  utsname host{};
  uname(&host);
  return fmt::format(".{}.partial-{}-", destination.filename().string(), host.nodename);
}

void remove_abandoned_stages(const fs::path& parent, const std::string& prefix) {
  for (const fs::directory_entry& entry : fs::directory_iterator(parent)) {
    const std::string name = entry.path().filename().string();
    const auto process = name.starts_with(prefix) ? parse_integer<pid_t>(name.substr(prefix.size())) : std::nullopt;
    if (process && (*process == getpid() || (kill(*process, 0) != 0 && errno == ESRCH))) fs::remove_all(entry.path());
  }
}

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open_to_read(const fs::path& path) { return {std::fopen(path.c_str(), "re"), std::fclose}; }

// The device and the inode; zeros if there is no such file.
std::pair<dev_t, ino_t> identity_of(const File& file) {
  struct stat status {};
  if (file) fstat(fileno(file.get()), &status);
  return {status.st_dev, status.st_ino};
}

File open_manifest(const fs::path& folder) {
  File pending = open_to_read(folder / pending_name / manifest_name);
  return pending ? std::move(pending) : open_to_read(folder / manifest_name);
}

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  return names;
}

void move_into_place(const fs::path& folder) {
  if (!fs::exists(folder / pending_name)) return;
  std::vector<std::string> names = names_in(folder / pending_name);
  std::partition(names.begin(), names.end(), [](const std::string& name) { return name != manifest_name; });
  for (const std::string& name : names) fs::rename(folder / pending_name / name, folder / name);
  fs::remove(folder / pending_name);
}

// A rename cannot cross file systems, and the folder above may be another's.
bool can_stage_beside(const fs::path& destination) {
  struct statx own {};
  if (statx(AT_FDCWD, destination.c_str(), 0, 0, &own) != 0) return true;
  return (own.stx_attributes & STATX_ATTR_MOUNT_ROOT) == 0 && access(destination.parent_path().c_str(), W_OK) == 0;
}

}  // namespace

StagedFolder::StagedFolder(const fs::path& destination)
    : destination_(fs::weakly_canonical(fs::absolute(destination))) {
  if (!destination_.has_filename()) destination_ = destination_.parent_path();
  const fs::path place = can_stage_beside(destination_) ? destination_.parent_path() : destination_;
  const std::string prefix = stage_prefix(destination_);
  temporary_ = place / fmt::format("{}{}", prefix, getpid());
  std::error_code error;
  fs::create_directories(place, error);
  if (!error) remove_abandoned_stages(place, prefix);
  if (!error) fs::create_directory(temporary_, error);
  if (error) fail_to_write(destination, error.value());
}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  fs::remove_all(temporary_, ignored);
}

void StagedFolder::publish(const std::vector<std::string>& earlier) {
  std::error_code taken;
  if (!fs::exists(destination_)) {
    fs::rename(temporary_, destination_, taken);
    if (!taken) return;
  }
  // Writers take turns. On a file system without locks, the later of two that meet fails at the rename.
  const File lock = open_to_read(destination_);
  if (lock) flock(fileno(lock.get()), LOCK_EX);
  move_into_place(destination_);
  const std::vector<std::string> names = names_in(temporary_);
  fs::rename(temporary_, destination_ / pending_name);
  for (const std::string& name : earlier) {
    if (std::find(names.begin(), names.end(), name) == names.end()) fs::remove(destination_ / name);
  }
  move_into_place(destination_);
}

fs::path published_file(const fs::path& folder, const std::string& name) {
  std::error_code ignored;
  return fs::exists(folder / pending_name / name, ignored) ? folder / pending_name / name : folder / name;
}

void while_unchanged(const fs::path& folder, const std::function<void()>& open_files) {
  constexpr int most_attempts = 1000;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    // Held open, so that no later manifest can get its inode.
    const File manifest = open_manifest(folder);
    const auto unchanged = [&] { return identity_of(open_manifest(folder)) == identity_of(manifest); };
    const bool was_moving = manifest && fs::exists(folder / pending_name);
    try {
      open_files();
      if (unchanged()) return;
    } catch (const InputError&) {
      // A file may have moved into place between the look and the open. Each can do so only once.
      constexpr int most_moves = 32;
      if (unchanged() && (!was_moving || attempt >= most_moves)) throw;
    }
  }
  throw Refusal(printable(folder.string()) + " keeps changing while it is read");
}

bool is_temporary_folder(const fs::path& name) {
  const std::string text = name.filename().string();
  return text == pending_name || (text.starts_with('.') && text.find(".partial-") != std::string::npos);
}

}  // namespace weft
