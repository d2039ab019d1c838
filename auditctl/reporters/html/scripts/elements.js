// Small helpers for finding and making elements.

export const byId = (id) => document.getElementById(id);
export const amount = (number) => number.toLocaleString("en", { maximumFractionDigits: 2 });
export const counted = (number, noun) => `${amount(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Makes an element. Strings among its children become plain text. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function badge(text, tone) {
  return make("span", { className: `badge ${tone}` }, text);
}

/** Returns text in parts, so that a printed page can keep each id on one line. */
export function withWholeIds(text) {
  const parts = text.split(/\b([0-9a-f]{8}(?:-[0-9a-f]{4,12}){0,4})\b/);
  return parts.map((part, index) => (index % 2 ? make("span", { className: "id" }, part) : part));
}
