// Names come from the cluster, so everything here sets them as text and never as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {string} [text]
 * @param {string} [className]
 */
export function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className) element.className = className;
  return element;
}

/**
 * @param {Element} parent
 * @param {string} text
 * @param {() => void} action
 */
export function addButton(parent, text, action, className = "") {
  const button = add(parent, "button", text, className);
  button.onclick = action;
  return button;
}

/**
 * @param {Element} parent
 * @param {string} label
 * @param {(text: string) => void} action
 */
export function addInput(parent, label, action) {
  const input = add(parent, "input");
  input.type = "search";
  input.placeholder = input.ariaLabel = label;
  input.oninput = () => action(input.value);
  return input;
}

/**
 * @param {Element} parent
 * @param {string} label
 * @param {string[]} options
 * @param {(position: number) => void} action
 */
export function addChoice(parent, label, options, action) {
  if (options.length < 2) return;
  const select = add(add(parent, "label", `${label} `), "select");
  for (const option of options) add(select, "option", option);
  select.onchange = () => action(select.selectedIndex);
}

const numbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });

/** @param {unknown} value */
export function shown(value) {
  if (typeof value === "number")
    return numbers.format(Math.abs(value) < 100 ? value : Math.round(10 * value) / 10).replace(/^-0$/, "0");
  if (typeof value === "boolean") return value ? "yes" : "no";
  return String(value ?? "");
}

/**
 * Whether a text has every word of the query. Quotes keep words together, a GUID may be written with colons,
 * and `lid=12` has to be followed by a blank.
 * @param {string} query
 * @returns {(lowerCase: string) => boolean}
 */
export function matcher(query) {
  const words = [...query.toLowerCase().matchAll(/"([^"]*)"?|'([^']*)'|(\S+)/g)].map((found) => {
    const word = (found[1] ?? found[2] ?? found[3]).replace(/^lid=\d+$/, "$& ");
    const isGuid = /^(0x)?[0-9a-f][0-9a-f:]*$/.test(word);
    return [word, isGuid ? word.replace(/^0x|:/g, "") : word];
  });
  return (text) => words.every(([word, digits]) => text.includes(word) || text.includes(digits));
}
