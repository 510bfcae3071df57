#pragma once

// When a dump was made, by its own word. A file's time on disk changes whenever someone copies it.

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace weft {

// The first date in the text, as 2026-03-01 or 20260301, with the time and zone that follow it.
std::optional<std::chrono::sys_seconds> time_in(std::string_view text);
// From the comments at the start of the file, or from a .db_csv's RUN_INFO. Nothing for what cannot be read twice.
std::optional<std::chrono::sys_seconds> stated_time(const std::string& path);
// "2026-03-01", in UTC.
std::string day_text(std::chrono::sys_seconds time);

// Empty unless the files state different days. Else a sentence that lists them.
std::string different_days(const std::vector<std::string>& paths);

}  // namespace weft
