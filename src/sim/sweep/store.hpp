#pragma once

#include "sim/sweep/record.hpp"

namespace weft {

// Whether a sweep writes a file of this name in its folder.
bool is_sweep_file(std::string_view name);

// A sweep's folder. Each point is a file that appears whole, so a kill loses only the points under way.
class SweepStore {
 public:
  // Creates the folder or resumes it. Throws InputError if it holds anything that this study and build would not
  // produce, unless every point is there: a finished sweep opens in any build.
  SweepStore(std::filesystem::path folder, const Study& study, const Identities& identities);

  std::vector<std::size_t> missing() const;
  // Throws InputError unless the record is that of the point.
  void save(std::size_t point, const Json& record);
  // In the study's order. Null for a search that a sweep of another build lacks.
  const std::vector<Json>& records() const { return records_; }

 private:
  void claim_folder();
  void load_points();

  std::filesystem::path folder_;
  const Identities& identities_;
  std::vector<Json> records_;
  bool is_closed_ = false;  // another build ran its points, so this one adds no search
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock_{nullptr, std::fclose};
};

}  // namespace weft
