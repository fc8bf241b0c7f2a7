// Which part of the tree is in view, and how large. A pair holds the horizontal value, and then the vertical.

/** @typedef {[number, number]} Pair */

/** From this scale on, cards can be read. Below it nodes are drawn as symbols. */
export const CARD_SCALE = 0.5;
const LARGEST_SCALE = 3;
/** The pixels that stay free around the tree. */
const PADDING = 14;

/**
 * @param {(axis: number) => number} value
 * @returns {Pair}
 */
export function byAxis(value) {
  return [value(0), value(1)];
}

export class Camera {
  /** @type {Pair} The size of the view, in pixels. */
  view = [1, 1];
  /** @type {Pair} The size of the tree, in its own units, which are pixels at scale 1. */
  extent = [1, 1];
  /** @type {Pair} The point of the tree in the middle of the view. */
  centre = [0, 0];
  scale = 1;
  /** Whether the scale follows the tree, so that all of it stays in view. */
  keepsWhole = false;

  /** The scales at which the tree just fits each axis. */
  get fits() {
    return byAxis((axis) => Math.max(1, this.view[axis] - 2 * PADDING) / this.extent[axis]);
  }

  /** Symbols have no shape to keep, so a tree of them shrinks no further along an axis that it fits. */
  get scales() {
    return byAxis((axis) => Math.max(this.scale, Math.min(this.fits[axis], CARD_SCALE)));
  }

  get showsWhole() {
    return this.scale <= Math.min(...this.fits);
  }

  /** @param {Pair} point */
  toView(point) {
    const { scales } = this;
    return byAxis((axis) => (point[axis] - this.centre[axis]) * scales[axis] + this.view[axis] / 2);
  }

  /** @param {Pair} pixel */
  toTree(pixel) {
    const { scales } = this;
    return byAxis((axis) => (pixel[axis] - this.view[axis] / 2) / scales[axis] + this.centre[axis]);
  }

  /** @param {Pair} pixels */
  panBy(pixels) {
    this.centre = this.toTree(byAxis((axis) => this.view[axis] / 2 + pixels[axis]));
  }

  /**
   * Zooms, down to the whole tree, and keeps what is at `pixel` in its place.
   * @param {number} factor
   * @param {Pair} pixel
   */
  zoomBy(factor, pixel) {
    const point = this.toTree(pixel);
    const least = Math.min(this.scale, CARD_SCALE, ...this.fits);
    this.scale = Math.max(least, Math.min(LARGEST_SCALE, this.scale * factor));
    this.keepsWhole = factor < 1 && this.scale === least && this.scale < CARD_SCALE;
    const moved = this.toView(point);
    this.panBy(byAxis((axis) => moved[axis] - pixel[axis]));
  }

  /** Keeps the view on the tree. A tree that fits stands at the top, in the middle. */
  settle() {
    if (this.keepsWhole) this.scale = Math.min(1, ...this.fits);
    const { scales } = this;
    this.centre = byAxis((axis) => {
      const half = (this.view[axis] / 2 - PADDING) / scales[axis];
      if (2 * half >= this.extent[axis]) return axis === 0 ? this.extent[axis] / 2 : half;
      return Math.max(half, Math.min(this.extent[axis] - half, this.centre[axis]));
    });
  }
}
