#include "formats/staged_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>

#include "formats/output.hpp"
#include "support/text.hpp"

namespace weft {
namespace fs = std::filesystem;
namespace {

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

}  // namespace

StagedFolder::StagedFolder(const fs::path& destination)
    : destination_(fs::weakly_canonical(fs::absolute(destination))) {
  if (!destination_.has_filename()) destination_ = destination_.parent_path();
  const fs::path parent = destination_.parent_path();
  const std::string prefix = stage_prefix(destination_);
  stage_ = parent / fmt::format("{}{}", prefix, getpid());
  std::error_code error;
  fs::create_directories(parent, error);
  if (!error) remove_abandoned_stages(parent, prefix);
  if (!error) fs::create_directory(stage_, error);
  if (error) fail_to_write(destination, error.value());
}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  fs::remove_all(stage_, ignored);
}

void StagedFolder::publish() {
  if (!fs::exists(destination_)) return fs::rename(stage_, destination_);
  fs::permissions(stage_, fs::status(destination_).permissions());
  if (renameat2(AT_FDCWD, stage_.c_str(), AT_FDCWD, destination_.c_str(), RENAME_EXCHANGE) == 0) return;
  if (errno != EINVAL) fail_to_write(destination_, errno);
  // NFS and Lustre cannot swap. A kill between these two steps leaves the earlier folder whole, under this name.
  const fs::path earlier = fmt::format("{}.earlier-{}", destination_.string(), getpid());
  fs::rename(destination_, earlier);
  fs::rename(stage_, destination_);
  stage_ = earlier;
}

}  // namespace weft
