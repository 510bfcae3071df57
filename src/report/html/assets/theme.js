// Light or dark, as the system has it or as the reader last chose. Paper is always light.
import { addButton } from "./dom.js";

/** @param {() => void} onChange */
export function addThemes(onChange) {
  const root = document.documentElement;
  /** @type {Storage | undefined} */
  let storage;
  try {
    storage = localStorage;
  } catch {
    // A notebook's frame has none, and the choice then lasts as long as the page.
  }
  let chosen = storage?.getItem("weft-theme") ?? "";
  const show = (/** @type {string} */ theme) => {
    root.dataset.theme = theme;
    onChange();
  };
  const change = () => {
    chosen = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
    storage?.setItem("weft-theme", chosen);
    show(chosen);
  };
  addButton(document.body, "Light or dark", change, "theme");
  addEventListener("beforeprint", () => show("light"));
  addEventListener("afterprint", () => show(chosen));
  matchMedia("(prefers-color-scheme: dark)").onchange = onChange;
  show(chosen);
}
