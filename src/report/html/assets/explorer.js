// Asking the fabric: search, a switch's ports, the path between two hosts, and the steps of a loop.
import { add, addButton, addInput, matcher, shown } from "./dom.js";
import { Model, portName } from "./model.js";
import { addTable } from "./table.js";
import { View } from "./view.js";

/**
 * @typedef {import("./model.js").Switch} Switch
 * @typedef {import("./model.js").Host} Host
 * @typedef {import("./model.js").Way} Way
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
    this.ends = data.routes
      ? ["Path from host", "to host"].map((label) => addInput(tools, label, () => this.showPath()))
      : [];
    addButton(tools, "Clear", () => this.clear());
    const stepper = add(parent, "div", "", "tools");
    this.view = new View(parent, this.model);
    this.details = add(parent, "div");
    this.details.ariaLive = "polite";
    this.found = add(parent, "div");
    this.loads = add(parent, "div");
    this.view.onChoose = (at) => this.choose(at);
    this.view.onMeasure = () => {
      this.clear();
      this.showLoads();
    };
    this.showLoads();
    if (data.steps.length > 0) this.addStepper(stepper);
    addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.clear();
      if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
      event.preventDefault();
      this.search.focus();
    });
  }

  clear() {
    for (const input of [this.search, ...this.ends]) input.value = "";
    this.details.replaceChildren();
    this.find("");
    this.view.focus([]);
  }

  /** @param {import("./model.js").Mark[]} marks */
  point(marks) {
    this.view.focus(marks);
    this.view.canvas.scrollIntoView({ block: "nearest" });
  }

  /** @param {string} query */
  lookUp(query) {
    const matches = matcher(query);
    return query.trim() ? this.model.named.filter(({ text }) => matches(text)).map(({ node }) => node) : [];
  }

  /** @param {string} query */
  find(query) {
    const nodes = this.lookUp(query);
    const switchOf = (/** @type {Switch | Host} */ node) => ("at" in node ? node.at : node);
    this.found.replaceChildren();
    if (query.trim() && nodes.length === 0) add(this.found, "p", "Nothing matches.", "note");
    addTable(
      this.found,
      "Found",
      nodes,
      [
        ["name", (node) => node.name],
        ["GUID", (node) => node.guid],
        ["LID", (node) => node.lid],
        ["on", (node) => ("at" in node ? `${node.at.name} port ${portName(node.at, node.port)}` : "")],
      ],
      { choose: (node) => this.choose(switchOf(node)) },
    );
    this.view.highlights.found = [...new Set(nodes.map(switchOf))];
    if (nodes.length === 1) return this.choose(switchOf(nodes[0]), false);
    this.view.draw();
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
  choose(at, scrolls = true) {
    const { values, measureName } = this.view.scene;
    const busier = (/** @type {Way} */ way) => Math.max(values[way.id] ?? 0, values[way.id ^ 1] ?? 0);
    const ways = [...at.ways].sort((one, other) => busier(other) - busier(one) || one.port - other.port);
    this.details.replaceChildren();
    addTable(
      this.details,
      `${at.name} (${at.guid})`,
      [...ways, ...at.hosts],
      [
        ["to", (row) => ("to" in row ? row.to.name : row.name)],
        ["port", (row) => portName(at, row.port)],
        ["its port", (row) => ("to" in row ? portName(row.to, row.toPort) : "")],
        ["speed", (row) => ("to" in row ? row.speed : "")],
        [`out: ${measureName}`, (row) => ("to" in row ? values[row.id] : "")],
        [`in: ${measureName}`, (row) => ("to" in row ? values[row.id ^ 1] : "")],
      ],
      { choose: (row) => this.choose("to" in row ? row.to : at) },
    );
    // Its cables keep the colours of their loads.
    this.view.scene.groupOf(at).isOpen = true;
    this.view.scene.connect();
    const marks = [at, ...new Set(at.ways.map((way) => way.to))].map((from) => ({ from }));
    this.view.highlights.found = marks.map(({ from }) => from);
    this.view.focus(marks.slice(0, 1));
    if (scrolls) this.view.canvas.scrollIntoView({ block: "nearest" });
  }

  showPath() {
    const [source, destination] = this.ends.map(({ value }) => {
      const hosts = this.lookUp(value).filter((node) => "at" in node);
      return hosts.find(({ name }) => name === value || name.split(" ")[0] === value) ?? hosts.at(0);
    });
    this.details.replaceChildren();
    if (!source || !destination) return this.view.focus([]);
    const marks = [
      [source, destination],
      [destination, source],
    ].flatMap(([from, to]) => {
      const { ways, arrives } = this.model.path(from, to);
      const title = `From ${from.name} to ${to.name}${arrives ? "" : ": LOST"}`;
      if (ways.length === 0) add(this.details, "h2", arrives ? `${title}: within ${from.at.name}` : title);
      addTable(this.details, title, ways, this.wayColumns());
      return [{ from: from.at }, ...ways];
    });
    this.view.focus(marks);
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
    addTable(this.loads, "Busiest links", ways, this.wayColumns(), { choose: (way) => this.point([way]) });
  }

  /** @param {HTMLElement} tools */
  addStepper(tools) {
    const { steps, stepsHeading } = this.model.data;
    const marks = steps.map(([from, to]) => ({ from: this.model.switches[from], to: this.model.switches[to] }));
    this.view.highlights.faults.push(...marks);
    let step = 0;
    const go = (/** @type {number} */ by) => {
      step = (step + by + steps.length) % steps.length;
      text.textContent = `${step + 1} of ${steps.length}: ${steps[step][2]}`;
      this.view.focus([marks[step], { from: marks[step].to }]);
    };
    add(tools, "strong", stepsHeading, "fault");
    addButton(tools, "Previous", () => go(-1));
    addButton(tools, "Next", () => go(1)).id = "forward";
    const text = add(tools, "span");
    go(0);
  }
}
