// The drawing of the fabric, with its zoom, its legend and what is highlighted on it.
import { add, addButton, addChoice, shown } from "./dom.js";
import { pageColours, paint } from "./paint.js";
import { extent, Scene } from "./scene.js";
import { Zoom } from "./zoom.js";

/**
 * @typedef {import("./model.js").Switch} Switch
 * @typedef {import("./scene.js").Point} Point
 */

export class View {
  /**
   * @param {HTMLElement} parent
   * @param {import("./model.js").Model} model
   */
  constructor(parent, model) {
    this.scene = new Scene(model);
    /** @type {import("./paint.js").Highlights} */
    this.highlights = { faults: [], focus: [], found: [] };
    /** @type {(at: Switch) => void} */
    this.onChoose = () => {};
    this.onMeasure = () => {};
    const tools = add(parent, "div", "", "tools");
    this.canvas = add(parent, "canvas");
    Object.assign(this.canvas, {
      tabIndex: 0,
      role: "img",
      ariaLabel: "The fabric. Arrow keys move it, + and - zoom, and 0 shows all.",
    });
    this.legend = add(parent, "p", "", "note");
    this.zoom = new Zoom(this.canvas, () => this.draw());
    this.addTools(tools);
    this.listen();
  }

  /** @param {HTMLElement} tools */
  addTools(tools) {
    const { scene } = this;
    const { arrangements, measures } = scene.model.data;
    addButton(tools, "Zoom in", () => this.zoomBy(1.6));
    addButton(tools, "Zoom out", () => this.zoomBy(1 / 1.6));
    addButton(tools, "Show all", () => this.zoomBy(0));
    if (scene.arrangement.folds) {
      addButton(tools, "Open or close all groups", () => {
        const isOpen = scene.groups.some((group) => !group.isOpen);
        for (const group of scene.groups) group.isOpen = isOpen;
        this.reconnect();
      });
    }
    addChoice(
      tools,
      "Group by",
      arrangements.map(({ name }) => name),
      (position) => {
        scene.arrange(position);
        this.zoomBy(0);
      },
    );
    addChoice(
      tools,
      "Colour by",
      measures.map(({ name }) => name),
      (position) => {
        scene.measure(position);
        this.reconnect();
        this.onMeasure();
      },
    );
  }

  listen() {
    const { canvas } = this;
    canvas.onclick = (event) => {
      // A drag ends in a click too.
      if (this.zoom.wasDragged) return;
      const { at, group } = this.under(event);
      if (at && this.scene.groupOf(at).isOpen) return this.onChoose(at);
      if (!group) return;
      group.isOpen = !group.isOpen;
      this.reconnect();
    };
    canvas.onmousemove = (event) => {
      const { at, group } = this.under(event);
      canvas.title = at ? `${at.name} (${at.guid})` : (group?.name ?? "");
      canvas.style.cursor = at || group ? "pointer" : "grab";
    };
    canvas.onkeydown = (event) => {
      const move = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
      const factor = { "+": 1.6, "=": 1.6, "-": 1 / 1.6, 0: 0 }[event.key];
      if (event.ctrlKey || event.metaKey || (!move && factor === undefined)) return;
      event.preventDefault();
      if (move) this.zoom.move(move[0], move[1]);
      if (factor !== undefined) this.zoomBy(factor);
    };
    addEventListener("resize", () => this.draw());
  }

  /** @returns {import("./paint.js").Frame} */
  frame() {
    const width = this.canvas.clientWidth;
    const fit = width / this.scene.model.data.width;
    const scale = fit * this.zoom.scale;
    const { left, top } = this.zoom;
    const project = (/** @type {Point} */ { x, y }) => ({ x: left + x * scale, y: 10 + top + y * scale });
    return { width, height: Math.ceil(fit * this.scene.arrangement.height) + 40, scale, project };
  }

  /** @param {MouseEvent} event */
  under({ offsetX, offsetY }) {
    const { scene } = this;
    const { project, scale } = this.frame();
    const distances = scene.places.map(project).map(({ x, y }) => Math.hypot(x - offsetX, y - offsetY));
    const [least] = extent(distances);
    const group = scene.groups.find((each) => {
      const { x, y } = project(each);
      return (
        scene.arrangement.folds &&
        2 * Math.abs(x - offsetX) < each.width * scale &&
        2 * Math.abs(y - offsetY) < each.height * scale
      );
    });
    return { at: least < 9 ? scene.model.switches[distances.indexOf(least)] : undefined, group };
  }

  /** @param {number} factor about the middle; 0 shows all */
  zoomBy(factor) {
    const { width, height } = this.frame();
    this.zoom.enlarge(factor, width / 2, height / 2);
  }

  /**
   * Highlights them, and brings them into view.
   * @param {import("./model.js").Mark[]} marks
   */
  focus(marks) {
    this.highlights.focus = marks;
    this.reveal(marks.flatMap(({ from, to }) => (to ? [from, to] : [from])));
  }

  /** @param {Switch[]} switches */
  highlight(switches) {
    this.highlights.found = switches;
    this.reveal(switches);
  }

  /**
   * Moves to them if some are out of view, and shows all if they would not fit.
   * @param {Switch[]} switches
   */
  reveal(switches) {
    const { project, width, height } = this.frame();
    const places = switches.map((at) => project(this.scene.places[at.id]));
    const [left, right] = extent(places.map(({ x }) => x));
    const [top, bottom] = extent(places.map(({ y }) => y));
    if (left >= 0 && top >= 0 && right <= width && bottom <= height) return this.draw();
    if (this.zoom.scale === 1 || right - left > width || bottom - top > height) return this.zoomBy(0);
    this.zoom.move((width - left - right) / 2, (height - top - bottom) / 2);
  }

  reconnect() {
    this.scene.connect();
    this.draw();
  }

  draw() {
    const frame = this.frame();
    const { canvas, scene, legend } = this;
    const [width, height] = [frame.width, frame.height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    const leftOut = paint(pen, scene, frame, this.highlights);
    legend.replaceChildren();
    if (scene.measureName) {
      legend.append(`${scene.measureName}: ${shown(scene.range[0])} `);
      add(legend, "span", "", "scale").style.background = `linear-gradient(to right, ${pageColours().stops})`;
      legend.append(` ${shown(scene.range[1])}. A line has the colour of its busiest cable. `);
    }
    if (this.highlights.faults.length > 0)
      add(legend, "span", "Marked: what the tables list, with missing cables dashed. ", "fault");
    if (scene.isBundled) legend.append("Cables between groups are bundled. ");
    if (leftOut > 0) legend.append(`The ${shown(leftOut)} least loaded lines are left out: zoom in for them. `);
    legend.append(
      scene.arrangement.folds
        ? "Click a group to open it, and a switch for its ports."
        : "Click a switch for its ports.",
      " Ctrl and the wheel zoom.",
    );
  }
}
