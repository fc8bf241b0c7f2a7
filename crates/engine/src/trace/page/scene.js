// What the search looks like at one step: its tree, each node's mark, and its lists.
import { iterations, nodes, pathTo, replacedAt, steps, takenAt, trace } from "page/trace.js";

/** @import { MarkName } from "page/marks.js" */
/** @import { TreeNode } from "page/trace.js" */

/**
 * @typedef {object} Scene
 * @property {number} index The step.
 * @property {number} iteration Its place in `iterations`, or -1.
 * @property {TreeNode[]} tree The nodes of this iteration so far, the root first. Their numbers have no gaps.
 * @property {number[]} open OPEN as the step begins.
 * @property {number[]} closed CLOSED as the step begins.
 * @property {number[]} cut The nodes that the bound has cut in this iteration, up to the step's end.
 * @property {number | undefined} lowestCut The first of those with the lowest f, for IDA*.
 * @property {number[]} path From the root to the node that is taken, or in the end to the goal.
 * @property {boolean} showsSolution Whether `path` is the solution.
 * @property {(node: TreeNode) => MarkName} markOf A node's state as the step ends.
 */

/**
 * @param {"open" | "closed"} name
 * @param {number} index
 */
function listAt(name, index) {
  /** @type {number[]} */
  const list = [];
  for (const step of steps.slice(0, index + 1)) {
    const [removed, inserted] = step[name];
    for (const place of removed) list.splice(place, 1);
    for (const [place, number] of inserted) list.splice(place, 0, number);
  }
  return list;
}

/**
 * @param {number} index
 * @returns {Scene}
 */
export function sceneAt(index) {
  const step = steps[index];
  const iteration = iterations.findLastIndex(({ firstStep }) => firstStep <= index);
  const solution = index === steps.length - 1 ? trace.solution : null;
  const path = pathTo(solution ?? step.node);
  const tree = nodes.slice(path[0], step.children[1]);
  const [open, closed] = [listAt("open", index), listAt("closed", index)];
  const inClosed = new Set(closed);

  /** @param {number} number */
  const actionOn = (number) => (takenAt[number] <= index ? steps[takenAt[number]].action : null);
  const cut = iteration < 0 ? [] : tree.filter((node) => node.fate === "cut" || actionOn(node.number) === "leave");
  const lowestF = Math.min(...cut.map((node) => node.f));
  const lowestCut = cut.find((node) => node.fate === "cut" && node.f === lowestF)?.number;

  /** @type {Scene["markOf"]} */
  const markOf = ({ number, fate }) => {
    const action = actionOn(number);
    if (action === "goal" || fate === "best") return "goal";
    if (number === step.node) return "taken";
    if (number === lowestCut) return "lowest";
    if (fate === "known" || fate === "cut") return fate;
    if (replacedAt[number] <= index) return "replaced";
    if (action === "leave") return "limit";
    if (action === "expand") return inClosed.has(number) ? "closed" : "searched";
    return step.action === "discard" ? "cut" : "open";
  };
  const showsSolution = solution !== null;
  const cutNumbers = cut.map((node) => node.number);
  return { index, iteration, tree, open, closed, cut: cutNumbers, lowestCut, path, showsSolution, markOf };
}
