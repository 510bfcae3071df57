#include <fmt/format.h>

#include <map>

#include "report/html/picture.hpp"
#include "report/workload_report.hpp"

namespace weft {

// Each rank has a row for its computing and one for its messages. What is narrower than a pixel joins its neighbour.
std::string timeline_svg(const Experiment& experiment, const sim::Point& point) {
  constexpr std::size_t most_ranks = 8;
  constexpr double left = 70;
  constexpr double width = 1000;
  constexpr double row_height = 30;
  constexpr std::array colours{"#0072b2", "#d55e00"};
  std::map<std::uint32_t, std::vector<const sim::Point::Span*>> ranks;
  double end = 1;
  for (const sim::Point::Span& span : point.timeline) {
    if (span.job == 0) ranks[span.rank].push_back(&span);
    end = std::max(end, span.end);
  }
  std::string svg = fmt::format(
      R"(<text x="{0}" y="14"><tspan font-weight="bold">What the ranks do when: </tspan><tspan fill="{1}">&#9632;</tspan> compute <tspan fill="{2}">&#9632;</tspan> communicate</text>)",
      left, colours[0], colours[1]);
  double top = 26;
  for (std::size_t i = 0; auto& [rank, spans] : ranks) {
    if (i++ % ((ranks.size() - 1) / most_ranks + 1) != 0) continue;
    std::ranges::stable_sort(spans, {}, &sim::Point::Span::start);
    svg += fmt::format(R"(<text x="{}" y="{}" text-anchor="end">rank {}</text>)", left - 6, top + 16, rank);
    std::array<double, 2> drawn_to{-1, -1};
    for (const sim::Point::Span* span : spans) {
      const std::size_t kind = span->bytes ? 1 : 0;
      const double from = width * span->start / end;
      const double to = width * span->end / end;
      if (to < drawn_to.at(kind) + 0.5 || span->end - span->start < 1) continue;
      drawn_to.at(kind) = to;
      svg += fmt::format(R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="11" fill="{}">{}</rect>)", left + from,
                         top + 12 * static_cast<double>(kind), std::max(0.5, to - from), colours.at(kind),
                         html_element("title", span->name + ": " + time_text(experiment, span->end - span->start)));
    }
    top += row_height;
  }
  for (int tick = 0; tick <= 5; ++tick)
    svg += fmt::format(R"(<text x="{}" y="{}" text-anchor="middle">{}</text>)", left + width * tick / 5, top + 10,
                       tick == 0 ? "0" : time_text(experiment, end * tick / 5));
  return fmt::format(
      R"(<div class="wide"><svg class="timeline" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="sans-serif" font-size="11">{2}</svg></div>)",
      left + width + 40, top + 18, svg);
}

}  // namespace weft
