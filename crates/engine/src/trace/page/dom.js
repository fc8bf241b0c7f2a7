// Finds and makes elements. Text goes in as text, never as markup.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * The element of the page that has this `id`.
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new TypeError(`the page has no ${type.name} called ${id}`);
  return element;
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/**
 * A new HTML element.
 * @param {keyof HTMLElementTagNameMap} name
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function html(name, attributes, ...children) {
  const element = setAttributes(document.createElement(name), attributes);
  element.append(...children);
  return element;
}

/**
 * A new SVG element.
 * @param {keyof SVGElementTagNameMap} name
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(name, attributes, ...children) {
  const element = setAttributes(document.createElementNS(byId("tree", SVGSVGElement).namespaceURI, name), attributes);
  element.append(...children);
  return element;
}

/**
 * A button that names a node. A click on it goes to the node's step.
 * @param {number} number
 */
export function nodeLink(number) {
  return html("button", { class: "link", "data-node": number }, `#${number}`);
}
