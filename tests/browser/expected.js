// Compares what a trace page shows with the records of `slidepdb trace --format json`.
import assert from "node:assert/strict";
import { slidepdb } from "./browser.js";

/** @import { Shown } from "./shown.js" */

/**
 * @typedef {{ number: number, board: number[], g: number, h: number, f: number }} NodeRecord
 * @typedef {NodeRecord & { parent?: number, move?: string, fate?: string, says?: string }} ChildRecord
 * @typedef {object} StepRecord
 * @property {number} step
 * @property {number | null} iteration
 * @property {number | null} bound
 * @property {string} action
 * @property {string} why
 * @property {NodeRecord} node
 * @property {ChildRecord[]} children
 * @property {NodeRecord[]} open
 * @property {NodeRecord[]} closed
 * @property {string | null} moves
 */

/** @type {(nodes: NodeRecord[], node: NodeRecord) => boolean} */
const has = (nodes, node) => nodes.some((other) => other.number === node.number);

export class Expected {
  /** @param {string} line The command's arguments. */
  constructor(line) {
    const lines = slidepdb(`${line} --format json`).trim().split("\n");
    /** @type {StepRecord[]} */
    this.steps = lines.map((record) => JSON.parse(record));
    this.isInformed = !/--algorithm (bfs|dfs|iddfs)/.test(line);
  }

  /**
   * The steps of the iteration of `step`, up to that one.
   * @param {StepRecord} step
   */
  stepsUpTo(step) {
    return this.steps.slice(0, step.step).filter((earlier) => earlier.iteration === step.iteration);
  }

  /**
   * @param {StepRecord} step
   * @returns {ChildRecord[]}
   */
  treeAt(step) {
    const steps = this.stepsUpTo(step);
    return [steps[0].node, ...steps.flatMap((earlier) => earlier.children)];
  }

  /**
   * The nodes that the bound has cut up to `step`, and the first of them with the lowest f.
   * @param {StepRecord} step
   */
  cutAt(step) {
    const left = this.stepsUpTo(step).flatMap((earlier) => (earlier.action === "leave" ? [earlier.node] : []));
    const cut = step.bound === null ? [] : this.treeAt(step).filter((node) => node.fate === "cut" || has(left, node));
    return { cut, lowest: this.isInformed ? cut.toSorted((one, other) => one.f - other.f).at(0) : undefined };
  }

  /**
   * @param {ChildRecord} node
   * @param {StepRecord} step
   */
  wordFor(node, step) {
    const action = this.stepsUpTo(step).find((earlier) => earlier.node.number === node.number)?.action;
    const isReplaced = this.treeAt(step).some((other) => other.says?.match(/#(\d+)/)?.[1] === `${node.number}`);
    if (action === "goal" || node.fate === "best" || step.moves === "") return "goal";
    if (node.number === step.node.number) return "taken";
    if (node.number === this.cutAt(step).lowest?.number) return "lowest";
    if (node.fate === "cut" || (step.action === "discard" && has(step.open, node))) return "cut";
    if (node.fate === "known") return "repeat";
    if (isReplaced) return "replaced";
    if (has(step.open, node) || has(step.children, node)) return "OPEN";
    if (has(step.closed, node)) return "CLOSED";
    return action === "leave" ? "limit" : "searched";
  }

  /** @param {NodeRecord} node */
  label({ g, h, f }) {
    return this.isInformed ? `g=${g} h=${h} f=${f}` : `depth=${g}`;
  }

  /**
   * Requires that the page shows the step with this `number`. A large tree has only the cards near the view.
   * @param {Shown} shown
   * @param {number} number
   */
  check(shown, number) {
    const step = this.steps[number - 1];
    assert.equal(shown.step, number);
    assert.ok(shown.why.startsWith(step.why), shown.why);
    assert.ok(this.isInformed || !/\b[hf]\b/.test(`${shown.why} ${shown.iteration} ${shown.children} ${shown.key}`));
    const children = step.children.map((one) => `${one.move} #${one.number} ${this.label(one)}: ${one.says}`);
    assert.deepEqual(shown.children, children);
    assert.equal(shown.result === "", number < this.steps.length);
    assert.equal(shown.showsSolution, step.moves !== null);
    assert.ok(shown.fitsScreen, "the tree, OPEN and CLOSED are on the screen together");
    this.checkList(shown.lists.open, step.open, 0);
    this.checkList(shown.lists.closed, step.closed, step.closed.length - 1);
    if (step.bound !== null) this.checkIteration(shown, step);
    const tree = this.treeAt(step);
    for (const { number, word, values, move, isNew, board, frame } of shown.cards) {
      const node = tree[number - tree[0].number];
      const expected = [this.wordFor(node, step), this.label(node), node.move ?? "", has(step.children, node)];
      assert.deepEqual([word, values, move, isNew, board], [...expected, node.board], `#${number} at ${step.step}`);
      assert.ok(shown.key.includes(word), `the key has ${word}`);
      const near = shown.cards.filter(
        ({ frame: { x, y } }) => Math.abs(x - frame.x) < frame.width && Math.abs(y - frame.y) < frame.height,
      );
      assert.equal(near.length, 1, `no card covers #${number}`);
    }
  }

  /**
   * Requires the whole tree, with its path to the node taken, or in the end along the solution, and that node in view.
   * @param {Shown} shown
   */
  checkTree(shown) {
    const step = this.steps[shown.step - 1];
    const [tree, path] = [this.treeAt(step), shown.cards.filter((card) => card.isOnPath)];
    assert.equal(shown.cards.length, tree.length);
    const parents = path.map((card) => tree[card.number - tree[0].number].parent);
    const numbers = [tree[0].number, ...path.map((card) => card.number)];
    assert.deepEqual(parents, numbers.slice(0, -1), "the path leads down from the start");
    const end = path.at(-1) ?? shown.cards[0];
    assert.ok(end.isInView, `the path's end is in view at step ${step.step}`);
    if (step.moves === null) return assert.equal(end.number, step.node.number);
    assert.deepEqual([path.map((card) => card.move).join(""), end.word], [step.moves, "goal"]);
    assert.ok(shown.result.includes(step.moves), shown.result);
  }

  /**
   * @param {Shown["lists"]["open"]} list
   * @param {NodeRecord[]} nodes
   * @param {number} placeInView
   */
  checkList({ count, rows }, nodes, placeInView) {
    assert.equal(count, `(${nodes.length})`);
    for (const { place, cells } of rows) {
      const { number, g, h, f } = nodes[place];
      assert.deepEqual(cells, [`#${number}`, ...(this.isInformed ? [g, h, f] : [g]).map(String)]);
    }
    assert.ok(nodes.length === 0 || rows.some((row) => row.place === placeInView && row.isInView));
  }

  /**
   * @param {Shown} shown
   * @param {StepRecord} step
   */
  checkIteration(shown, step) {
    const { cut } = this.cutAt(step);
    this.checkList(shown.lists.cut, cut, cut.length - 1);
    const bound = `${this.isInformed ? "bound" : "depth limit"} ${step.bound}`;
    const heading = `Iteration ${step.iteration} of ${this.steps.at(-1)?.iteration}: ${bound}`;
    const before = this.steps.findLast((earlier) => earlier.iteration === Number(step.iteration) - 1);
    const raiser = before && this.cutAt(before).lowest;
    const origin = raiser ? `, raised from ${before.bound} by the f of #${raiser.number}.` : "";
    assert.ok(shown.iteration.startsWith(heading + origin), shown.iteration);
    assert.equal(raiser?.f ?? step.bound, step.bound);
  }
}
