// Draws rows in the table. Cells are set as text, and the details are markup that was escaped when the page was made.
import { addressOfRow } from "./address.js";
import { badge, make, withWholeIds } from "./elements.js";
import { POSSIBLE } from "./search.js";
import { drawTimeLines } from "./timeline.js";

export class Table {
  constructor(rows) {
    this.rows = rows;
    this.element = document.getElementById("rows");
    this.body = this.element.tBodies[0];
    // The details of the first rows are in the table already, for readers without scripts, and not in the data.
    this.given = new Map();
    for (const details of this.body.querySelectorAll(":scope > .details")) {
      this.given.set(Number(details.dataset.row), details.cells[0].innerHTML);
    }
  }

  /** Shows these rows, with the details of those that are open. A row that had the focus keeps it. */
  draw(rows, isOpen, howToShow) {
    const focused = this.keyOf(document.activeElement);
    const drawn = document.createDocumentFragment();
    for (const row of rows) {
      drawn.append(this.summaryOf(row, isOpen(row)));
      if (isOpen(row)) drawn.append(this.detailsOf(row, howToShow(row)));
    }
    this.body.replaceChildren(drawn);
    if (focused !== undefined) this.linkOf(focused)?.focus({ preventScroll: true });
  }

  /** Returns the key of the row that an element is in, if it is in one. */
  keyOf(element) {
    return element?.closest("#rows > tbody > tr")?.dataset.key;
  }

  linkOf(key) {
    const row = Array.from(this.body.rows).find((candidate) => candidate.dataset.key === key);
    return row?.querySelector(".link a");
  }

  summaryOf(row, isOpen) {
    const line = make("tr", { className: "row" });
    line.dataset.key = row.key;
    this.rows.data.columns.forEach(({ name, style }, column) => {
      const cell = make("td", { className: style });
      const text = this.rows.text(row, column);
      cell.dataset.label = name;
      if (style === "facet") {
        cell.append(badge(text, row.tone));
        if (row.fit === POSSIBLE) cell.append(make("div", { className: "quiet possible" }, "cannot be ruled out"));
      } else if (style === "link") {
        cell.append(make("a", { href: addressOfRow(row.key) }, ...withWholeIds(text || "open")));
        cell.firstChild.setAttribute("aria-expanded", isOpen);
      } else {
        cell.append(...withWholeIds(text));
      }
      line.append(cell);
    });
    return line;
  }

  detailsOf(row, shown) {
    const markup = this.given.get(row.number) ?? row.markup.map((at) => this.rows.data.markup[at]).join("");
    const cell = make("td", { colSpan: this.rows.data.columns.length, innerHTML: markup });
    drawTimeLines(this.rows.data, cell, { key: row.key, ...shown });
    const link = make("button", { type: "button", className: "copy", textContent: "Copy a link to this" });
    link.dataset.text = new URL(addressOfRow(row.key, shown.call !== row.call && shown.call), location.href).href;
    cell.append(link);
    const line = make("tr", { className: "details" });
    line.dataset.key = row.key;
    line.append(cell);
    return line;
  }
}
