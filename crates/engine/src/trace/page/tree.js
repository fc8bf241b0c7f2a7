// Draws the part of the tree that is in view: as cards where those can be read, and otherwise as symbols.
import { byAxis, CARD_SCALE } from "page/camera.js";
import { drawCard } from "page/cards.js";
import { byId, setAttributes, svg } from "page/dom.js";
import { PITCH } from "page/drawing.js";
import { MARK_NAMES, MARKS } from "page/marks.js";
import { madeAt, nodes } from "page/trace.js";

/** @import { Camera } from "page/camera.js" */
/** @import { Drawing } from "page/drawing.js" */
/** @import { TreeNode } from "page/trace.js" */

/** A tree whose boards have no more cells is drawn in full, so that it can be searched and read aloud. */
const CELLS_DRAWN_IN_FULL = 1500;
/** The pixels between two symbols that leave room for their numbers. */
const NUMBERED_PITCH = 34;

/** @type {Map<string, Element>} The cards on the page, by all that their look depends on. */
let shownCards = new Map();

/**
 * @param {Drawing} drawing
 * @param {TreeNode[]} shown
 */
function drawCards(drawing, shown) {
  const { markOf, index } = drawing.scene;
  const layer = byId("cards", SVGGElement);
  const unused = shownCards;
  shownCards = new Map();
  for (const node of shown) {
    const isNew = madeAt[node.number] === index;
    const look = `${node.number} ${markOf(node)} ${isNew}`;
    const card = unused.get(look) ?? layer.appendChild(drawCard(node, markOf(node), isNew));
    const transform = `translate(${drawing.placeOf(node.number)})`;
    if (card.getAttribute("transform") !== transform) setAttributes(card, { transform });
    unused.delete(look);
    shownCards.set(look, card);
  }
  for (const card of unused.values()) card.remove();
}

/**
 * Draws one path for each mark, which is far quicker than an element for each node.
 * @param {Drawing} drawing
 * @param {TreeNode[]} shown
 * @param {Camera} camera
 */
function drawSymbols(drawing, shown, { scales }) {
  const pitch = Math.min(...byAxis((axis) => PITCH[axis] * scales[axis]));
  /** @param {TreeNode} node */
  const pixelOf = (node) => drawing.placeOf(node.number).map((value, axis) => value * scales[axis]);
  const marks = shown.map(drawing.scene.markOf);
  const paths = MARK_NAMES.map((name) => {
    const size = name === "taken" || name === "goal" ? 1.4 : Math.max(0.3, Math.min(1.2, pitch / 13));
    const places = shown.filter((_, place) => marks[place] === name).map(pixelOf);
    const d = places.map((pixel) => `M${pixel.map((value) => (value / size).toFixed(1))}${MARKS[name].symbol}`);
    return svg("path", { class: `symbol ${name}`, transform: `scale(${size})`, d: d.join("") });
  });
  const numbers = (pitch < NUMBERED_PITCH ? [] : shown).map((node) => {
    const [x, y] = pixelOf(node);
    return svg("text", { x, y: y + 19 }, `#${node.number}`);
  });
  byId("symbols", SVGGElement).replaceChildren(...paths, ...numbers);
}

/**
 * @param {Drawing} drawing
 * @param {Camera} camera
 */
export function drawTree(drawing, camera) {
  const { tree, path, showsSolution } = drawing.scene;
  const hasCards = camera.scale >= CARD_SCALE;
  const margin = tree.length * nodes[0].board.length <= CELLS_DRAWN_IN_FULL ? Infinity : 1;
  const least = byAxis((axis) => camera.toTree([0, 0])[axis] - margin * PITCH[axis]);
  const most = byAxis((axis) => camera.toTree(camera.view)[axis] + margin * PITCH[axis]);
  const edges = drawing.edgesWithin(least, most);
  const shown = edges.filter(({ number }) =>
    drawing.placeOf(number).every((value, axis) => least[axis] <= value && value <= most[axis]),
  );

  /** @param {TreeNode[]} children */
  const lines = (children) => drawing.lines(children, camera.scales, hasCards);
  const pathLines = lines(path.map((number) => nodes[number]));
  setAttributes(byId("edges", SVGPathElement), { d: lines(edges) });
  setAttributes(byId("path", SVGPathElement), { d: pathLines, class: showsSolution ? "solution" : "path" });
  setAttributes(byId("path-middle", SVGPathElement), { d: showsSolution ? pathLines : "" });
  setAttributes(byId("panned", SVGGElement), { transform: `translate(${camera.toView([0, 0])})` });
  setAttributes(byId("cards", SVGGElement), { transform: `scale(${camera.scale})` });
  drawCards(drawing, hasCards ? shown : []);
  drawSymbols(drawing, hasCards ? [] : shown, camera);
}
