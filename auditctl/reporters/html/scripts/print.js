// Paper cannot be unfolded or paged through, so everything is laid out in full for printing, and put back afterwards.

export function enablePrinting(listing) {
  let unfolded = null;
  const before = () => {
    if (unfolded) return;
    listing?.drawForPaper();
    unfolded = Array.from(document.querySelectorAll("details:not([open])"));
    for (const details of unfolded) details.open = true;
  };
  const after = () => {
    if (!unfolded) return;
    for (const details of unfolded) details.open = false;
    unfolded = null;
    listing?.draw();
  };
  addEventListener("beforeprint", before);
  addEventListener("afterprint", after);
  // A browser that is driven by a program, to make a PDF, may change the medium without those events.
  const medium = matchMedia("print");
  medium.addEventListener("change", () => (medium.matches ? before() : after()));
  if (medium.matches) before();
}
