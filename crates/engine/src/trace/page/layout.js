// Places a tree's nodes, as Reingold and Tilford do: subtrees as close as their outlines allow, and a parent over the
// middle of its children. It takes linear time and no recursion, since a depth-first tree is 2,000 levels deep.

/** @import { TreeNode } from "page/trace.js" */

/**
 * One side of a subtree. Its column at each depth is `shift` plus an entry of `columns`, which has the deepest first.
 * @typedef {{ columns: number[], shift: number }} Outline
 */

/**
 * @param {Outline} outline
 * @param {number} depth Below the top of the outline.
 */
function columnAt({ columns, shift }, depth) {
  return columns[columns.length - 1 - depth] + shift;
}

/**
 * The outline that follows `outer` as deep as that goes, and then `inner`. It uses up both.
 * @param {Outline} outer
 * @param {Outline} inner
 */
function joinOutlines(outer, inner) {
  if (outer.columns.length >= inner.columns.length) return outer;
  for (let depth = 0; depth < outer.columns.length; depth++) {
    inner.columns[inner.columns.length - 1 - depth] = columnAt(outer, depth) - inner.shift;
  }
  return inner;
}

/**
 * Each node's column, by its place in `tree`. The leftmost is 0, and nodes of one depth are at least 1 apart.
 * @param {TreeNode[]} tree
 */
export function columnsOf(tree) {
  /** @param {number} place */
  const parentOf = (place) => (tree[place].parent ?? 0) - tree[0].number;
  /** @type {number[][]} */
  const children = tree.map(() => []);
  for (let place = 1; place < tree.length; place++) children[parentOf(place)].push(place);

  /** @type {[Outline, Outline][]} */
  const outlines = tree.map(() => [
    { columns: [], shift: 0 },
    { columns: [], shift: 0 },
  ]);
  // At first a column counts from the parent's.
  const columns = tree.map(() => 0);
  for (let place = tree.length - 1; place >= 0; place--) {
    let [left, right] = outlines[place];
    let last = 0;
    for (const child of children[place]) {
      const [childLeft, childRight] = outlines[child];
      for (let depth = 0; depth < Math.min(right.columns.length, childLeft.columns.length); depth++) {
        last = Math.max(last, columnAt(right, depth) + 1 - columnAt(childLeft, depth));
      }
      columns[child] = last;
      childLeft.shift += last;
      childRight.shift += last;
      [left, right] = [joinOutlines(left, childLeft), joinOutlines(childRight, right)];
    }
    for (const child of children[place]) columns[child] -= last / 2;
    for (const outline of [left, right]) {
      outline.shift -= last / 2;
      outline.columns.push(-outline.shift);
    }
    outlines[place] = [left, right];
  }
  for (let place = 1; place < tree.length; place++) columns[place] += columns[parentOf(place)];
  const leftmost = Math.min(...columns);
  return columns.map((column) => column - leftmost);
}
