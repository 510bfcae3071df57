#include <fmt/format.h>

#include "report/workload_report.hpp"

namespace weft {

// Spans of one track must nest, so those that overlap get tracks of their own.
std::string timeline_json(const Experiment& experiment, const sim::Point& point) {
  const double microseconds = experiment.scenario.network.cycle_nanoseconds / 1000;
  std::vector<sim::Point::Span> spans = point.timeline;
  std::ranges::stable_sort(spans, {}, [](const auto& span) { return std::tuple(span.job, span.rank, span.start); });
  Json events = Json::array();
  std::size_t process = 0;
  std::array<std::vector<double>, 2> track_ends;
  for (auto span = spans.begin(); span != spans.end(); ++span) {
    const auto name = [&](const char* kind, std::size_t track, const std::string& text) {
      events.push_back({{"ph", "M"}, {"name", kind}, {"pid", process}, {"tid", track}, {"args", {{"name", text}}}});
    };
    if (span == spans.begin() || std::tie(span->job, span->rank) != std::tie(span[-1].job, span[-1].rank)) {
      ++process;
      track_ends = {};
      name("process_name", 0, fmt::format("{}, rank {}", point.jobs[span->job].name, span->rank));
    }
    std::vector<double>& ends = track_ends.at(span->bytes ? 1 : 0);
    const auto free = static_cast<std::size_t>(
        std::ranges::find_if(ends, [&](double end) { return end <= span->start; }) - ends.begin());
    const std::size_t track = 2 * free + (span->bytes ? 2 : 1);
    if (free == ends.size()) name("thread_name", track, span->bytes ? "communication" : "compute");
    ends.resize(std::max(ends.size(), free + 1));
    ends[free] = span->end;
    events.push_back({{"ph", "X"},
                      {"name", span->name},
                      {"pid", process},
                      {"tid", track},
                      {"ts", span->start * microseconds},
                      {"dur", (span->end - span->start) * microseconds}});
    if (span->bytes) events.back()["args"] = {{"bytes", *span->bytes}};
  }
  for (const auto& [cycle, what] : point.events)
    events.push_back({{"ph", "i"}, {"s", "g"}, {"name", what}, {"pid", 0}, {"tid", 0}, {"ts", cycle * microseconds}});
  return json_text({{"traceEvents", std::move(events)}});
}

}  // namespace weft
