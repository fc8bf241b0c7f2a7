// Turns the mouse, the wheel and fingers on an element into pans, zooms and taps.
import { byAxis } from "page/camera.js";

/** @import { Pair } from "page/camera.js" */

/**
 * Pixels count from the element's corner.
 * @typedef {object} GestureTarget
 * @property {(pixels: Pair) => void} pan
 * @property {(factor: number, pixel: Pair) => void} zoom
 * @property {(pixel: Pair) => void} tap
 */

/** A pointer that moves no more pixels than this has tapped. */
const TAP_DISTANCE = 6;
/** The pixels of one line, where a wheel counts in lines. */
const WHEEL_LINE = 30;

/**
 * @param {Pair} one
 * @param {Pair} other
 */
function distance(one, other) {
  return Math.hypot(one[0] - other[0], one[1] - other[1]);
}

/**
 * @param {SVGSVGElement} element
 * @param {GestureTarget} target
 */
export function watchGestures(element, target) {
  /** @type {Map<number, Pair>} Where each pointer that is down was last. */
  const pointers = new Map();
  /** @type {Pair | null} Where the only pointer went down, as long as it may be a tap. */
  let tapStart = null;

  /** @type {(event: MouseEvent) => Pair} */
  const pixelOf = (event) => {
    const { left, top } = element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    tapStart = pointers.size === 1 ? pixelOf(event) : null;
  });
  element.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), pixelOf(event)];
    if (from === undefined || (tapStart !== null && distance(tapStart, to) <= TAP_DISTANCE)) return;
    tapStart = null;
    pointers.set(event.pointerId, to);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    target.pan(byAxis((axis) => (from[axis] - to[axis]) / pointers.size));
    if (other === undefined) return;
    const middle = byAxis((axis) => (to[axis] + other[axis]) / 2);
    target.zoom(Math.max(1, distance(to, other)) / Math.max(1, distance(from, other)), middle);
  });
  element.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && tapStart !== null) target.tap(tapStart);
  });
  element.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));

  /** @param {WheelEvent} event */
  const turnWheel = (event) => {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE;
    // A pinch on a touchpad comes as small turns with the control key.
    const turn = Math.max(-200, Math.min(200, event.deltaY * unit * (event.ctrlKey ? 4 : 1)));
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) target.pan([event.deltaX * unit, 0]);
    else target.zoom(Math.exp(-turn / 400), pixelOf(event));
  };
  element.addEventListener("wheel", turnWheel, { passive: false });
}
