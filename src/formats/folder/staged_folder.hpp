#pragma once

// Replaces a set of files in a folder in one step, and leaves the folder and its other files as they are.
//
// The files are written in a hidden folder. One rename makes that the destination's `.weft-new`, and from then on they
// count: readers look there first. They are then moved into place, the manifest last. So a run that fails or is killed
// leaves either the earlier set or the new one whole, and the next writer finishes any moving.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace weft {

inline constexpr const char* manifest_name = "manifest.json";

class StagedFolder {
 public:
  explicit StagedFolder(const std::filesystem::path& destination);
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();

  const std::filesystem::path& path() const { return temporary_; }
  // Also removes those of `earlier` that the new set lacks.
  void publish(const std::vector<std::string>& earlier);

 private:
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
};

// Where the folder's file of that name is now.
std::filesystem::path published_file(const std::filesystem::path& folder, const std::string& name);

// Calls `open_files`, again if need be, until no writer has come between its start and its end.
void while_unchanged(const std::filesystem::path& folder, const std::function<void()>& open_files);

// Whether the name is of a temporary folder, which a killed run may have left.
bool is_temporary_folder(const std::filesystem::path& name);

}  // namespace weft
