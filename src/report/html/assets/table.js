// Every table sorts, filters and saves as CSV, and says how many of its rows it shows.
import { add, addButton, addInput, matcher, shown } from "./dom.js";

/**
 * @template Row
 * @typedef {[heading: string, value: (row: Row) => unknown]} Column
 */

const rowsAtFirst = 25;
const rowsPerStep = 500;
const byText = new Intl.Collator("en", { numeric: true });

/**
 * @param {unknown} one
 * @param {unknown} other
 */
function compareCells(one, other) {
  const [a, b] = [one, other].map((cell) =>
    typeof cell === "number" ? cell : parseFloat(shown(cell).replace(/,/g, "")),
  );
  return a - b || byText.compare(shown(one), shown(other));
}

/** @param {unknown} value */
function csvCell(value) {
  if (typeof value === "number") return String(value);
  if (/^-?\d{1,3}(,\d{3})*(\.\d+)?$/.test(shown(value))) return shown(value).replace(/,/g, "");
  // An apostrophe keeps a spreadsheet from running a name as a formula.
  return `"${shown(value)
    .replace(/^\s*[=+@-]/, "'$&")
    .replace(/"/g, '""')}"`;
}

/**
 * @param {string} title
 * @param {unknown[][]} lines
 */
function saveCsv(title, lines) {
  const link = document.createElement("a");
  link.download = `${title.replace(/\W+/g, "-") || "table"}.csv`;
  link.href = URL.createObjectURL(new Blob([lines.map((line) => `${line.map(csvCell).join(",")}\r\n`).join("")]));
  link.click();
}

/**
 * @template Row
 * @param {Element} parent
 * @param {string} title
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {{ name?: string, key?: string, textColumns?: number, choose?: (row: Row) => void, mood?: (row: Row) => string }} [options]
 *   `key` is where the command's JSON has the rows. `choose` makes the first column buttons.
 */
export function addTable(
  parent,
  title,
  rows,
  columns,
  { name = title, key, textColumns = Infinity, choose, mood } = {},
) {
  if (rows.length === 0) return;
  const section = add(parent, "section", "", "listing");
  if (title) add(section, "h2", title);
  const sample = rows.slice(0, 1000);
  const used = columns.filter(([, value]) => rows.length > sample.length || sample.some((row) => shown(value(row))));
  const cellsOf = (/** @type {Row} */ row) => used.map(([, value]) => value(row));
  const isNumeric = used.map(
    ([, value], i) => i >= textColumns || sample.some((row) => typeof value(row) === "number"),
  );
  let [ordered, kept, limit, query] = [rows, rows, rowsAtFirst, ""];

  const tools = add(section, "div", "", "tools");
  const count = add(tools, "span", "", "note");
  if (key) count.dataset.rows = key;
  addInput(tools, "Filter", (text) => {
    query = text;
    fill();
  });
  addButton(tools, "Save as CSV", () => saveCsv(name, [used.map(([heading]) => heading), ...kept.map(cellsOf)]));
  const table = add(add(section, "div", "", "wide"), "table");
  const head = add(add(table, "thead"), "tr");
  const body = add(table, "tbody");
  const more = addButton(section, "Show more", () => {
    limit += rowsPerStep;
    fill();
  });

  used.forEach(([heading, value], i) => {
    const cell = add(head, "th", "", isNumeric[i] ? "" : "text");
    addButton(cell, heading, () => {
      const sign = cell.ariaSort === "descending" ? 1 : -1;
      for (const other of head.children) other.ariaSort = null;
      cell.ariaSort = sign > 0 ? "ascending" : "descending";
      ordered = [...rows].sort((one, other) => sign * compareCells(value(one), value(other)));
      fill();
    });
  });

  function fill() {
    const matches = matcher(query);
    kept = query ? ordered.filter((row) => matches(cellsOf(row).join(" ").toLowerCase())) : ordered;
    body.replaceChildren();
    for (const row of kept.slice(0, limit)) {
      const line = add(body, "tr", "", mood?.(row));
      cellsOf(row).forEach((value, i) => {
        const cell = add(line, "td", choose && i === 0 ? "" : shown(value), isNumeric[i] ? "" : "text");
        if (choose && i === 0) addButton(cell, shown(value), () => choose(row), "link");
      });
    }
    const visible = Math.min(limit, kept.length);
    count.textContent = `${visible < rows.length ? `${shown(visible)} of ` : ""}${shown(rows.length)} ${rows.length === 1 ? "row" : "rows"}`;
    more.hidden = visible === kept.length;
  }
  fill();
}
