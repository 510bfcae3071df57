// A document's tables, and the large figures from its JSON. A figure that the JSON lacks is left out.
import { fileNameFor } from "./csv.js";
import { add, shown } from "./dom.js";
import { addTable } from "./table.js";

/**
 * @typedef {Record<string, any>} Json as docs/formats.md describes it
 * @typedef {import("./explorer.js").Explorer} Explorer
 * @typedef {import("./model.js").Mark} Mark
 * @typedef {{ cells: string[], mood: string, marks: import("./model.js").Place[] }} Row
 *
 * @typedef {object} Table
 * @property {string} title
 * @property {string[]} columns
 * @property {string} key
 * @property {Json[] | null} records
 * @property {number} textColumns
 * @property {boolean} hasFaults
 * @property {Row[]} rows
 */

const figures = [
  ["switches", "switches"],
  ["hosts", "hosts"],
  ["links", "links"],
  ["pieces", "pieces"],
  ["cables missing", "missing_cables"],
  ["VLs", "vls"],
  ["host pairs unreachable", "unreachable_pairs"],
  ["routes on the busiest link", "max_load"],
  ["on the busiest link before", "old/max_load"],
  ["entries changed", "entries_changed"],
  ["stages", "stages"],
  ["pairs dropped", "dropped_pairs"],
];

/**
 * @param {Json} json
 * @param {string} path
 * @returns {any}
 */
function at(json, path) {
  return path.split("/").reduce((part, key) => part?.[key], json);
}

/**
 * @param {HTMLElement} parent
 * @param {Json} result
 */
export function addFigures(parent, result) {
  for (const [label, key] of figures) {
    const value = at(result, key);
    if (typeof value !== "number" || (key === "pieces" && value === 1)) continue;
    const figure = add(parent, "div");
    add(figure, "strong", shown(value)).dataset.key = key;
    add(figure, "span", label);
  }
}

/**
 * @param {HTMLElement} parent
 * @param {Json} result
 */
export function addJobSpeeds(parent, result) {
  if (!result.jobs?.limit) return;
  add(parent, "h2", "Job speed, as a share of the links' rate");
  const grid = add(parent, "div", "", "speeds");
  for (const kind of ["ring", "shift", "butterfly"]) {
    add(grid, "span", kind);
    Object.assign(add(grid, "progress"), { value: result.jobs[kind], ariaLabel: kind });
    const before = result.old?.jobs ? `before: ${result.old.jobs[kind].toFixed(2)}; ` : "";
    add(
      grid,
      "span",
      `${result.jobs[kind].toFixed(2)} (${before}the cables allow ${result.jobs.limit[kind].toFixed(2)})`,
    );
  }
}

/**
 * @param {HTMLElement} parent
 * @param {Table} table
 * @param {Json} result
 * @param {Explorer | undefined} explorer
 */
export function addListing(parent, { title, columns, key, records, textColumns, hasFaults, rows }, result, explorer) {
  if (rows.length === 0) return;
  /** @type {(row: Row) => Mark[]} */
  const marksOf = (row) => row.marks.flatMap((place) => explorer?.model.markAt(place) ?? []);
  const canPoint = explorer && rows.some((row) => row.marks.length > 0);
  const own = records ?? (key ? at(result, key) : undefined);
  const places = new Map(rows.map((row, i) => [row, i]));
  /** @type {import("./table.js").Column<Row>[]} */
  const shownColumns = columns.map((heading, i) => [heading, (row) => row.cells[i]]);
  // A finding's count is inside a sentence, and could not be sorted by there.
  if (own?.some((/** @type {Json?} */ each) => each?.counter))
    shownColumns.splice(1, 0, ["count", (row) => own[places.get(row) ?? 0].value ?? ""]);
  addTable(parent, "", rows, shownColumns, {
    fileName: fileNameFor(key.split("/").pop() || title || columns.join(" ")),
    key,
    record: own && ((row) => own[places.get(row) ?? 0] ?? { [columns[0]]: row.cells[0] }),
    textColumns: textColumns + shownColumns.length - columns.length,
    mood: (row) => row.mood,
    choose: canPoint
      ? (row) =>
          explorer.point(
            marksOf(row),
            row.cells.map((cell, i) => [columns[i], cell]),
          )
      : undefined,
  });
  if (!canPoint) return;
  const { highlights } = explorer.view;
  if (hasFaults) highlights.faults = highlights.faults.concat(rows.flatMap(marksOf));
  if (key === "failures") highlights.focus = marksOf(rows[0]);
}
