import { addButton } from "./dom.js";
import { Explorer } from "./explorer.js";
import { addFigures, addJobSpeeds, addListing } from "./results.js";

/** @param {string} id */
function dataIn(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}

function start() {
  const holder = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
  const explorer = holder("picture") ? new Explorer(holder("picture"), dataIn("data")) : undefined;
  addFigures(holder("figures"), dataIn("result"));
  addJobSpeeds(holder("speeds"), dataIn("result"));
  for (const [i, table] of dataIn("tables").entries()) addListing(holder(`table-${i}`), table, explorer);
  const root = document.documentElement;
  const changeTheme = () => {
    root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
    explorer?.view.draw();
  };
  addButton(document.body, "Light or dark", changeTheme, "theme");
  explorer?.view.draw();
  // For the tests and the benchmark.
  Object.assign(window, { explorer });
}

start();
