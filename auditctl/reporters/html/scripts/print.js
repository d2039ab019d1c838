// Paper cannot be unfolded or paged through, so everything is laid out in full for printing, and put back afterwards.
// Only these two events are followed. A browser changes the medium to and fro while it prints.

export function enablePrinting(listing) {
  let unfolded = null;
  addEventListener("beforeprint", () => {
    if (unfolded) return;
    listing?.drawForPaper();
    unfolded = Array.from(document.querySelectorAll("details:not([open])"));
    for (const details of unfolded) details.open = true;
  });
  addEventListener("afterprint", () => {
    if (!unfolded) return;
    for (const details of unfolded) details.open = false;
    unfolded = null;
    listing?.draw();
  });
}
