// The state of the listing lives in the page's address, so that a reload, a shared link and Back all give the same view.

/** Returns the state that the address describes. */
export function readState() {
  const given = new URLSearchParams(location.hash.slice(1));
  return {
    search: given.get("search") ?? "",
    only: given.get("only") ?? "",
    cause: given.get("cause") ?? "",
    sort: given.get("sort") ?? "",
    descending: given.get("order") === "descending",
    page: Math.max(Number.parseInt(given.get("page"), 10) || 1, 1),
    open: given.getAll("open"),
  };
}

/** Puts a state in the address: as a new step in the history, or in place of the current one. */
export function writeState(state, isNewStep) {
  const given = new URLSearchParams();
  for (const name of ["search", "only", "cause", "sort"]) {
    if (state[name]) given.set(name, state[name]);
  }
  if (state.descending) given.set("order", "descending");
  if (state.page > 1) given.set("page", state.page);
  for (const key of state.open) given.append("open", key);
  const address = new URL(location.href);
  address.hash = given.toString();
  if (address.href === location.href) return;
  try {
    history[isNewStep ? "pushState" : "replaceState"](null, "", address);
  } catch {
    // A ticket system may show the page in a frame that has no address of its own. The view still works.
  }
}

/** Returns the address that opens one row, whatever the filters are. */
export function addressOfRow(key) {
  return `#${new URLSearchParams({ open: key })}`;
}
