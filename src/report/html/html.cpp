#include "report/html/html.hpp"

#include <fmt/format.h>

#include "report/html/assets.hpp"
#include "support/text.hpp"

namespace weft {

std::string escaped(std::string_view text) {
  std::string result;
  for (char letter : printable(text)) {
    if (std::string_view("&<>\"'").find(letter) == std::string_view::npos) {
      result += letter;
    } else {
      result += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
  return result;
}

std::string html_element(std::string_view tag, std::string_view text, std::string_view css_class) {
  return fmt::format("<{0}{1}>{2}</{0}>\n", tag, css_class.empty() ? "" : fmt::format(" class=\"{}\"", css_class),
                     escaped(text));
}

std::string html_facts(const Facts& facts) {
  std::string html = "<dl>";
  for (const auto& [label, value] : facts) html += html_element("dt", label) + html_element("dd", value);
  return html + "</dl>\n";
}

std::string html_table(const Table& table) {
  const std::size_t width = table.rows.front().size();
  std::string html = "<div class=\"wide\"><table>";
  for (const auto& row : table.rows) {
    html += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (i + 1 == row.size() && row.size() < width) {
        html += fmt::format(R"(<td class="remark" colspan="{}">{}</td>)", width - i, escaped(row[i]));
      } else {
        html += html_element(&row == table.rows.data() ? "th" : "td", row[i], i < table.text_columns ? "text" : "");
      }
    }
    html += "</tr>";
  }
  return html + "</table></div>\n";
}

std::string html_list(std::string_view heading, const std::vector<std::string>& lines, std::string_view css_class) {
  constexpr std::size_t most_lines = 200;
  if (lines.empty()) return "";
  std::string html = html_element("h2", heading) + "<ul>";
  for (std::size_t i = 0; i < std::min(lines.size(), most_lines); ++i) html += html_element("li", lines[i], css_class);
  if (lines.size() > most_lines)
    html += html_element("li", fmt::format("and {} more, which --json lists", grouped(lines.size() - most_lines)));
  return html + "</ul>\n";
}

std::string html_data(std::string_view id, std::string_view json) {
  // Inside a script element, only a `<` could end the data.
  std::string text;
  for (char letter : json) letter == '<' ? text += "\\u003c" : text += letter;
  return fmt::format("<script id=\"{}\" type=\"application/json\">{}</script>\n", id, text);
}

std::string html_page(std::string_view title, std::string_view body, std::string_view script) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
{}<style>{}</style></head><body>
{}<script type="module">{}</script>
{}</body></html>
)",
                     html_element("title", title), assets::page_css, body, assets::page_js,
                     script.empty() ? "" : fmt::format("<script>{}</script>", script));
}

}  // namespace weft
