// The key: every mark and line that this trace can show, and what the numbers on a card mean.
import { byId, html, svg } from "page/dom.js";
import { MARK_NAMES, MARKS } from "page/marks.js";
import { nodes, trace } from "page/trace.js";

/**
 * @param {string} word
 * @param {string} meaning
 * @param {Element[]} picture About the origin.
 */
function keyEntry(word, meaning, ...picture) {
  const icon = picture.length === 0 ? [] : [svg("svg", { viewBox: "-13 -9 26 18", "aria-hidden": "true" }, ...picture)];
  return html("li", {}, ...icon, html("b", {}, word), meaning === "" ? "" : `: ${meaning}`);
}

export function fillKey() {
  const card = () => svg("rect", { class: "card", x: -11.5, y: -7.5, width: 23, height: 15, rx: 3 });
  /** @param {string} kind */
  const line = (kind) => svg("path", { class: kind, d: "M-12 0h24" });
  /** @param {string} kind */
  const cell = (kind) => svg("path", { class: kind, d: "M-7-7h14v14h-14z" });
  const marks = MARK_NAMES.filter((name) => MARKS[name].occurs).map((name) => {
    const { word, meaning, symbol } = MARKS[name];
    return keyEntry(
      word,
      meaning,
      svg("g", { class: name }, card(), svg("path", { class: "symbol", d: `M0 0${symbol}` })),
    );
  });
  const entries = [
    ...marks.reverse(),
    keyEntry("new", "generated in this step", svg("g", { class: "new" }, card())),
    keyEntry("path", "to the node taken", line("path")),
    trace.solution !== null && keyEntry("solution", "at the last step", line("solution"), line("solution-middle")),
    keyEntry("blank", "", cell("blank")),
    nodes[0].board.includes(-1) && keyEntry("blocked", "", cell("blocked"), svg("text", { y: 4 }, "×")),
    keyEntry(trace.size.layers > 1 ? "U D L R F B" : "U D L R", "the blank's move"),
    keyEntry("#", "order of generation"),
    keyEntry(trace.formula === null ? "depth" : "g", "moves so far"),
    trace.formula !== null && keyEntry("h", "estimate of the moves left"),
    trace.formula !== null && keyEntry(`f = ${trace.formula}`, ""),
  ];
  byId("key", HTMLElement).append(...entries.filter((entry) => entry !== false));
}
