// Shows the rows that a state selects, and makes the controls agree with that state.
import { readState, writeState } from "./address.js";
import { Rows } from "./rows.js";
import { Table } from "./table.js";

const MOST_PRINTED = 5000;
export const NO_FILTERS = { search: "", only: "", cause: "" };
export const byId = (id) => document.getElementById(id);
const amount = (number) => number.toLocaleString("en");

export class Listing {
  constructor(data) {
    this.data = data;
    this.rows = new Rows(data);
    this.table = new Table(this.rows);
  }

  /** Shows what the address asks for. A row that it opens is brought into view, wherever it is in this report. */
  follow() {
    this.state = readState();
    const key = this.state.open.at(-1);
    const wanted = this.rows.all.find((row) => row.key === key);
    this.selected = this.rows.select(this.state);
    this.tell(key !== undefined && !wanted ? `This report has no ${this.data.noun} ${key}.` : "");
    if (wanted && !this.selected.includes(wanted)) {
      Object.assign(this.state, NO_FILTERS);
      this.selected = this.rows.select(this.state);
      this.tell(`The filters in the address would hide this ${this.data.noun}, so they were cleared.`);
    }
    if (wanted) this.state.page = Math.floor(this.selected.indexOf(wanted) / this.data.pageSize) + 1;
    this.draw();
    if (wanted) {
      this.table.linkOf(key).closest("tr").scrollIntoView();
      this.table.linkOf(key).focus({ preventScroll: true });
    } else if (location.hash.length > 1) {
      byId("list").scrollIntoView();
    }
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
    this.table.draw(rows, (row) => this.state.open.includes(row.key));
    const first = (this.state.page - 1) * this.data.pageSize + 1;
    const range = this.pages > 1 ? ` Showing ${amount(first)} to ${amount(first + rows.length - 1)}.` : "";
    byId("shown").textContent = this.describe() + range;
    this.drawControls();
  }

  drawForPaper() {
    const rows = this.selected.slice(0, MOST_PRINTED);
    this.table.draw(rows, (row) => this.data.printsDetails || this.state.open.includes(row.key));
    const cut = ` Only the first ${amount(MOST_PRINTED)} are printed. Filter the list to print the others.`;
    byId("shown").textContent = this.describe() + (rows.length < this.selected.length ? cut : "");
  }

  /** Says how many rows there are, and which filters left the others out. */
  describe() {
    const { search, only, cause } = this.state;
    const total = `${amount(this.rows.all.length)} ${this.data.noun}${this.rows.all.length === 1 ? "" : "s"}`;
    const filters = [];
    if (search.trim()) filters.push(`the search “${search.trim()}”`);
    if (only) filters.push(`the ${this.data.columns[this.rows.facet].name.toLowerCase()} “${only}”`);
    if (cause) filters.push(`the cause “${cause}”`);
    return filters.length ? `${amount(this.selected.length)} of ${total}, by ${filters.join(" and ")}.` : `${total}.`;
  }

  drawControls() {
    const { search, only, cause, sort, descending, page } = this.state;
    if (byId("search").value !== search) byId("search").value = search;
    // An address from another report can ask for a value that no row of this one has.
    const facet = byId("facet");
    if (!Array.from(facet.options).some((option) => option.value === only)) facet.add(new Option(only));
    facet.value = only;
    byId("chosen-cause").hidden = !cause;
    byId("chosen-cause").textContent = `${cause} ✕`;
    byId("chosen-cause").setAttribute("aria-label", `Clear the cause ${cause}`);
    byId("clear").hidden = !(search || only || cause);
    for (const button of document.querySelectorAll("button.cause")) {
      button.setAttribute("aria-pressed", button.dataset.cause === cause);
    }
    for (const header of this.table.element.tHead.rows[0].cells) {
      if (header.textContent === sort) header.setAttribute("aria-sort", descending ? "descending" : "ascending");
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
