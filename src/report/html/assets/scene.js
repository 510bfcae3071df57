// What there is to draw for one arrangement, one measure and one set of open groups.

/**
 * @typedef {import("./model.js").Model} Model
 * @typedef {import("./model.js").Switch} Switch
 * @typedef {{ x: number, y: number }} Point
 * @typedef {Point & { name: string, members: Switch[], width: number, height: number, isOpen: boolean }} Group
 * @typedef {{ a: Point, b: Point, value: number, cables: number }} Line
 */

// Past this many, the lines between two groups are drawn as one.
const mostLines = 1500;

/** @param {number[]} values */
export function extent(values) {
  return values.reduce(([low, high], each) => [Math.min(low, each), Math.max(high, each)], [Infinity, -Infinity]);
}

export class Scene {
  /** @param {Model} model */
  constructor(model) {
    this.model = model;
    this.arrangement = model.data.arrangements[0];
    /** @type {Point[]} */
    this.places = [];
    /** @type {Group[]} */
    this.groups = [];
    /** @type {Line[]} */
    this.lines = [];
    /** @type {number[]} */
    this.values = [];
    this.range = [0, 0];
    this.measureName = "";
    /** @type {string[] | null} */
    this.routes = null;
    /** @type {(import("./model.js").Mark & { text: string })[]} */
    this.loop = [];
    this.loopHeading = "";
    this.isBundled = false;
    this.measure(0);
    this.arrange(0);
  }

  /** @param {number} position */
  arrange(position) {
    const { places, groups, spacing, folds } = (this.arrangement = this.model.data.arrangements[position]);
    this.places = places.map(([x, y]) => ({ x, y }));
    const isOpen = !folds || this.model.ways.length <= mostLines;
    this.groups = groups.map((name) => ({ name, members: [], x: 0, y: 0, width: 0, height: 0, isOpen }));
    for (const each of this.model.switches) this.groupOf(each).members.push(each);
    for (const group of this.groups) {
      const [left, right] = extent(group.members.map((each) => this.places[each.id].x));
      const [top, bottom] = extent(group.members.map((each) => this.places[each.id].y));
      Object.assign(group, {
        x: (left + right) / 2,
        y: (top + bottom) / 2,
        width: right - left + spacing,
        height: bottom - top + spacing,
      });
    }
    this.connect();
  }

  /** @param {number} position */
  measure(position) {
    const { data, switches } = this.model;
    if (data.measures.length === 0) return;
    const { name, values, routes, stepsHeading, steps } = data.measures[position];
    [this.measureName, this.values, this.loopHeading] = [name, values, stepsHeading];
    this.routes = routes === null ? null : data.routes[routes];
    this.loop = steps.map(([from, to, text]) => ({ from: switches[from], to: switches[to], isDirected: true, text }));
    this.range = values.length > 0 ? extent(values) : [0, 0];
  }

  /** @param {Switch} at */
  groupOf(at) {
    return this.groups[this.arrangement.places[at.id][2]];
  }

  // One line for all cables between two ends, with the value of the busiest direction, and the busiest lines last.
  connect() {
    const { ways } = this.model;
    this.isBundled = !this.arrangement.folds && ways.length > (this.model.data.grid ? 1 : 4) * mostLines;
    const ends = [...this.places, ...this.groups];
    const endOf = (/** @type {Switch} */ at, /** @type {Switch} */ other) => {
      const group = this.groupOf(at);
      const isMerged = !group.isOpen || (this.isBundled && group !== this.groupOf(other));
      return isMerged ? this.places.length + this.arrangement.places[at.id][2] : at.id;
    };
    /** @type {Map<number, Line>} */
    const lines = new Map();
    for (const { id, from, to } of ways) {
      const [a, b] = [endOf(from, to), endOf(to, from)];
      const key = Math.min(a, b) * ends.length + Math.max(a, b);
      const line = lines.get(key) ?? { a: ends[Math.min(a, b)], b: ends[Math.max(a, b)], value: -Infinity, cables: 0 };
      line.value = Math.max(line.value, this.values[id] ?? 0);
      line.cables += 0.5;
      lines.set(key, line);
    }
    this.lines = [...lines.values()].sort((one, other) => one.value - other.value);
  }
}
