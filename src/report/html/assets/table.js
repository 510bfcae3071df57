// Every table sorts, filters and saves as CSV, and says how many of its rows it shows.
import { fileNameFor, linesOfRecords, saveCsv } from "./csv.js";
import { add, addButton, addInput, matcher, shown } from "./dom.js";
import { compareCells, plainColumn, ungrouped } from "./figures.js";

/**
 * @template Row
 * @typedef {[heading: string, value: (row: Row) => unknown]} Column
 */

/**
 * @template Row
 * @typedef {object} Options
 * @property {string} [fileName]
 * @property {string} [key] where the command's JSON has the rows
 * @property {(row: Row) => unknown} [record] a row's own values, which are saved in place of its cells
 * @property {number} [textColumns]
 * @property {(row: Row) => void} [choose] what a click on a row does
 * @property {(row: Row) => string} [mood]
 * @property {boolean} [printsAll]
 */

const rowsAtFirst = 25;
const rowsPerStep = 500;
const longestUnbroken = 28;

/**
 * @template Row
 * @param {Element} parent
 * @param {string} title
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {Options<Row>} [options]
 */
export function addTable(parent, title, rows, columns, options = {}) {
  if (rows.length === 0) return;
  const { key, record, textColumns = Infinity, choose, mood, printsAll = true } = options;
  let { fileName } = options;
  const section = add(parent, "section", "", "listing");
  if (title) add(section, "h2", title);
  const sample = rows.slice(0, 1000);
  const used = columns.filter(([, value]) => rows.length > sample.length || sample.some((row) => shown(value(row))));
  const textsOf = (/** @type {Row} */ row) => used.map(([, value]) => shown(value(row)));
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
  addButton(tools, "Save as CSV", () => saveCsv((fileName ??= fileNameFor(title)), lines()));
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
      ordered = [...rows].sort((one, other) => {
        const [a, b] = [value(one), value(other)];
        return sign * (typeof a === "number" && typeof b === "number" ? a - b : compareCells(shown(a), shown(b)));
      });
      fill();
    });
  });

  function lines() {
    if (record) return linesOfRecords(kept.map(record));
    const plain = used.map(([heading, value]) => plainColumn(heading, kept.map(value)));
    return plain[0].map((_, i) => plain.map((column) => column[i]));
  }

  /** @param {Row} row */
  function addRow(row) {
    const line = add(body, "tr", "", mood?.(row));
    textsOf(row).forEach((text, i) =>
      add(line, "td", text, text.length > longestUnbroken ? "long" : isNumeric[i] ? "" : "text"),
    );
    // A remark runs on over the empty columns after it.
    const last = [...line.cells].filter((cell) => cell.textContent).pop();
    while (last?.className === "long" && last.nextSibling) {
      last.nextSibling.remove();
      ++last.colSpan;
    }
    if (!choose) return;
    line.tabIndex = 0;
    // Marking some text is no click.
    line.onclick = () => getSelection()?.type !== "Range" && choose(row);
    line.onkeydown = (event) => void (event.key === "Enter" && choose(row));
  }

  function fill(most = limit) {
    const matches = matcher(query);
    const fits = (/** @type {string} */ text) => matches(`${text} ${ungrouped(text)} `);
    kept = query ? ordered.filter((row) => fits(textsOf(row).join(" ").toLowerCase())) : ordered;
    body.replaceChildren();
    kept.slice(0, most).forEach(addRow);
    const visible = Math.min(most, kept.length);
    count.textContent = `${visible < rows.length ? `${shown(visible)} of ` : ""}${shown(rows.length)} ${rows.length === 1 ? "row" : "rows"}`;
    more.hidden = visible === kept.length;
  }

  fill();
  if (!printsAll) return;
  addEventListener("beforeprint", () => section.isConnected && fill(Infinity));
  addEventListener("afterprint", () => section.isConnected && fill());
}
