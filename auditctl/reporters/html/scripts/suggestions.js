// Offers the fields of the search, and the values that the rows have for the one that is being typed.
import { byId, make } from "./elements.js";

const MOST_SUGGESTIONS = 50;

export function enableSuggestions(search) {
  const input = byId("search");
  const fields = search.data.searchable.filter((field) => search.values.has(field));
  const buttons = fields.map((field) => {
    const button = make("button", { type: "button", className: "field" }, `${field}:`);
    button.addEventListener("click", () => {
      input.value = `${input.value.trim()} ${field}:`.trim();
      input.focus();
      input.dispatchEvent(new Event("input"));
    });
    return button;
  });
  if (buttons.length) byId("fields").append(make("span", { className: "quiet" }, "Search by"), ...buttons);
  input.addEventListener("input", () => {
    const options = suggest(search, input.value).map((value) => make("option", { value }));
    byId("suggestions").replaceChildren(...options);
  });
}

function suggest(search, text) {
  const [, start, field, typed] = /^(|.*\s)([a-z]+):"?([^\s"]*)$/s.exec(text) ?? [];
  const values = (search.values.get(field) ?? []).filter((value) => value.includes(typed));
  return values
    .sort()
    .slice(0, MOST_SUGGESTIONS)
    .map((value) => start + exactly(field, value));
}

/** Returns the search for just this value of a field. */
export function exactly(field, value) {
  const glob = value.replace(/[*?[]/g, "[$&]").replaceAll('"', "?");
  return `${field}:${/\s/.test(glob) ? `"${glob}"` : glob}`;
}
