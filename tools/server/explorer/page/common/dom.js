// Builds elements. A string always becomes text.

/** @typedef {Node | string | false | null | undefined} Child */

const deceptiveCharacters = /(?![\t\n])[\p{Cc}\p{Bidi_Control}]/gu;

/**
 * Spells control and direction-changing characters as escapes, so that a name cannot hide or reverse its neighbours.
 * @param {string} text
 */
export function visible(text) {
  return text.replace(deceptiveCharacters, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** @param {Child[]} children */
function toNodes(children) {
  return children.flatMap((child) => (child ? [typeof child === "string" ? visible(child) : child] : []));
}

/**
 * Makes an element. A function among the attributes is a listener, such as `onclick`. One that is false or undefined is
 * left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: never) => unknown)>} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    } else if (value !== false && value !== undefined) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  element.append(...toNodes(children));
  return element;
}

/**
 * Replaces an element's children. If one of them had the focus, it keeps it, or gives it to its like.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  /** @param {Element} element */
  const identity = (element) => element.getAttribute("href") ?? element.textContent;
  const focused = document.activeElement;
  const hadFocus = focused && focused !== parent && parent.contains(focused);
  parent.replaceChildren(...toNodes(children));
  if (!hadFocus) return;
  const candidates = /** @type {NodeListOf<HTMLElement>} */ (parent.querySelectorAll("a, button, input"));
  const isKept = parent.contains(focused);
  [...candidates]
    .find((each) => (isKept ? each === focused : identity(each) === identity(focused)))
    ?.focus({ preventScroll: true });
}

/**
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 * @param {Parameters<typeof h>[1]} attributes
 */
export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

/**
 * A bar that is filled to `share`, from 0 to 1.
 * @param {number} share
 * @param {string} tone
 */
export function meter(share, tone = "") {
  const level = h("i");
  level.style.width = `${Math.min(share, 1) * 100}%`;
  return h("span", { class: `meter ${tone}`, "aria-hidden": "true" }, level);
}

/**
 * Like `fill`, for a list that takes one stop of the Tab key, and whose entries the arrow keys step through. An entry
 * is an element with the attribute `data-entry`.
 * @param {HTMLElement} list
 * @param {Child[]} children
 */
export function fillList(list, ...children) {
  const entries = () => [.../** @type {NodeListOf<HTMLElement>} */ (list.querySelectorAll("[data-entry]"))];
  /** @param {Element | undefined} stop */
  const stopAt = (stop) => entries().forEach((entry) => (entry.tabIndex = entry === stop ? 0 : -1));
  const hadFocus = list.contains(document.activeElement);
  fill(list, ...children);
  const all = entries();
  if (hadFocus && !list.contains(document.activeElement)) all[0]?.focus({ preventScroll: true });
  stopAt(all.find((each) => each === document.activeElement) ?? all.find((each) => each.ariaCurrent) ?? all[0]);
  list.onkeydown = (event) => {
    const shown = entries().filter((entry) => entry.offsetParent);
    const at = shown.findIndex((entry) => entry === event.target);
    const next = shown[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: shown.length - 1 }[event.key] ?? -1];
    if (at < 0 || !next) return;
    event.preventDefault();
    stopAt(next);
    next.focus();
  };
}

/**
 * Returns a function that calls `action` once it has not been called for `delay` milliseconds.
 * @param {number} delay
 * @param {() => unknown} action
 */
export function debounced(delay, action) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, delay);
  };
}

/**
 * Has the browser save a file.
 * @param {string} name
 * @param {string} type
 * @param {BlobPart[]} parts
 */
export function download(name, type, parts) {
  const href = URL.createObjectURL(new Blob(parts, { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
