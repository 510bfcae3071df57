
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/html/picture.hpp"

namespace weft {
namespace {

constexpr double chart_width = 400;
constexpr double chart_height = 270;
// More would hide the line.
constexpr std::size_t most_marks = 64;

// Okabe and Ito's colours, which stay apart for colour-blind readers. Curves often coincide, so each also has dashes of
// its own, and hollow marks of its own size.
std::string stroke_of(std::size_t series) {
  constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#888888"};
  constexpr std::array dashes{"none", "7 4", "2 3", "9 3 2 3"};
  return fmt::format(R"(stroke="{}" fill="none" stroke-dasharray="{}")", colours.at(series % colours.size()),
                     dashes.at(series % dashes.size()));
}

std::string mark_svg(double x, double y, std::size_t series) {
  constexpr std::array shapes{"m-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0", "m-3.5-3.5h7v7h-7z", "m0-5l5 5l-5 5l-5-5z",
                              "m-4-4l8 8m0-8l-8 8", "m0-5l5 8h-10z"};
  return fmt::format(R"(<path d="M{:.1f} {:.1f}{}" stroke-dasharray="none"/>)", x, y,
                     shapes.at(series % shapes.size()));
}

std::string label(double x, double y, std::string_view anchor, std::string_view text, std::string_view more = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}" {}>{}</text>)", x, y, anchor, more, escaped(text));
}

// Between two round numbers.
struct Axis {
  Axis(double lowest, double highest, double from_pixel, double to_pixel) : from(from_pixel), to(to_pixel) {
    const double span = highest > lowest ? highest - lowest : 1;
    step = std::pow(10, std::floor(std::log10(span / 6)));
    step *= span <= 12 * step ? 2 : span <= 30 * step ? 5 : 10;
    start = step * std::floor(lowest / step + 1e-9);
    ticks = static_cast<int>(std::ceil((lowest + span - start) / step - 1e-9));
  }
  double value(int tick) const { return start + tick * step; }
  double pixel(double value) const {
    return from + (to - from) * std::clamp((value - start) / (step * ticks), 0.0, 1.0);
  }

  double from;
  double to;
  double start;
  double step;
  int ticks;
};

