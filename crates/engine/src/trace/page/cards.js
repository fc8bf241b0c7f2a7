// A node as a card: its number, its mark, its board and its values. Layers stand side by side.
import { svg } from "page/dom.js";
import { MARKS } from "page/marks.js";
import { nodes, trace, valueLabel } from "page/trace.js";

/** @import { MarkName } from "page/marks.js" */
/** @import { TreeNode } from "page/trace.js" */

const CELL = nodes[0].board.length > 1000 ? 28 : nodes[0].board.length > 100 ? 23 : 18;
const LAYER_GAP = 5;
/** The height of the line above the board, and of the one below it. */
const LINE = 20;
/** No letter of a card is wider. */
const LETTER = 7;
const BOARD_WIDTH = (CELL * trace.size.width + LAYER_GAP) * trace.size.layers - LAYER_GAP;

function cardWidth() {
  const words = Object.values(MARKS).map((mark) => (mark.occurs ? mark.word.length : 0));
  const heading = 26 + LETTER * (`#${nodes.length}`.length + Math.max(...words));
  return 10 + Math.max(BOARD_WIDTH, heading, LETTER * Math.max(...nodes.map((node) => valueLabel(node).length)));
}

export const CARD = { width: cardWidth(), height: CELL * trace.size.height + 2 * LINE };

/** @param {number[]} board */
function drawBoard(board) {
  const { width, height } = trace.size;
  const squares = { tile: "", blank: "", blocked: "" };
  const numbers = board.flatMap((tile, cell) => {
    const row = Math.floor(cell / width);
    const x = Math.floor(row / height) * (CELL * width + LAYER_GAP) + (cell % width) * CELL - BOARD_WIDTH / 2;
    const y = (row % height) * CELL + LINE - CARD.height / 2;
    squares[tile > 0 ? "tile" : tile === 0 ? "blank" : "blocked"] += `M${x} ${y}h${CELL}v${CELL}h${-CELL}z`;
    return tile === 0 ? [] : [svg("text", { x: x + CELL / 2, y: y + CELL / 2 + 4 }, tile > 0 ? `${tile}` : "×")];
  });
  const paths = Object.entries(squares).map(([kind, d]) => svg("path", { class: kind, d }));
  return svg("g", { class: "board" }, ...paths, ...numbers);
}

/**
 * The card of `node`, about its middle.
 * @param {TreeNode} node
 * @param {MarkName} mark
 * @param {boolean} isNew Whether the present step has generated it.
 */
export function drawCard(node, mark, isNew) {
  const [left, top] = [-CARD.width / 2, -CARD.height / 2];
  return svg(
    "g",
    { class: `node ${mark}${isNew ? " new" : ""}` },
    svg("title", {}, `#${node.number}: ${MARKS[mark].meaning}. A click goes to its step.`),
    svg("rect", { class: "card", x: left, y: top, ...CARD, rx: 6 }),
    svg("path", { class: "symbol", d: `M${left + 11} ${top + 11}${MARKS[mark].symbol}` }),
    svg("text", { class: "number", x: left + 20, y: top + 15 }, `#${node.number}`),
    svg("text", { class: "word", x: -left - 5, y: top + 15 }, MARKS[mark].word),
    drawBoard(node.board),
    svg("text", { class: "values", y: -top - 6 }, valueLabel(node)),
    svg("text", { class: "move", x: -7, y: top - 4 }, node.move ?? ""),
    svg("text", { class: "novelty", x: 7, y: top - 4 }, isNew ? "new" : ""),
  );
}
