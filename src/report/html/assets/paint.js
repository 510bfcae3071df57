// Draws a scene on a canvas, in the pixels of the screen, so that lines and labels keep their size under any zoom.

/**
 * @typedef {import("./scene.js").Scene} Scene
 * @typedef {import("./scene.js").Point} Point
 * @typedef {import("./model.js").Switch} Switch
 * @typedef {import("./model.js").Mark} Mark
 * @typedef {{ width: number, height: number, scale: number, project: (point: Point) => Point }} Frame
 * @typedef {{ faults: Mark[], focus: Mark[], found: Switch[] }} Highlights
 */

// Lightness changes steadily along both, so they read without colour vision. The busiest stand out from the page.
const lightScale = ["#cfe3ee", "#86b6d6", "#5672b8", "#5b2a86", "#1f0433"];
const darkScale = ["#26365c", "#3b6a8f", "#35a08a", "#9fd65a", "#fff59b"];
const shades = 24;
// A canvas takes about a microsecond for each pixel of a line, so the least loaded give way first.
const mostLinesDrawn = 4000;

export function pageColours() {
  const style = getComputedStyle(document.documentElement);
  const [ink, paper, faint, fault, focus] = ["ink", "paper", "faint", "fault", "focus"].map((name) =>
    style.getPropertyValue(`--${name}`),
  );
  return { ink, paper, faint, fault, focus, stops: style.colorScheme === "dark" ? darkScale : lightScale };
}

