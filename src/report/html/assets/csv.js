// Saving a table for a spreadsheet.

/** @type {Set<string>} */
const names = new Set();

/**
 * After the page and the table, and unlike that of any other table.
 * @param {string} title
 */
export function fileNameFor(title) {
  const page = decodeURIComponent(location.pathname).replace(/^.*\/|\.html?$/g, "");
  const stem = `${page} ${title}`
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .slice(0, 80)
    .replace(/^-|-$/g, "");
  let name = stem;
  for (let number = 2; names.has(name); ++number) name = `${stem}-${number}`;
  names.add(name);
  return `${name}.csv`;
}

/**
 * A part's fields get its name in front. Lists of parts are left out.
 * @param {unknown} value
 * @returns {[string, unknown][]}
 */
function flattened(value, name = "") {
  if (Array.isArray(value)) return value.some((each) => typeof each === "object") ? [] : [[name, value.join(" ")]];
  if (typeof value !== "object" || value === null) return name ? [[name, value]] : [];
  return Object.entries(value).flatMap(([key, part]) => flattened(part, name ? `${name}.${key}` : key));
}

/**
 * @param {unknown[]} records
 * @returns {unknown[][]} the headings, and a line for each record
 */
export function linesOfRecords(records) {
  const rows = records.map((record) => new Map(flattened(record)));
  const headings = [...new Set(rows.flatMap((row) => [...row.keys()]))];
  return [headings, ...rows.map((row) => headings.map((heading) => row.get(heading)))];
}

/** @param {unknown} value */
function csvCell(value) {
  if (typeof value !== "string") return String(value ?? "");
  // An apostrophe keeps a spreadsheet from running a name as a formula.
  return `"${value.replace(/^\s*[=+@-]/, "'$&").replace(/"/g, '""')}"`;
}

/**
 * @param {string} fileName
 * @param {unknown[][]} lines
 */
export function saveCsv(fileName, lines) {
  const link = document.createElement("a");
  link.download = fileName;
  link.href = URL.createObjectURL(new Blob([lines.map((line) => `${line.map(csvCell).join(",")}\r\n`).join("")]));
  link.click();
}
