// Asking the fabric: search, a switch's ports, the path between two hosts, and the steps of a loop. The answer stands
// beside the picture, and replaces the one before.
import { add, addButton, addInput, matcher, shown } from "./dom.js";
import { Model, portName } from "./model.js";
import { addPathBetween } from "./paths.js";
import { addTable } from "./table.js";
import { View } from "./view.js";

/**
 * @typedef {import("./model.js").Switch} Switch
 * @typedef {import("./model.js").Host} Host
 * @typedef {import("./model.js").Way} Way
 * @typedef {import("./model.js").Mark} Mark
 */

export class Explorer {
  /**
   * @param {HTMLElement} parent
   * @param {import("./model.js").PictureData} data
   */
  constructor(parent, data) {
    this.model = new Model(data);
    const tools = add(parent, "div", "", "tools");
    this.search = addInput(tools, "Find a name, GUID or lid=12", (text) => this.find(text));
    this.search.id = "find";
    this.ends =
      data.routes.length > 0
        ? ["Path from host", "to host"].map((label) => addInput(tools, label, () => this.showPath()))
        : [];
    addButton(tools, "Clear", () => this.clear());
    this.both = add(parent, "div", "", "beside");
    this.view = new View(add(this.both, "div"), this.model);
    this.answer = add(this.both, "aside");
    this.answer.ariaLive = "polite";
    this.loads = add(parent, "div");
    // Shows the answer again, for another measure.
    this.repeat = () => {};
    this.view.onChoose = (at) => this.choose(at);
    this.view.onMeasure = () => {
      this.repeat();
      this.showLoads();
    };
    this.showLoads();
    this.clear();
    addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.clear();
      if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      this.search.focus();
    });
  }

  /**
   * Takes the last answer off the screen, and empties the boxes that did not ask for the next.
   * @param {() => void} repeat
   * @param {HTMLInputElement[]} asking
   */
  begin(repeat, asking = []) {
    this.repeat = repeat;
    for (const input of [this.search, ...this.ends]) if (!asking.includes(input)) input.value = "";
    this.answer.replaceChildren();
    this.answer.scrollTop = 0;
    this.view.highlights.found = [];
    this.view.focus([]);
  }

  // The boxes stay in view above it.
  bringIntoView() {
    this.both.scrollIntoView({ block: this.both.offsetHeight < innerHeight - 100 ? "nearest" : "start" });
  }

  clear() {
    this.begin(() => this.clear());
    if (this.view.scene.loop.length > 0) return this.showLoop();
    add(this.answer, "p", "Click a switch or a row of a table, or search. The answer appears here.", "note");
  }

  /**
   * @param {Mark[]} marks
   * @param {[label: string, value: string][]} facts
   */
  point(marks, facts) {
    this.begin(() => {});
    const list = add(this.answer, "dl");
    for (const [label, value] of facts.filter(([, text]) => text)) {
      add(list, "dt", label);
      add(list, "dd", value);
    }
    this.view.focus(marks);
    this.bringIntoView();
  }

  /** @param {string} query */
  find(query) {
    if (!query.trim()) return this.clear();
    const matches = matcher(query);
    const nodes = this.model.named.filter(({ text }) => matches(text)).map(({ node }) => node);
    const switchOf = (/** @type {Switch | Host} */ node) => ("at" in node ? node.at : node);
    this.begin(() => this.find(query), [this.search]);
    if (nodes.length === 0) add(this.answer, "p", "Nothing matches.", "note");
    addTable(
      this.answer,
      "Found",
      nodes,
      [
        ["name", (node) => node.name],
        ["LID", (node) => node.lid],
        ["on", (node) => ("at" in node ? `${node.at.name} port ${portName(node.at, node.port)}` : "")],
        ["GUID", (node) => node.guid],
      ],
      { choose: (node) => this.choose(switchOf(node)) },
    );
    const switches = [...new Set(nodes.map(switchOf))];
    if (switches.length === 1) this.addPorts(switches[0]);
    else this.view.highlight(switches);
    this.bringIntoView();
  }

  /** @returns {import("./table.js").Column<Way>[]} */
  wayColumns() {
    const { values, measureName } = this.view.scene;
    return [
      ["from", (way) => way.from.name],
      ["port", (way) => portName(way.from, way.port)],
      ["to", (way) => way.to.name],
      ["its port", (way) => portName(way.to, way.toPort)],
      ["speed", (way) => way.speed],
      [measureName, (way) => values[way.id]],
    ];
  }

  /** @param {Switch} at */
  choose(at) {
    this.begin(() => this.choose(at));
    this.addPorts(at);
    this.bringIntoView();
  }

  /** @param {Switch} at */
  addPorts(at) {
    const { values, measureName } = this.view.scene;
    const busier = (/** @type {Way} */ way) => Math.max(values[way.id] ?? 0, values[way.id ^ 1] ?? 0);
    const ways = [...at.ways].sort((one, other) => busier(other) - busier(one) || one.port - other.port);
    addTable(
      this.answer,
      `${at.name} (${at.guid})`,
      [...ways, ...at.hosts],
      [
        ["to", (row) => ("to" in row ? row.to.name : row.name)],
        ["port", (row) => portName(at, row.port)],
        [`out: ${measureName}`, (row) => ("to" in row ? values[row.id] : "")],
        [`in: ${measureName}`, (row) => ("to" in row ? values[row.id ^ 1] : "")],
        ["its port", (row) => ("to" in row ? portName(row.to, row.toPort) : "")],
        ["speed", (row) => ("to" in row ? row.speed : "")],
      ],
      { choose: (row) => this.choose("to" in row ? row.to : at) },
    );
    // Its cables keep the colours of their loads.
    this.view.scene.groupOf(at).isOpen = true;
    this.view.scene.connect();
    this.view.highlights.found = [at, ...new Set(at.ways.map((way) => way.to))];
    this.view.focus([{ from: at }]);
  }

  showPath() {
    const names = this.ends.map(({ value }) => value);
    if (!names.join("").trim()) return this.clear();
    this.begin(() => this.showPath(), this.ends);
    const { routes } = this.view.scene;
    if (!routes) return void add(this.answer, "p", "These tables are too large for a page: weft path shows a route.");
    addPathBetween(this.answer, this.model, names, (holder, one, other) => {
      const marks = [
        [one, other],
        [other, one],
      ].flatMap(([from, to]) => {
        const { ways, arrives } = this.model.path(routes, from, to);
        const title = `From ${from.name} to ${to.name}${arrives ? "" : ": LOST"}`;
        if (ways.length === 0) add(holder, "h2", arrives ? `${title}: within ${from.at.name}` : title);
        addTable(holder, title, ways, this.wayColumns());
        return [{ from: from.at }, ...ways.map((way) => ({ ...way, isDirected: true }))];
      });
      this.view.focus(marks);
      this.bringIntoView();
    });
  }

  showLoop() {
    const { loop, loopHeading } = this.view.scene;
    add(this.answer, "h2", loopHeading, "fault");
    const tools = add(this.answer, "div", "", "tools");
    const list = add(this.answer, "ol");
    let step = 0;
    const go = (/** @type {number} */ to) => {
      step = (to + loop.length) % loop.length;
      [...list.children].forEach((item, i) => (item.ariaCurrent = i === step ? "step" : null));
      this.view.focus([loop[step]]);
    };
    addButton(tools, "Previous", () => go(step - 1));
    addButton(tools, "Next", () => go(step + 1)).id = "forward";
    loop.forEach(({ text }, i) => (add(list, "li", text).onclick = () => go(i)));
    go(0);
  }

  showLoads() {
    const { values, measureName, range } = this.view.scene;
    this.loads.replaceChildren();
    if (values.length === 0) return;
    add(this.loads, "h2", `Channels by ${measureName}`);
    const bins = new Array(range[1] > range[0] ? 30 : 1).fill(0);
    const width = (range[1] - range[0]) / bins.length;
    for (const value of values) ++bins[Math.min(bins.length - 1, Math.floor((value - range[0]) / (width || 1)))];
    const tallest = Math.max(...bins);
    const histogram = add(this.loads, "div", "", "histogram");
    bins.forEach((count, i) => {
      const bar = add(histogram, "div");
      bar.title = `${shown(count)} channels from ${shown(range[0] + i * width)} to ${shown(range[0] + (i + 1) * width)}`;
      bar.style.height = count === 0 ? "0" : `max(2px, ${(100 * count) / tallest}%)`;
    });
    add(
      this.loads,
      "p",
      `From ${shown(range[0])} to ${shown(range[1])}. The tallest bar has ${shown(tallest)} channels.`,
      "note",
    );
    const ways = [...this.model.ways].sort((one, other) => values[other.id] - values[one.id]);
    const columns = this.wayColumns();
    const choose = (/** @type {Way} */ way) =>
      this.point(
        [{ ...way, isDirected: true }],
        columns.map(([heading, value]) => [heading, shown(value(way))]),
      );
    // It has every channel, which on paper would be hundreds of pages.
    addTable(this.loads, "Busiest links", ways, columns, { choose, printsAll: false });
  }
}
