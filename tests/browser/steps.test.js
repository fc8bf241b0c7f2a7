// At every step of every algorithm, the page shows what the JSON records say.
import assert from "node:assert/strict";
import { test } from "node:test";
import { DEVICES, middleOf, visit, written } from "./browser.js";
import { Expected } from "./expected.js";
import { shownOn } from "./shown.js";

/** Each has a word that some card must show, so that the board tries what it was chosen for. */
const TRACES = [
  ["253/401 --algorithm astar --ties newest", "replaced"],
  ["302/415 --wrap --algorithm bfs", "repeat"],
  ["314/502 --algorithm dfs", "repeat"],
  ["142/305/678 --algorithm iddfs --full-iteration", "limit"],
  ["245/301 --algorithm greedy", "repeat"],
  ["724/506/831 --algorithm weighted --weight 1.5 --steps 6", "CLOSED"],
  ["315/604/728 --algorithm ida", "searched"],
  ["315/604/728 --algorithm weighted-ida --weight 1.3 --steps 12", "searched"],
  ["142/308/657 --algorithm branch-and-bound", "cut"],
  ["01/23 --algorithm branch-and-bound", "goal"],
];

for (const [options, word] of TRACES) {
  for (const [name, device] of Object.entries(DEVICES)) {
    test(`${options}, on a ${name}`, async () => {
      const expected = new Expected(`trace ${options}`);
      await visit(written(`trace ${options}`, "html"), device, async (page) => {
        const words = new Set();
        /** @param {number} step */
        const check = async (step) => {
          const shown = await shownOn(page);
          expected.check(shown, step);
          expected.checkTree(shown);
          for (const card of shown.cards) words.add(card.word);
        };
        const [last, next] = [expected.steps.length, await middleOf(page, "#next")];
        for (let step = 1; step <= last; step++) {
          await check(step);
          await page.mouse.click(...next);
        }
        for (let step = last; step >= 1; step--) {
          await check(step);
          await page.keyboard.press("ArrowLeft");
        }
        await page.keyboard.press("End");
        await check(last);
        assert.ok(words.has(word), `no ${word} among ${[...words]}`);
      });
    });
  }
}
