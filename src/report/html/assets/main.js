import { Explorer } from "./explorer.js";
import { addFigures, addJobSpeeds, addListing } from "./results.js";
import { addThemes } from "./theme.js";

/** @param {string} id */
function dataIn(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}

function start() {
  const holder = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
  const explorer = holder("picture") ? new Explorer(holder("picture"), dataIn("data")) : undefined;
  const result = dataIn("result");
  addFigures(holder("figures"), result);
  addJobSpeeds(holder("speeds"), result);
  for (const [i, table] of dataIn("tables").entries()) addListing(holder(`table-${i}`), table, result, explorer);
  addThemes(() => explorer?.view.draw());
  // For the tests and the benchmark.
  Object.assign(window, { explorer });
}

start();
