// Zoom and pan by wheel, drag, pinch and keys. `stage` is as large as the scan, in the scan's own pixels.

const SLIP = 5; // screen pixels that a click may move
const LEGIBLE = 24; // screen pixels for the height of a word

export class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  size = [1, 1];
  drawing = null; // while this is a function, a drag draws a box and tells it
  #pointers = new Map();
  #start;

  constructor(frame, stage, ontap) {
    Object.assign(this, { frame, stage, ontap });
    frame.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    frame.addEventListener("pointerdown", (event) => this.#down(event));
    frame.addEventListener("pointermove", (event) => this.#move(event));
    frame.addEventListener("pointerup", (event) => this.#up(event));
    frame.addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
    frame.addEventListener("dblclick", (event) => this.zoom(2, this.#within(event), true));
    frame.addEventListener("keydown", (event) => {
      const [x, y] =
        { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key] ?? [];
      if (x == null || event.altKey) return;
      event.preventDefault();
      this.#set(this.x + 120 * x, this.y + 120 * y, this.scale, true);
    });
  }

  get #room() {
    return [this.frame.clientWidth, this.frame.clientHeight];
  }

  get #whole() {
    return 0.95 * Math.min(...this.#room.map((side, axis) => side / this.size[axis]));
  }

  onScan(event) {
    const [x, y] = this.#within(event);
    return [(x - this.x) / this.scale, (y - this.y) / this.scale].map((value, axis) =>
      Math.round(clamp(value, 0, this.size[axis])),
    );
  }

  zoom(factor, [x, y] = this.#room.map((side) => side / 2), glide = true) {
    factor = clamp(this.scale * factor, 0.7 * this.#whole, Math.max(6, 4 * this.#whole)) / this.scale;
    this.#set(x - (x - this.x) * factor, y - (y - this.y) * factor, this.scale * factor, glide);
  }

  showWhole(glide = true) {
    const [x, y] = this.#room.map((side, axis) => (side - this.size[axis] * this.#whole) / 2);
    this.#set(x, y, this.#whole, glide);
  }

  // The box's full width, from its top.
  showWidth([left, top, right]) {
    const [width, height] = this.#room;
    const scale = clamp((0.92 * width) / (right - left), this.#whole, (2 * width) / this.size[0]);
    const spare = height - this.size[1] * scale;
    this.#set(
      width / 2 - (scale * (left + right)) / 2,
      spare > 0 ? spare / 2 : clamp(32 - top * scale, spare, 0),
      scale,
      false,
    );
  }

  // Zoom in only if the box is too small to read, and pan only along an axis on which it is out of sight.
  reveal(box) {
    const legible = Math.min(
      LEGIBLE / (box[3] - box[1] || 1),
      (0.9 * this.#room[0]) / (box[2] - box[0] || 1),
    );
    if (this.scale < 0.6 * legible) this.zoom(legible / this.scale);
    const [x, y] = [this.x, this.y].map((shift, axis) => {
      const [low, high, side] = [box[axis] * this.scale, box[axis + 2] * this.scale, this.#room[axis]];
      const margin = axis ? 0.12 * side : 0;
      const spare = side - this.size[axis] * this.scale;
      return low + shift >= margin && high + shift <= side - margin
        ? shift
        : clamp((side - low - high) / 2, Math.min(spare, 0), Math.max(spare, 0));
    });
    this.#set(x, y, this.scale, true);
  }

  #set(x, y, scale, glide) {
    // A corner of the scan always stays in sight.
    [this.x, this.y] = [x, y].map((shift, axis) =>
      clamp(shift, 60 - this.size[axis] * scale, this.#room[axis] - 60),
    );
    this.scale = scale;
    this.stage.classList.toggle("gliding", glide);
    this.stage.style.transform = `translate(${this.x}px, ${this.y}px) scale(${scale})`;
    this.stage.style.setProperty("--pixel", `${1 / scale}px`);
  }

  #within({ clientX, clientY }) {
    const { left, top } = this.frame.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  #wheel(event) {
    event.preventDefault();
    const unit = event.deltaMode ? 30 : 1;
    // A trackpad's pinch comes as a wheel with Ctrl held.
    if (event.ctrlKey || event.metaKey)
      this.zoom(Math.exp(-clamp(event.deltaY * unit, -25, 25) / 100), this.#within(event), false);
    else this.#set(this.x - event.deltaX * unit, this.y - event.deltaY * unit, this.scale, false);
  }

  #down(event) {
    if (event.button) return;
    this.frame.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, this.#within(event));
    this.#start = { screen: this.#within(event), scan: this.onScan(event), moved: this.#pointers.size > 1 };
  }

  #move(event) {
    const [before, now] = [this.#pointers.get(event.pointerId), this.#within(event)];
    if (!before) return;
    this.#pointers.set(event.pointerId, now);
    this.#start.moved ||= distance(now, this.#start.screen) > SLIP;
    const other = [...this.#pointers.values()].find((point) => point !== now);
    if (other) this.zoom(distance(now, other) / (distance(before, other) || 1), other, false);
    else if (this.drawing) this.drawing([this.#start.scan, this.onScan(event)], false);
    else this.#set(this.x + now[0] - before[0], this.y + now[1] - before[1], this.scale, false);
  }

  #up(event) {
    if (!this.#pointers.delete(event.pointerId)) return;
    if (!this.#start.moved) this.ontap(event);
    else this.drawing?.([this.#start.scan, this.onScan(event)], true);
  }
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const distance = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);
