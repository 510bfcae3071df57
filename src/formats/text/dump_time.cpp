#include "formats/text/dump_time.hpp"

#include <fmt/format.h>

#include <map>

#include "formats/text/archive.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/scanner.hpp"

namespace weft {

std::optional<std::chrono::sys_seconds> time_in(std::string_view text) {
  namespace chrono = std::chrono;
  for (std::size_t at = text.find("20"); at != std::string_view::npos; at = text.find("20", at + 1)) {
    std::string_view rest = text.substr(at);
    const auto digits = [&](std::string_view separators, std::size_t count) {
      const std::size_t start = !rest.empty() && separators.find(rest.front()) != std::string_view::npos ? 1 : 0;
      const auto value =
          rest.size() < start + count ? std::nullopt : parse_integer<unsigned>(rest.substr(start, count));
      if (value) rest.remove_prefix(start + count);
      return value;
    };
    const auto year = digits("", 4), month = digits("-_.", 2), day = digits("-_.", 2);
    const chrono::year_month_day date{chrono::year(static_cast<int>(year.value_or(0))),
                                      chrono::month(month.value_or(0)), chrono::day(day.value_or(0))};
    if (!year || !date.ok() || (at > 0 && std::isxdigit(static_cast<unsigned char>(text[at - 1])) != 0)) continue;
    const chrono::hours hour(digits(" T-_", 2).value_or(0));
    const chrono::minutes minute(digits(":-", 2).value_or(0));
    const chrono::seconds second(digits(":-", 2).value_or(0));
    const std::size_t sign = rest.find_first_of("+-");
    const int zone = sign == std::string_view::npos || sign == 0 || rest[sign - 1] != ' '
                         ? 0
                         : Scanner(rest.substr(sign + 1, 4)).integer<int>().value_or(0) * (rest[sign] == '+' ? 1 : -1);
    return chrono::sys_days(date) + hour + minute + second - chrono::minutes(zone / 100 * 60 + zone % 100);
  }
  return std::nullopt;
}

std::optional<std::chrono::sys_seconds> stated_time(const std::string& path) {
  constexpr std::size_t most_lines = 40;
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(path, ignored);
  if (!is_regular_file(status) && (exists(status) || !open_member(path))) return std::nullopt;
  LineReader reader = LineReader::open(path);
  for (bool is_run_info = false; reader.number() < most_lines && reader.next();) {
    const std::string line = in_lower_case(reader.line());
    is_run_info = line.starts_with("start_run_info") || (is_run_info && !line.starts_with("end_"));
    // The time of a version's build stands among the comments too.
    const bool is_stamp = line.find("timestamp") != std::string::npos && line.find("command") == std::string::npos;
    if (const auto time =
            is_stamp || (is_run_info && line.find(':') != std::string::npos) ? time_in(reader.line()) : std::nullopt)
      return time;
  }
  return std::nullopt;
}

std::string day_text(std::chrono::sys_seconds time) {
  const std::chrono::year_month_day date(std::chrono::floor<std::chrono::days>(time));
  return fmt::format("{}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

std::string different_days(const std::vector<std::string>& paths) {
  // One run may pass midnight.
  constexpr std::chrono::hours longest_run(6);
  std::multimap<std::chrono::sys_seconds, std::string> files;
  for (const std::string& path : paths) {
    if (const auto time = stated_time(path))
      files.emplace(*time, printable(std::filesystem::path(path).filename().string()));
  }
  if (files.empty() || files.rbegin()->first - files.begin()->first <= longest_run) return "";
  std::map<std::string, std::vector<std::string>> by_day;
  for (const auto& [time, name] : files) by_day[day_text(time)].push_back(name);
  std::vector<std::string> parts;
  parts.reserve(by_day.size());
  for (const auto& [day, names] : by_day) parts.push_back(fmt::format("{} from {}", join(names), day));
  return fmt::format("the files are from different {}: {}. ibdiagnet leaves the old ones that a run does not write",
                     by_day.size() > 1 ? "days" : "runs", join(parts, "; "));
}

}  // namespace weft
