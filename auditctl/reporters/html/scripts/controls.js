// What each control does to the listing, and where the focus goes afterwards.
import { rememberScroll } from "./address.js";
import { byId } from "./elements.js";
import { NO_FILTERS } from "./listing.js";
import { saveAsCsv } from "./save.js";
import { enableSuggestions } from "./suggestions.js";

export function enableControls(listing) {
  enableFilters(listing);
  enableSuggestions(listing.rows.search);
  enableRows(listing);
  enablePaging(listing);
  byId("save")?.addEventListener("click", () => saveAsCsv(listing.data, listing.selected));
  shortcut("skip-to-rows", focusFirstRow);
  shortcut("skip-to-search", () => byId("search").focus());
  addEventListener("popstate", () => listing.follow());
  addEventListener("scrollend", rememberScroll);
  addEventListener("click", rememberScroll, { capture: true });
}

function shortcut(id, action) {
  byId(id).addEventListener("click", (event) => {
    event.preventDefault();
    action();
  });
}

function focusFirstRow() {
  (document.querySelector("#rows .link a") ?? byId("search")).focus();
}

function enableFilters(listing) {
  const search = byId("search");
  // One search is one step in the history, however many keys it takes.
  let isTyping = false;
  search.addEventListener("input", () => {
    listing.change({ search: search.value, page: 1 }, !isTyping);
    isTyping = true;
  });
  const stopTyping = () => {
    isTyping = false;
  };
  search.addEventListener("blur", stopTyping);
  addEventListener("popstate", stopTyping);
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    focusFirstRow();
  });
  for (const [id, name] of Object.entries({ facet: "only", since: "since", until: "until" })) {
    byId(id).addEventListener("change", (event) => listing.change({ [name]: event.target.value, page: 1 }));
  }
  for (const button of document.querySelectorAll("button.cause")) {
    button.addEventListener("click", () => {
      const cause = button.dataset.cause === listing.state.cause ? "" : button.dataset.cause;
      listing.change({ cause, page: 1 });
      if (!cause) return;
      byId("list").scrollIntoView();
      byId("chosen-cause").focus({ preventScroll: true });
    });
  }
  for (const [id, cleared] of [
    ["chosen-cause", { cause: "" }],
    ["clear", NO_FILTERS],
  ]) {
    byId(id).addEventListener("click", () => {
      search.focus();
      listing.change({ ...cleared, page: 1 });
    });
  }
}

function enableRows(listing) {
  const table = listing.table;
  table.element.tHead.addEventListener("click", (event) => {
    const sort = event.target.closest("th")?.dataset.name;
    const descending = sort === listing.state.sort && !listing.state.descending;
    if (sort) listing.change({ sort, descending, page: 1 });
  });
  table.body.addEventListener("click", (event) => {
    const isForNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
    const isSelecting = !event.target.closest("a") && !getSelection().isCollapsed;
    if (!event.target.closest("tr.row") || isForNewTab || isSelecting) return;
    event.preventDefault();
    const key = table.keyOf(event.target);
    const others = listing.state.open.filter((open) => open !== key);
    listing.change({ open: others.length < listing.state.open.length ? others : [...others, key], call: "" });
    table.linkOf(key).focus({ preventScroll: true });
  });
}

function enablePaging(listing) {
  for (const [id, step] of [
    ["previous", -1],
    ["next", 1],
  ]) {
    byId(id).addEventListener("click", () => {
      if (byId(id).getAttribute("aria-disabled") === "true") return;
      listing.change({ page: listing.state.page + step });
      byId("list").scrollIntoView();
      focusFirstRow();
    });
  }
}