std::string frame_svg(const Chart& chart, const Axis& x, const Axis& y) {
  std::string svg = label(chart_width / 2, 14, "middle", chart.title, R"(font-weight="bold")") +
                    label((x.from + x.to) / 2, chart_height - 12, "middle", chart.x_label) +
                    label(-(y.from + y.to) / 2, 14, "middle", chart.y_label, R"svg(transform="rotate(-90)")svg");
  for (int tick = 0; tick <= x.ticks; ++tick)
    svg += label(x.pixel(x.value(tick)), y.from + 15, "middle", fmt::format("{:.9g}", x.value(tick)));
  for (int tick = 0; tick <= y.ticks; ++tick) {
    const double at = y.pixel(y.value(tick));
    svg += label(x.from - 5, at + 4, "end", fmt::format("{:.9g}", y.value(tick)));
    svg += fmt::format(R"(<path d="M{} {:.1f}H{}" class="rule" stroke="#dfe3ea"/>)", x.from, at, x.to);
  }
  double line = y.from - 6;
  for (const auto& [where, text] : chart.moments) {
    const double at = x.pixel(where);
    const bool is_left = at > x.to - 100 || (line == y.from - 6 && at > x.from + 100);
    svg += fmt::format(R"(<path d="M{:.1f} {}V{}" stroke="#888" stroke-dasharray="3 3"/>)", at, y.from, y.to);
    svg += label(at + (is_left ? -4 : 4), std::exchange(line, line - 13), is_left ? "end" : "start", text);
  }
  return svg;
}

std::string series_svg(const Chart::Series& series, const Axis& x, const Axis& y, bool bars, std::size_t number) {
  std::string line;
  std::string marks;
  const double bar_width = 0.85 * (x.pixel(series.marks.empty() ? 0 : series.marks.back().x) - x.from) /
                           static_cast<double>(series.marks.size() + 1);
  for (const Chart::Mark& mark : series.marks) {
    const double across = x.pixel(mark.x);
    const double up = y.pixel(mark.y);
    if (bars) {
      marks += fmt::format(R"(<path d="M{:.1f} {}V{:.1f}" stroke-width="{:.1f}"/>)", across, y.from, up, bar_width);
      continue;
    }
    line += fmt::format("{:.1f},{:.1f} ", across, up);
    if (series.marks.size() <= most_marks) marks += mark_svg(across, up, number);
    const double low = y.pixel(mark.y - mark.margin);
    const double high = y.pixel(mark.y + mark.margin);
    if (low - high > 2)
      marks += fmt::format(R"(<path d="M{:.1f} {:.1f}h4m-2 0V{:.1f}m-2 0h4" stroke-dasharray="none"/>)", across - 2,
                           low, high);
  }
  if (series.limit > 0)
    marks += fmt::format(R"(<path d="M{:.1f} {}v-12" stroke-width="2.5" stroke-dasharray="none"/>)",
                         x.pixel(series.limit), y.from);
  return html_element("title", series.name) +
         fmt::format(R"(<polyline points="{}" fill="none" stroke-width="1.5"/>{})", line, marks);
}

std::string chart_svg(const Chart& chart, const std::vector<std::string>& names) {
  double left = chart.starts_at_zero ? 0 : HUGE_VAL;
  double right = 0;
  double top = 0;
  for (const Chart::Series& series : chart.series) {
    for (const Chart::Mark& mark : series.marks) {
      left = std::min(left, mark.x);
      right = std::max(right, mark.x);
      top = std::max(top, mark.y);
    }
    right = std::max(right, series.limit);
  }
  for (const auto& moment : chart.moments) right = std::max(right, moment.first);
  const Axis x(std::min(left, right), right, 62, chart_width - 24);
  const Axis y(0, top, chart_height - 46, 26);
  std::string svg = frame_svg(chart, x, y);
  for (const Chart::Series& series : chart.series) {
    const auto number = static_cast<std::size_t>(std::find(names.begin(), names.end(), series.name) - names.begin());
    svg += fmt::format("<g {}>{}</g>\n", stroke_of(number), series_svg(series, x, y, chart.bars, number));
  }
  return svg;
}

}  // namespace

std::string charts_svg(const std::vector<Chart>& charts, std::size_t columns) {
  std::vector<std::string> names;
  for (const Chart& chart : charts) {
    for (const Chart::Series& series : chart.series) {
      if (std::find(names.begin(), names.end(), series.name) == names.end()) names.push_back(series.name);
    }
  }
  const double width = chart_width * static_cast<double>(columns);
  std::string svg;
  double x = 20;
  double y = 14;
  for (std::size_t i = 0; i < names.size() && !names[i].empty(); ++i) {
    const double length = 42 + 7 * static_cast<double>(names[i].size());
    if (x > 20 && x + length > width) std::tie(x, y) = std::pair(20.0, y + 18);
    svg += fmt::format(R"(<g {}><path d="M{} {}h22" stroke-width="1.5"/>{}</g>{})", stroke_of(i), x, y - 4,
                       mark_svg(x + 11, y - 4, i), label(x + 25, y, "start", names[i]));
    x += length;
  }
  y += 14 - chart_height;
  for (std::size_t i = 0; i < charts.size(); ++i) {
    y += i % columns == 0 ? chart_height : 0;
    svg += fmt::format("\n<g transform=\"translate({} {})\">{}</g>", chart_width * static_cast<double>(i % columns), y,
                       chart_svg(charts[i], names));
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="sans-serif" font-size="11" fill="#1c2330">)"
      R"(<rect class="backdrop" width="100%" height="100%" fill="#fff"/>{2}</svg>)"
      "\n",
      width, y + chart_height, svg);
}

}  // namespace weft
