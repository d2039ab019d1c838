// The state of the listing lives in the page's address, so that a reload, a shared link and Back all give the same view.

const TEXTS = ["search", "since", "until", "only", "cause", "sort", "call"];

/** Returns the state that the address describes. */
export function readState() {
  const given = new URLSearchParams(location.hash.slice(1));
  return {
    ...Object.fromEntries(TEXTS.map((name) => [name, given.get(name) ?? ""])),
    descending: given.get("order") === "descending",
    page: Math.max(Number.parseInt(given.get("page"), 10) || 1, 1),
    open: given.getAll("open"),
  };
}

/** Puts a state in the address: as a new step in the history, or in place of the current one. */
export function writeState(state, isNewStep) {
  const given = new URLSearchParams(TEXTS.filter((name) => state[name]).map((name) => [name, state[name]]));
  if (state.descending) given.set("order", "descending");
  if (state.page > 1) given.set("page", state.page);
  for (const key of state.open) given.append("open", key);
  const address = new URL(location.href);
  address.hash = given.toString();
  if (address.href === location.href) return;
  rememberScroll();
  changeHistory(isNewStep ? "pushState" : "replaceState", address);
}

/** Notes in the current step of the history how far the page is scrolled, for when the reader comes back to it. */
export function rememberScroll() {
  changeHistory("replaceState", location.href);
}

function changeHistory(method, address) {
  try {
    history[method]({ scroll: scrollY }, "", address);
  } catch {
    // A ticket system may show the page in a frame that has no address of its own. The view still works.
  }
}

/** Returns the address that opens one row, whatever the filters are, and that marks one of its calls. */
export function addressOfRow(key, call) {
  return `#${new URLSearchParams(call ? { open: key, call } : { open: key })}`;
}