class Painter {
  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Scene} scene
   * @param {Frame} frame
   */
  constructor(pen, scene, frame) {
    this.pen = pen;
    this.scene = scene;
    this.frame = frame;
    this.colours = pageColours();
    this.spacing = scene.arrangement.spacing * frame.scale;
    this.radius = Math.min(7, Math.max(1.2, this.spacing / 3.2));
    /** @type {[left: number, right: number, y: number][]} */
    this.labelled = [];
  }

  /**
   * @param {Point} a
   * @param {Point} b
   */
  isInView(a, b = a) {
    const { width, height } = this.frame;
    return (
      Math.max(a.x, b.x) >= 0 && Math.min(a.x, b.x) <= width && Math.max(a.y, b.y) >= 0 && Math.min(a.y, b.y) <= height
    );
  }

  /**
   * On a grid a line that skips switches is bent, or it would hide those under it.
   * @param {Point} a
   * @param {Point} b
   * @returns {Point} its middle
   */
  trace(a, b) {
    const [dx, dy] = [b.x - a.x, b.y - a.y];
    const length = Math.hypot(dx, dy);
    const isBent = this.scene.model.data.grid && length >= 1.5 * this.spacing;
    const bend = isBent ? (Math.sign(dx || dy) * 0.7 * this.spacing) / length : 0;
    this.pen.moveTo(a.x, a.y);
    if (isBent) this.pen.quadraticCurveTo(a.x + dx / 2 + dy * bend, a.y + dy / 2 - dx * bend, b.x, b.y);
    else this.pen.lineTo(b.x, b.y);
    return { x: a.x + (dx + dy * bend) / 2, y: a.y + (dy - dx * bend) / 2 };
  }

  /**
   * Its tip is a little past the middle, so that those of a cable's two directions stay apart.
   * @param {Point} a
   * @param {Point} b
   */
  arrow(a, b) {
    const { x, y } = this.trace(a, b);
    const length = Math.hypot(b.x - a.x, b.y - a.y) || 1;
    const [dx, dy] = [(5 * (b.x - a.x)) / length, (5 * (b.y - a.y)) / length];
    this.pen.moveTo(x + dx / 2 + dy, y + dy / 2 - dx);
    this.pen.lineTo(x + 2 * dx, y + 2 * dy);
    this.pen.lineTo(x + dx / 2 - dy, y + dy / 2 + dx);
  }

  /**
   * Hosts are not drawn, so the cable to one ends below its switch, in a direction that follows from its port.
   * @param {import("./model.js").Host} host
   */
  placeOfHost({ at, port }) {
    const { x, y } = this.placeOf(at);
    const angle = (((port * 0.618) % 1) - 0.5) * 1.8;
    return { x: x + 24 * Math.sin(angle), y: y + 24 * Math.cos(angle) };
  }

  /** @returns {number} how many lines in view were left out */
  lines() {
    const { pen, scene, frame } = this;
    const { stops } = this.colours;
    const colour = (/** @type {number} */ share) => {
      const position = Math.min(share, 0.9999) * (stops.length - 1);
      const [from, to] = stops.slice(Math.floor(position));
      const mixed = [1, 3, 5].map((digit) => {
        const [one, other] = [from, to].map((stop) => parseInt(stop.slice(digit, digit + 2), 16));
        return one + (other - one) * (position % 1);
      });
      return `rgb(${mixed})`;
    };
    const [low, high] = scene.range;
    const inView = scene.lines
      .map((line) => ({ line, a: frame.project(line.a), b: frame.project(line.b) }))
      .filter(({ a, b }) => this.isInView(a, b));
    const drawn = inView.slice(-mostLinesDrawn);
    const palette = Array.from({ length: shades + 1 }, (_, i) => colour(i / shades));
    for (const { line, a, b } of drawn) {
      pen.strokeStyle = palette[Math.round(shades * (high > low ? (line.value - low) / (high - low) : 0.3))];
      pen.lineWidth = drawn.length > 400 ? 0.7 : 1.3 + Math.min(2, Math.log2(line.cables) / 3);
      pen.beginPath();
      this.trace(a, b);
      pen.stroke();
    }
    return inView.length - drawn.length;
  }

  /**
   * Unless it would cover another.
   * @param {string} text
   * @param {Point} at
   */
  label(text, at) {
    if (!this.isInView(at) || this.labelled.length > 300) return;
    const half = this.pen.measureText(text).width / 2 + 3;
    const x = Math.max(half, Math.min(this.frame.width - half, at.x));
    if (this.labelled.some(([left, right, y]) => Math.abs(y - at.y) < 13 && x + half > left && x - half < right))
      return;
    this.labelled.push([x - half, x + half, at.y]);
    Object.assign(this.pen, { lineWidth: 3, strokeStyle: this.colours.paper, fillStyle: this.colours.ink });
    this.pen.strokeText(text, x, at.y);
    this.pen.fillText(text, x, at.y);
  }

  /** @param {Switch} at */
  placeOf(at) {
    return this.frame.project(this.scene.places[at.id]);
  }

  /**
   * @param {Switch[]} switches
   * @param {number} radius
   */
  circles(switches, radius) {
    this.pen.beginPath();
    for (const at of switches.map((each) => this.placeOf(each)).filter((each) => this.isInView(each))) {
      this.pen.moveTo(at.x + radius, at.y);
      this.pen.arc(at.x, at.y, radius, 0, 2 * Math.PI);
    }
  }

  groups() {
    const { pen, frame, colours } = this;
    for (const group of this.scene.groups) {
      const { x, y } = frame.project(group);
      const [width, height] = [group.width * frame.scale, group.height * frame.scale];
      Object.assign(pen, { fillStyle: colours.paper, strokeStyle: colours.faint, lineWidth: 1, globalAlpha: 0.85 });
      if (!group.isOpen) pen.fillRect(x - width / 2, y - height / 2, width, height);
      pen.globalAlpha = 1;
      if (this.scene.arrangement.folds) pen.strokeRect(x - width / 2, y - height / 2, width, height);
      pen.fillStyle = group.isOpen ? colours.ink : colours.faint;
      this.circles(group.members, this.radius);
      pen.fill();
    }
  }

  /**
   * @param {Mark[]} marks
   * @param {string} colour
   * @param {number} width
   */
  marks(marks, colour, width) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: colour, lineWidth: width });
    for (const isMissing of [false, true]) {
      pen.setLineDash(isMissing ? [5, 4] : []);
      pen.beginPath();
      for (const { from, to, host, isDirected } of marks.filter((mark) => Boolean(mark.isMissing) === isMissing)) {
        if (to) this[isDirected ? "arrow" : "trace"](this.placeOf(from), this.placeOf(to));
        if (!host) continue;
        const end = this.placeOfHost(host);
        pen.moveTo(this.placeOf(from).x, this.placeOf(from).y);
        pen.lineTo(end.x, end.y);
        pen.rect(end.x - 2, end.y - 2, 4, 4);
      }
      pen.stroke();
    }
    pen.setLineDash([]);
    this.circles(
      marks.filter(({ from, to, host }) => (!to && !host) || to === from).map(({ from }) => from),
      this.radius + 4,
    );
    pen.stroke();
  }

  /** @param {Mark[]} first */
  labels(first) {
    const { scene, frame } = this;
    const name = (/** @type {Switch} */ at) => {
      const { x, y } = this.placeOf(at);
      this.label(at.name.replace(/^MF0;|:[^:]*\/U\d+(?=$| )|, the leaf of .*(?=\)$)/g, ""), {
        x,
        y: y - this.radius - 5,
      });
    };
    for (const { from, to, host } of first.slice(0, 100)) {
      name(from);
      if (to) name(to);
      if (host) this.label(host.name, { ...this.placeOfHost(host), y: this.placeOfHost(host).y + 14 });
    }
    for (const group of scene.groups) {
      if (group.name)
        this.label(group.name, {
          ...frame.project(group),
          y: frame.project({ x: 0, y: group.y + group.height / 2 }).y + 13,
        });
    }
    if (this.spacing > 28) scene.model.switches.forEach(name);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 * @param {Frame} frame
 * @param {Highlights} highlights
 * @returns {number} how many lines in view were left out
 */
export function paint(pen, scene, frame, { faults, focus, found }) {
  const painter = new Painter(pen, scene, frame);
  pen.clearRect(0, 0, frame.width, frame.height);
  Object.assign(pen, { font: "11px system-ui, sans-serif", textAlign: "center", lineJoin: "round" });
  const leftOut = painter.lines();
  painter.groups();
  painter.marks(faults, painter.colours.fault, 2);
  painter.marks(scene.loop, painter.colours.fault, 2);
  painter.marks(
    found.slice(0, 1000).map((from) => ({ from })),
    painter.colours.focus,
    1,
  );
  painter.marks(focus, painter.colours.focus, focus.length > 20 ? 1.2 : 3);
  painter.labels([...focus, ...faults.slice(0, 20)]);
  return leftOut;
}
