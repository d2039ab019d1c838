// Starts the page. A report about one file has no listing.
import { enableControls } from "./controls.js";
import { enableCopying } from "./copy.js";
import { byId } from "./elements.js";
import { Listing } from "./listing.js";
import { enablePrinting } from "./print.js";

document.documentElement.classList.add("has-script");
const listing = byId("data") && new Listing(JSON.parse(byId("data").textContent));
if (listing) {
  // A browser would restore its position before the rows are drawn, so the listing does that itself.
  history.scrollRestoration = "manual";
  enableControls(listing);
  listing.follow();
}
enableCopying();
enablePrinting(listing);
