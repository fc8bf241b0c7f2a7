// The states that a node can be in. Each has a symbol and a word, so that none rests on its colour.
import { iterations, nodes, steps, trace } from "page/trace.js";

/**
 * @typedef {object} Mark
 * @property {string} symbol An SVG path about 12 units wide, relative to its middle.
 * @property {string} word What a card says.
 * @property {string} meaning What the key says.
 * @property {boolean} occurs Whether the trace can have it.
 */

const isIterative = iterations.length > 0;
const fates = new Set(nodes.map((node) => node.fate));
const actions = new Set(steps.map((step) => step.action));

/**
 * In the order of drawing, so that the last lie on top. The names are classes of the style sheet.
 * @satisfies {Record<string, Mark>}
 */
export const MARKS = {
  known: {
    symbol: "m-4-4l8 8m0-8l-8 8",
    word: "repeat",
    meaning: isIterative ? "dropped, on its own path" : "dropped, reached before",
    occurs: fates.has("known"),
  },
  replaced: {
    symbol: "m-5-2h10m-10 4h10",
    word: "replaced",
    meaning: "a shorter path was found",
    occurs: fates.has("replaced") || fates.has("reopened"),
  },
  cut: {
    symbol: "m-5-4h10l-5 9z",
    word: "cut",
    meaning: isIterative ? "f is above the bound" : "cannot beat the best solution",
    occurs: fates.has("cut") || actions.has("discard"),
  },
  limit: {
    symbol: "m0-5v9m-5 0h10",
    word: "limit",
    meaning: "at the depth limit, not expanded",
    occurs: actions.has("leave"),
  },
  searched: {
    symbol: "m-4-4h8v8h-8z",
    word: "searched",
    meaning: "expanded, and since left behind",
    occurs: isIterative,
  },
  closed: {
    symbol: "m-4-4h8v8h-8z",
    word: "CLOSED",
    meaning: isIterative ? "expanded, on the present path" : "expanded",
    occurs: true,
  },
  open: {
    symbol: "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z",
    word: "OPEN",
    meaning: "waiting",
    occurs: true,
  },
  lowest: {
    symbol: "m-6 5h12l-6-11z",
    word: "lowest",
    meaning: "cut, and its f would be the next bound",
    occurs: isIterative && fates.has("cut"),
  },
  taken: {
    symbol: "m0-7l7 7l-7 7l-7-7z",
    word: "taken",
    meaning: "from OPEN in this step",
    occurs: true,
  },
  goal: {
    symbol: "m0-7l2 5h5l-4 3.4l1.5 5.3l-4.5-3.1l-4.5 3.1l1.5-5.3l-4-3.4h5z",
    word: "goal",
    meaning: "a solution ends here",
    occurs: trace.solution !== null,
  },
};

/** @typedef {keyof typeof MARKS} MarkName */

export const MARK_NAMES = /** @type {MarkName[]} */ (Object.keys(MARKS));
