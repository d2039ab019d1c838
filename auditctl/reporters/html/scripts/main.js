// Starts the page. A report about one file has no listing.
import { enableControls } from "./controls.js";
import { enableCopying } from "./copy.js";
import { byId, Listing } from "./listing.js";
import { enablePrinting } from "./print.js";

document.documentElement.classList.add("has-script");
const listing = byId("data") && new Listing(JSON.parse(byId("data").textContent));
if (listing) {
  // The address says what is in view, and a browser that restored its own position would fight that.
  history.scrollRestoration = "manual";
  enableControls(listing);
  listing.follow();
}
enableCopying();
enablePrinting(listing);
