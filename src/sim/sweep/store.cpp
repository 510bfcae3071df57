#include "sim/core/parameters.hpp"
#include "sim/sweep/record.hpp"

#include <fmt/format.h>
#include <sys/file.h>
#include <array>

namespace weft {
namespace {

namespace fs = std::filesystem;

// What a killed run leaves of one of the sweep's own files: its name, ".partial-" and a process id.
bool is_partial(const fs::path& path) {
  constexpr std::string_view mark = ".partial-";
  const std::string suffix = path.extension().string();
  if (!suffix.starts_with(mark) || !parse_integer<unsigned>(suffix.substr(mark.size()))) return false;
  const fs::path name = path.stem();
  if (path.parent_path().filename() == "points" || path.parent_path().filename() == "searches") {
    const std::string hash = name.stem().string();
    if (name.extension() == ".json" && hash.size() == 16 && parse_integer<std::uint64_t>(hash, 16)) return true;
  }
  return is_sweep_file(name.string());
}

fs::path place_of(const Json& identity) {
  return fs::path(is_search(identity) ? "searches" : "points") / file_name_of(identity);
}

// A study that leaves such a parameter alone has not changed. These are the defaults of earlier releases.
bool is_changed_default(const std::string& key, const Json& stored, const Json& now) {
  constexpr auto earlier = std::to_array<std::string_view>(
      {"ugal_threshold=0.2", "ugal_samples=3", "amlr_clear=0.03", "amlr_mark=0.1", "amlr_mark=0.12", "amlr_recovery=4",
       "fecn_increase=1", "fecn_limit=511", "fecn_step=4", "fecn_timer=256"});
  const auto defaults = sim::parameter_values({}, {});
  return stored.is_string() && now.is_string() &&
         std::ranges::count(earlier, key + '=' + stored.get<std::string>()) > 0 &&
         std::ranges::count(defaults, std::pair(key, now.get<std::string>())) > 0;
}

Json read_json(const fs::path& path) {
  Json json = Json::parse(read_bytes(path), nullptr, false);
  if (!json.is_object())
    throw InputError(printable(path.string()) + ": the file is damaged; remove it to have it made again");
  return json;
}

}  // namespace

bool is_sweep_file(std::string_view name) {
  constexpr std::array names{"manifest.json", "results.csv", "results.json", "report.html", "curves.svg"};
  return std::find(names.begin(), names.end(), name) != names.end();
}

SweepStore::SweepStore(fs::path folder, const Study& study, const Identities& identities)
    : folder_(std::move(folder)), identities_(identities), records_(study.points.size()) {
  claim_folder();
  load_points();
}

void SweepStore::claim_folder() {
  const fs::path manifest = folder_ / "manifest.json";
  const std::string name = printable(folder_.string());
  const Json expected{{"format", "weft-sweep"}, {"format_version", sweep_version}};
  require_writable_folder(folder_);
  std::error_code error;
  fs::create_directories(folder_, error);
  if (error) fail_to_write(folder_, error.value());
  if (!fs::exists(manifest)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      if (!is_partial(entry) && !is_own_output(entry))
        throw InputError(name + " holds other files and no sweep: choose a new or empty folder");
    }
    replace_file(manifest, [&](Output& out) { out.write(json_text(expected)); });
  }
  if (const std::string difference = first_difference(read_json(manifest), expected); !difference.empty()) {
    throw InputError(fmt::format("{} is not a sweep that this Weft reads: its {}", name, difference));
  }
  // Some cluster file systems have no locks. Two runs there would only repeat each other's work.
  lock_.reset(std::fopen(manifest.c_str(), "r+e"));
  if (lock_ && flock(fileno(lock_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw Refusal("another sweep is running in " + name);
  for (const fs::path& each : {folder_, folder_ / "points", folder_ / "searches"}) {
    fs::create_directories(each);
    for (const fs::directory_entry& entry : fs::directory_iterator(each)) {
      if (is_partial(entry)) fs::remove(entry);
    }
  }
}

void SweepStore::load_points() {
  std::multimap<std::string, std::size_t> by_name;
  for (std::size_t point = 0; point < records_.size(); ++point)
    by_name.emplace(place_of(identities_.of(point)).string(), point);
  const auto refuse = [&](const fs::path& path, const std::string& cause) {
    throw InputError(fmt::format("cannot resume from {}: {}. Use a new folder", printable(path.string()), cause));
  };
  std::vector<fs::directory_entry> files;
  for (const char* each : {"points", "searches"}) files.insert(files.end(), fs::directory_iterator(folder_ / each), {});
  for (const fs::directory_entry& entry : files) {
    if (entry.path().extension() != ".json") continue;
    const Json record = read_json(entry);
    if (!record.value("identity", Json()).is_object() || !record.value("result", Json()).is_object())
      refuse(entry, "it is not a point");
    const auto [first, last] = by_name.equal_range(entry.path().lexically_relative(folder_).string());
    if (first == last) refuse(entry, "the study no longer has that point");
    for (auto each = first; each != last; ++each) records_[each->second] = record;
  }
  const bool finished =
      std::ranges::all_of(missing(), [&](std::size_t point) { return is_search(identities_.of(point)); });
  for (const auto& [name, point] : by_name) {
    if (records_[point].is_null()) continue;
    const Json& stored = records_[point].at("identity");
    Json wanted = identities_.of(point);
    // Another build may have parameters that this one lacks, and the other way round.
    if (finished && stored.value("build", Json()) != wanted["build"]) {
      is_closed_ = true;
      wanted["build"] = stored.value("build", Json());
      Json shared = stored.value("parameters", Json::object());
      for (const auto& item : shared.items()) {
        const Json now = wanted["parameters"].value(item.key(), item.value());
        if (!is_changed_default(item.key(), item.value(), now)) item.value() = now;
      }
      wanted["parameters"] = shared;
    }
    if (const std::string difference = first_difference(stored, wanted); !difference.empty())
      refuse(folder_ / name, difference);
  }
}

std::vector<std::size_t> SweepStore::missing() const {
  std::vector<std::size_t> points;
  for (std::size_t point = 0; point < records_.size(); ++point) {
    if (records_[point].is_null() && !is_closed_) points.push_back(point);
  }
  return points;
}

void SweepStore::save(std::size_t point, const Json& record) {
  const Json identity = identities_.of(point);
  if (const std::string difference = first_difference(identity, record.at("identity")); !difference.empty()) {
    throw InputError("another rank has a different build or study: " + difference);
  }
  replace_file(folder_ / place_of(identity), [&](Output& out) { out.write(json_text(record)); });
  records_.at(point) = record;
}

}  // namespace weft
