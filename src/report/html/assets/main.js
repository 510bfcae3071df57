import { addButton } from "./dom.js";
import { Explorer } from "./explorer.js";
import { addFigures, addResults } from "./results.js";
import { upgradeTable } from "./table.js";

/** @param {string} id */
function dataIn(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? "null");
}

function start() {
  document.querySelectorAll("table").forEach(upgradeTable);
  const [figures, listings, picture] = ["figures", "listings", "picture"].map((id) => document.getElementById(id));
  const explorer = picture ? new Explorer(picture, dataIn("data")) : undefined;
  if (figures) addFigures(figures, dataIn("result"));
  if (listings) addResults(listings, dataIn("result"), explorer);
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
