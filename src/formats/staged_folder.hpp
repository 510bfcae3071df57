#pragma once

#include <filesystem>

namespace weft {

// A folder that is filled under a hidden name beside its destination, then takes its place in one step. Until then an
// earlier folder stays untouched, whether the run fails or is killed.
class StagedFolder {
 public:
  explicit StagedFolder(const std::filesystem::path& destination);
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();

  const std::filesystem::path& path() const { return stage_; }
  void publish();

 private:
  std::filesystem::path destination_;
  std::filesystem::path stage_;
};

}  // namespace weft
