// Reading figures back out of the text of cells, to sort by them and to save them.

const seconds = { ns: 1e-9, us: 1e-6, ms: 1e-3, s: 1 };
const byText = new Intl.Collator("en", { numeric: true });

/** @param {string} text */
export function ungrouped(text) {
  return text.replace(/(?<=\d),(?=\d{3}\b)/g, "");
}

/**
 * The figure that a cell starts with, as in `>1,204.5`, `35%` or `12.4 ms`. Times are in seconds.
 * @param {string} text
 */
function figureIn(text) {
  const found = /^>?([-+]?\d+(?:\.\d+)?)(%| [num]?s\b| cycles)?(?=$| )(.*)/.exec(ungrouped(text));
  if (!found) return undefined;
  const unit = (found[2] ?? "").trim();
  const scale = /** @type {Record<string, number>} */ (seconds)[unit];
  return {
    value: Number((Number(found[1]) * (scale ?? 1)).toPrecision(12)),
    unit: scale ? "s" : unit,
    isAll: found[3] === "" && !text.startsWith(">"),
  };
}

/**
 * @param {string} one
 * @param {string} other
 */
export function compareCells(one, other) {
  const [a, b] = [figureIn(one), figureIn(other)];
  return a && b ? a.value - b.value : byText.compare(ungrouped(one), ungrouped(other));
}

/**
 * A column as plain numbers, with their unit in its heading, if that is all that it holds.
 * @param {string} heading
 * @param {unknown[]} cells
 * @returns {unknown[]} the heading, and then the cells
 */
export function plainColumn(heading, cells) {
  const figures = cells.map((cell) => (typeof cell === "string" && !/^-?$/.test(cell) ? figureIn(cell) : null));
  const unit = figures.find(Boolean)?.unit;
  if (unit === undefined || figures.some((each) => each !== null && (!each?.isAll || each.unit !== unit)))
    return [heading, ...cells];
  return [unit ? `${heading} (${unit})` : heading, ...figures.map((each) => each?.value)];
}
