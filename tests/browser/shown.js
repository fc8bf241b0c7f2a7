// Reads what a trace page shows, from its text and its geometry alone.

/** @import { Page } from "playwright-core" */

/** This runs in the page. */
function read() {
  /** @type {(selector: string, within?: ParentNode) => Element[]} */
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  /** @type {(selector: string, within?: ParentNode) => string} */
  const text = (selector, within = document) => all(selector, within)[0]?.textContent ?? "";
  /** @type {(selector: string, within?: ParentNode) => DOMRect} */
  const box = (selector, within = document) => all(selector, within)[0].getBoundingClientRect();
  /** @type {(inner: DOMRect, outer: DOMRect) => boolean} */
  const isInside = (inner, outer) =>
    inner.left >= outer.left - 1 &&
    inner.right <= outer.right + 1 &&
    inner.top >= outer.top - 1 &&
    inner.bottom <= outer.bottom + 1;
  const [tree, screen] = [box("#tree"), new DOMRect(0, 0, innerWidth, innerHeight)];
  const path = /** @type {SVGPathElement} */ (all("#path")[0]);
  const toPath = path.getScreenCTM()?.inverse();

  const cards = all(".node").map((card) => {
    const [frame, blank] = [box(".card", card), box(".blank", card)];
    const cells = all(".board text", card).map((cell) => ({
      at: cell.getBoundingClientRect(),
      tile: cell.textContent,
    }));
    /** @param {DOMRect} cell */
    const order = (cell) => Math.round((cell.y + cell.height / 2 - blank.y) / blank.height - 0.5) * 1e4 + cell.x;
    const above = new DOMPoint(frame.x + frame.width / 2, frame.y - 1).matrixTransform(toPath);
    return {
      number: Number(text(".number", card).slice(1)),
      word: text(".word", card),
      values: text(".values", card),
      move: text(".move", card),
      isNew: text(".novelty", card) === "new",
      board: [...cells, { at: blank, tile: "0" }]
        .sort((one, other) => order(one.at) - order(other.at))
        .map((cell) => (cell.tile === "×" ? -1 : Number(cell.tile))),
      frame: { x: frame.x, y: frame.y, width: frame.width, height: frame.height },
      isInView: isInside(frame, tree),
      isOnPath: path.isPointInStroke(above),
    };
  });
  /** @param {string} id */
  const list = (id) => ({
    count: text(`#${id} .count`),
    rows: all(`#${id} .rows .row`).map((row) => ({
      place: Number(row.ariaRowIndex) - 1,
      cells: [...row.children].map((cell) => cell.textContent),
      isInView: isInside(row.getBoundingClientRect(), box(`#${id} .scroller`)),
    })),
  });
  const symbols = all("#symbols path").filter((symbols) => symbols.getAttribute("d"));
  return {
    step: /** @type {HTMLInputElement} */ (all("#step")[0]).valueAsNumber,
    why: text("#why"),
    result: text("#result"),
    iteration: text("#iteration"),
    children: all("#children li").map((child) => child.textContent),
    key: all("#key b").map((word) => word.textContent),
    lists: { open: list("open"), closed: list("closed"), cut: list("cut") },
    cards: cards.sort((one, other) => one.number - other.number),
    symbolCount: symbols.reduce((sum, one) => sum + (one.getAttribute("d")?.split("M").length ?? 1) - 1, 0),
    areSymbolsInView: symbols.every((one) => isInside(one.getBoundingClientRect(), tree)),
    showsSolution: path.matches(".solution"),
    fitsScreen:
      document.documentElement.scrollWidth <= innerWidth &&
      tree.height >= 150 &&
      ["#tree", "#open", "#closed", "#says", "#step", "#node"].every((part) => isInside(box(part), screen)),
  };
}

/** @typedef {ReturnType<typeof read>} Shown */

/** @param {Page} page */
export async function shownOn(page) {
  // One string crosses to the test much faster than a tree of values.
  return /** @type {Shown} */ (JSON.parse(await page.evaluate(`JSON.stringify((${read})())`)));
}
