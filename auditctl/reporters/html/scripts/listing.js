// Shows the rows that a state selects, and makes the controls agree with that state.
import { readState, writeState } from "./address.js";
import { amount, byId, counted } from "./elements.js";
import { Rows } from "./rows.js";
import { POSSIBLE } from "./search.js";
import { Table } from "./table.js";
import { drawTimeLines } from "./timeline.js";
import { drawTotals } from "./totals.js";

export const NO_FILTERS = { search: "", since: "", until: "", only: "", cause: "" };

export class Listing {
  constructor(data) {
    this.data = data;
    this.rows = new Rows(data);
    this.table = new Table(this.rows);
    for (const above of document.querySelectorAll("main > .scripted")) drawTimeLines(data, above);
  }

  /** Shows what the address asks for. A row that it opens is brought into view, wherever it is in this report. */
  follow() {
    this.state = readState();
    const key = this.state.open.at(-1);
    const [wanted, ...others] = key === undefined ? [] : this.rows.named(key);
    this.selected = this.rows.select(this.state);
    this.tell(key !== undefined && !wanted ? `This report has no ${this.data.noun} ${key}.` : "");
    if (wanted) this.state.open.splice(-1, 1, wanted.key);
    if (others.some((row) => !row.key.startsWith(wanted.key))) {
      this.tell(`${counted(others.length + 1, this.data.noun)} fit ${key}, and this is one of them.`);
    }
    if (wanted && !this.selected.includes(wanted)) {
      Object.assign(this.state, NO_FILTERS);
      this.selected = this.rows.select(this.state);
      this.tell(`The filters in the address would hide this ${this.data.noun}, so they were cleared.`);
    }
    if (wanted) this.state.page = Math.floor(this.selected.indexOf(wanted) / this.data.pageSize) + 1;
    this.draw();
    const link = wanted && this.table.linkOf(wanted.key);
    const marked = this.state.call && link?.closest("tr").nextSibling.querySelector(".marked");
    (marked ? marked.querySelector("a") : link)?.focus({ preventScroll: true });
    if (history.state?.scroll !== undefined) scrollTo(0, history.state.scroll);
    else if (marked) marked.scrollIntoView({ block: "center" });
    else if (link) link.closest("tr").scrollIntoView();
    else if (location.hash.length > 1) byId("list").scrollIntoView();
  }

  /** Changes a part of the state. Rows that are then no longer shown are closed, so that the address stays true. */
  change(part, isNewStep = true) {
    Object.assign(this.state, part);
    this.selected = this.rows.select(this.state);
    const shown = new Set(this.onPage().map((row) => row.key));
    this.state.open = this.state.open.filter((key) => shown.has(key));
    writeState(this.state, isNewStep);
    this.tell("");
    this.draw();
  }

  get pages() {
    return Math.max(Math.ceil(this.selected.length / this.data.pageSize), 1);
  }

  onPage() {
    this.state.page = Math.min(this.state.page, this.pages);
    return this.selected.slice((this.state.page - 1) * this.data.pageSize, this.state.page * this.data.pageSize);
  }

  draw() {
    const rows = this.onPage();
    const callOf = (row) => (row.key === this.state.open.at(-1) && this.state.call) || row.call;
    const isOpen = (row) => this.state.open.includes(row.key);
    this.table.draw(rows, isOpen, (row) => ({ call: callOf(row) }));
    drawTotals(this);
    const first = (this.state.page - 1) * this.data.pageSize + 1;
    const range = this.pages > 1 ? ` Showing ${amount(first)} to ${amount(first + rows.length - 1)}.` : "";
    byId("shown").textContent = this.describe() + range;
    this.drawControls();
  }

  drawForPaper() {
    const isOpen = (row) => this.data.printsDetails || this.state.open.includes(row.key);
    this.table.draw(this.selected, isOpen, (row) => ({ call: row.call, isWhole: true }));
    byId("shown").textContent = this.describe();
  }

  /** Says how many rows there are, and which filters left the others out. */
  describe() {
    const { search, since, until, only, cause } = this.state;
    const total = counted(this.rows.all.length, this.data.noun);
    const filters = [];
    if (search.trim()) filters.push(`the search “${search.trim()}”`);
    if (since || until) filters.push(`the days${since && ` from ${since}`}${until && ` to ${until}`}`);
    if (only) filters.push(`the ${this.data.columns[this.rows.facet].name.toLowerCase()} “${only}”`);
    if (cause) filters.push(`the cause “${cause}”`);
    if (!filters.length) return `${total}.`;
    const possible = this.selected.filter((row) => row.fit === POSSIBLE).length;
    const sentences = [`${amount(this.selected.length - possible)} of ${total}, by ${filters.join(" and ")}.`];
    if (possible) sentences.push(`${amount(possible)} more cannot be ruled out.`);
    const { unsupported } = this.rows.search.parse(search);
    if (unsupported.length)
      sentences.push(`This page cannot search by ${unsupported.join(" or ")}, so that was left out.`);
    return sentences.join(" ");
  }

  drawControls() {
    const { only, cause, sort, descending, page } = this.state;
    for (const name of ["search", "since", "until"]) {
      if (byId(name).value !== this.state[name]) byId(name).value = this.state[name];
    }
    // An address from another report can ask for a value that no row of this one has.
    const facet = byId("facet");
    if (!Array.from(facet.options).some((option) => option.value === only)) facet.add(new Option(only));
    facet.value = only;
    byId("chosen-cause").hidden = !cause;
    byId("chosen-cause").textContent = `${cause} ✕`;
    byId("chosen-cause").setAttribute("aria-label", `Clear the cause ${cause}`);
    byId("clear").hidden = !Object.keys(NO_FILTERS).some((name) => this.state[name]);
    for (const button of document.querySelectorAll("button.cause")) {
      button.setAttribute("aria-pressed", button.dataset.cause === cause);
    }
    for (const header of this.table.element.tHead.rows[0].cells) {
      if (header.dataset.name === sort) header.setAttribute("aria-sort", descending ? "descending" : "ascending");
      else header.removeAttribute("aria-sort");
    }
    // A button that is really disabled would lose the focus.
    byId("pager").hidden = this.pages === 1;
    byId("previous").setAttribute("aria-disabled", page === 1);
    byId("next").setAttribute("aria-disabled", page === this.pages);
  }

  tell(notice) {
    byId("notice").textContent = notice;
    byId("notice").hidden = !notice;
  }
}
