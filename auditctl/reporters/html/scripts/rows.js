// The rows of the listing, and which of them a state selects. Nothing here touches the page.
import { CERTAIN, fitsDays, NO, Search } from "./search.js";

export class Rows {
  constructor(data) {
    this.data = data;
    this.all = data.rows.map(([key, tone, call, cells, words, terms, causes, days, tokens, status, markup], number) => {
      return { key, tone, call, cells, words, terms, causes, days, tokens, status, markup, number, fit: CERTAIN };
    });
    this.facet = data.columns.findIndex((column) => column.style === "facet");
    this.search = new Search(data, this.all);
  }

  text(row, column) {
    return this.data.texts[row.cells[column]];
  }

  number(row, column) {
    const amount = Number.parseFloat(this.text(row, column).replaceAll(",", ""));
    return Number.isNaN(amount) ? null : amount;
  }

  /** Returns the rows that a link may mean. It can give just the start of a run's id, and then a call's id. */
  named(key) {
    const exact = this.all.filter((row) => row.key === key);
    const [run, ...rest] = key.split("/");
    const isMeant = (row) => row.key.startsWith(run) && rest.every((part) => row.key.includes(`/${part}`));
    return exact.length || !run ? exact : this.all.filter(isMeant).sort((a, b) => a.key.length - b.key.length);
  }

  /** Returns the rows that fit the state's filters or cannot be ruled out, in its order. */
  select(state) {
    let rows = this.all;
    if (state.only) rows = rows.filter((row) => this.text(row, this.facet) === state.only);
    if (state.cause) {
      const cause = this.data.texts.indexOf(state.cause);
      rows = rows.filter((row) => row.causes.includes(cause));
    }
    const fits = this.search.matcher(this.search.parse(state.search));
    for (const row of rows) row.fit = Math.min(fits(row), fitsDays(row, state.since, state.until));
    rows = rows.filter((row) => row.fit !== NO);
    const column = this.data.columns.findIndex(({ name }) => name === state.sort);
    return column < 0 ? rows : this.sorted(rows, column, state.descending ? -1 : 1);
  }

  /** A row without a value comes last in both directions. */
  sorted(rows, column, sign) {
    const keyed = rows.map((row) => ({ row, key: this.sortKey(row, column) }));
    keyed.sort((a, b) => {
      if (a.key === null || b.key === null) return (a.key === null) - (b.key === null);
      return sign * ((a.key > b.key) - (a.key < b.key));
    });
    return keyed.map(({ row }) => row);
  }

  /** Only a column of amounts sorts by number. An id that happens to start with digits is text. */
  sortKey(row, column) {
    const [text, { style }] = [this.text(row, column), this.data.columns[column]];
    if (style === "facet") return this.data.facetValues.indexOf(text);
    return style === "number" ? this.number(row, column) : text.toLowerCase() || null;
  }
}
