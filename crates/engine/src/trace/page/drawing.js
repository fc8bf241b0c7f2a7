// A scene's tree, laid out in the tree's own units: where each node is, and the lines between them.
import { CARD } from "page/cards.js";
import { columnsOf } from "page/layout.js";
import { nodes } from "page/trace.js";

/** @import { Pair } from "page/camera.js" */
/** @import { Scene } from "page/scene.js" */
/** @import { TreeNode } from "page/trace.js" */

/** @type {Pair} From one column to the next, and from one depth to the next. */
export const PITCH = [CARD.width + 10, CARD.height + 32];

export class Drawing {
  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.columns = columnsOf(scene.tree);
    const deepest = Math.max(...scene.tree.map((node) => node.g));
    /** @type {Pair} */
    this.extent = [(Math.max(...this.columns) + 1) * PITCH[0], deepest * PITCH[1] + CARD.height];
  }

  /** @param {number} number */
  has(number) {
    return this.columns[number - this.scene.tree[0].number] !== undefined;
  }

  /**
   * The middle of a node.
   * @param {number} number
   * @returns {Pair}
   */
  placeOf(number) {
    const column = this.columns[number - this.scene.tree[0].number];
    return [(column + 0.5) * PITCH[0], nodes[number].g * PITCH[1] + CARD.height / 2];
  }

  /**
   * The nodes that lie in a rectangle, or whose line to their parent may cross it.
   * @param {Pair} least
   * @param {Pair} most
   */
  edgesWithin(least, most) {
    return this.scene.tree.filter(({ number, parent }) => {
      const [from, to] = [this.placeOf(parent ?? number), this.placeOf(number)];
      const isAcross = Math.max(from[0], to[0]) >= least[0] && Math.min(from[0], to[0]) <= most[0];
      return isAcross && to[1] >= least[1] && from[1] <= most[1];
    });
  }

  /**
   * An SVG path from each of `children` to its parent. Between cards it has right angles.
   * @param {TreeNode[]} children
   * @param {Pair} scales
   * @param {boolean} isBetweenCards
   */
  lines(children, scales, isBetweenCards) {
    /** @type {(number: number, axis: number) => number} */
    const pixel = (number, axis) => Math.round(this.placeOf(number)[axis] * scales[axis]);
    const drop = Math.round((CARD.height / 2 + 12) * scales[1]);
    // In a small picture of a large tree, most lines fall on the pixels of another.
    const lines = new Set();
    for (const { number, parent } of children) {
      if (parent === null) continue;
      const [x, y] = [pixel(number, 0), pixel(number, 1)];
      lines.add(`M${pixel(parent, 0)} ${pixel(parent, 1)}${isBetweenCards ? `v${drop}H${x}V${y}` : `L${x} ${y}`}`);
    }
    return [...lines].join("");
  }
}
