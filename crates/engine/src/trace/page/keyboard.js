// The keys of the page. A control that has the focus keeps the keys that it needs itself.

/** @param {KeyboardEvent} event */
function isForControl({ target, key, shiftKey }) {
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches("input:not([type=range])")) return true;
  if (target.matches("button, summary") && key === " ") return true;
  return target.closest(".scroller") !== null && !shiftKey && /^(Page.*|Home|End|ArrowUp|ArrowDown| )$/.test(key);
}

/**
 * @param {Record<string, () => void>} actions By the key's name. Letters are small, and an arrow may have `Shift+`.
 */
export function watchKeyboard(actions) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.altKey || event.metaKey || isForControl(event)) return;
    const name = event.key.length === 1 ? event.key.toLowerCase() : `${event.shiftKey ? "Shift+" : ""}${event.key}`;
    if (!Object.hasOwn(actions, name)) return;
    event.preventDefault();
    actions[name]();
  });
}
