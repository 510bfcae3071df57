#pragma once

#include <map>
#include <mutex>

#include "report/json_parts.hpp"
#include "sim/sweep/study.hpp"

namespace weft {

inline constexpr int sweep_version = 1;

// All that decides each point's result: where it lies in the study, the build, the fabric, the resolved parameters and
// the seed. Throws InputError for a mistake anywhere in the study, so that it shows before the work.
class Identities {
 public:
  Identities(const Study& study, const std::string& build);
  Json of(std::size_t point) const;

 private:
  const Study& study_;
  std::vector<Json> of_setup_;
  std::map<std::string, std::string> traffic_files_;
};

// Stays the same when the study gains other points.
std::string file_name_of(const Json& identity);
bool is_search(const Json& identity);

// Says how they differ; empty if they do not.
std::string first_difference(const Json& stored, const Json& wanted);

// Runs points, from several threads. A setup is routed once, and forgotten when later ones have started.
class PointRunner {
 public:
  explicit PointRunner(const Study& study) : study_(study) {}
  // The figures, or a `refusal` if the routing or traffic does not fit the fabric.
  Json run(std::size_t point);

 private:
  struct Prepared;
  struct Ceiling {
    std::mutex making;
    Json json;
  };

  Json ceiling_for(const Experiment& experiment, const StudyPoint& point);

  const Study& study_;
  std::mutex mutex_;
  std::size_t latest_setup_ = SIZE_MAX;
  std::shared_ptr<Prepared> latest_;
  std::map<std::string, Ceiling> ceilings_;
};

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
