// How far a drawing is enlarged and moved, by Ctrl and the wheel, by dragging, and by pinching.
// The wheel alone scrolls the page, and so does a finger while all is shown.

const mostScale = 200;
// A shakier click is a drag.
const clickPixels = 4;

export class Zoom {
  /**
   * @param {HTMLElement} surface
   * @param {() => void} onChange
   */
  constructor(surface, onChange) {
    this.surface = surface;
    this.onChange = onChange;
    this.scale = 1;
    this.left = 0;
    this.top = 0;
    this.dragged = 0;
    /** @type {Map<number, PointerEvent>} */
    this.pointers = new Map();
    surface.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 40);
      this.enlarge(2 ** (-pixels / 400), event.offsetX, event.offsetY);
    };
    surface.onpointerdown = (event) => {
      if (event.button !== 0) return;
      surface.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, event);
      this.dragged = 0;
    };
    surface.onpointermove = (event) => this.follow(event);
    surface.onpointerup = surface.onpointercancel = (event) => this.pointers.delete(event.pointerId);
  }

  get wasDragged() {
    return this.dragged > clickPixels;
  }

  /** @param {PointerEvent} now */
  follow(now) {
    const before = this.pointers.get(now.pointerId);
    if (!before) return;
    const other = [...this.pointers.values()].find((each) => each !== before);
    this.pointers.set(now.pointerId, now);
    const distance = (/** @type {PointerEvent} */ a, /** @type {PointerEvent} */ b) =>
      Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    this.dragged += distance(before, now);
    if (!other) return this.move(now.clientX - before.clientX, now.clientY - before.clientY);
    this.enlarge(distance(now, other) / Math.max(1, distance(before, other)), other.offsetX, other.offsetY);
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  move(right, down) {
    this.left += right;
    this.top += down;
    this.onChange();
  }

  /**
   * The point (x, y) stays where it is, unless all is shown.
   * @param {number} factor
   * @param {number} x
   * @param {number} y
   */
  enlarge(factor, x, y) {
    const scale = Math.max(1, Math.min(mostScale, this.scale * factor));
    const change = scale / this.scale;
    [this.left, this.top] = scale === 1 ? [0, 0] : [x + (this.left - x) * change, y + (this.top - y) * change];
    this.scale = scale;
    this.surface.style.touchAction = scale === 1 ? "" : "none";
    this.onChange();
  }
}
